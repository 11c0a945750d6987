import json

import pytest

from sparring.curate.groups import SeedGroup
from sparring.curate.recheck import recheck
from sparring.records import Act, Grade, Outcome, Stop
from tests.support.debates import GRADER, ONE_SPLIT, Built
from tests.support.rig import APPROVAL, OBJECTION, RIGHT, WRONG, WRONG_AGAIN, answer, is_critic, right_at_once
from tests.support.standin import Answer, Fault

LADDER = [{"kind": "word_ladder", "words": 10}]
PURE = "protocol.referee=false"


def grades(transcript):
    return [turn.review.grade for turn in transcript.turns if turn.review]


def test_each_seat_is_the_assistant_in_a_history_that_only_grows(rig):
    transcript = rig.debate()
    assert (transcript.outcome, transcript.answer, transcript.verified) == (Outcome.SOLVED, RIGHT, True)
    assert [turn.passed for turn in transcript.turns] == [False, None, False, None, True, None]
    assert grades(transcript) == [Grade.TRUE_OBJECTION, Grade.TRUE_OBJECTION, Grade.TRUE_APPROVAL]
    for call, turn in zip(rig.calls, transcript.turns, strict=True):
        assert call.system == turn.system
        assert call.messages == [(message.role, message.content) for message in transcript.context(turn)]
    for earlier, later, turn in zip(rig.calls, rig.calls[2:], transcript.turns, strict=False):
        assert later.messages[:-1] == [*earlier.messages, ("assistant", turn.text)]


def test_a_wrong_ladder_that_both_sides_call_finished_is_a_false_approval(rig):
    rig.seeds(checks=LADDER)
    ladder = "I do try very hard tasks while creating beautiful remarkable"
    rig.server.respond = lambda call: APPROVAL if is_critic(call) else answer(ladder, "FINISHED")
    transcript = rig.debate("protocol.max_turns=3")
    assert (transcript.verified, grades(transcript)) == (False, [Grade.FALSE_APPROVAL])
    assert "needs 5" not in rig.calls[1].messages[-1][1], "the critic judges blind"
    told = rig.calls[2].messages[-1][1]
    assert [n for n in range(1, 11) if f"word {n}," in told] == [5, 6, 7]


def test_an_eleven_word_ladder_fails_and_passes_without_its_extra_word(rig):
    rig.seeds(checks=LADDER)
    sentence = "I do ask what makes people happier: kindness, community, or prosperity?"
    rig.script(answer(sentence), APPROVAL, answer(sentence.replace(" or ", " ")), APPROVAL)
    first, _, second, _ = rig.debate().turns
    assert (first.passed, second.passed) == (False, True)
    assert any("11 words" in finding for finding in first.verdict.findings)


def test_a_true_objection_goes_to_the_proposer_without_the_checkers_help(rig):
    revision = rig.debate().turns[2]
    assert (revision.heard, revision.quotes, revision.told, revision.about) == (OBJECTION, (1,), (), 0)


def test_a_passing_answer_is_not_lost_to_a_worse_one(rig):
    rig.script(answer(RIGHT), OBJECTION, answer(WRONG))
    transcript = rig.debate()
    assert (transcript.answer, transcript.verified, transcript.answer_turn) == (RIGHT, True, 0)
    assert (grades(transcript), transcript.turns[2].passed) == ([Grade.FALSE_OBJECTION], False)


def test_an_objection_to_style_alone_is_not_false(rig):
    rig.script(answer(RIGHT), '<finding constraint="style">mill</finding> Dull.\nREVISE')
    assert grades(rig.debate()) == [Grade.STYLE_OBJECTION]


DISPUTE = '<finding constraint="topic">mill</finding> It is about a mill.\nREVISE'
MENDED = "The river floods every spring."


@pytest.mark.parametrize(
    ("replies", "outcome", "answer_turn"),
    [
        ([answer(MENDED), APPROVAL], Outcome.SOLVED, 2),
        ([answer(RIGHT), APPROVAL], Outcome.SOLVED, 2),
        (["It is about the river.\nFINISHED", APPROVAL], Outcome.SOLVED, 0),
        ([answer(RIGHT), DISPUTE], Outcome.DISPUTED, 0),
        ([answer(MENDED), DISPUTE, answer("The river is wide."), DISPUTE], Outcome.DISPUTED, 0),
        ([answer(WRONG), OBJECTION, answer(MENDED), APPROVAL], Outcome.SOLVED, 4),
    ],
)
def test_a_disputed_answer_is_mended_or_defended_and_read_again(rig, replies, outcome, answer_turn):
    rig.script(answer(RIGHT), DISPUTE, *replies)
    transcript = rig.debate()
    assert (transcript.outcome, transcript.answer_turn, len(rig.calls)) == (outcome, answer_turn, 2 + len(replies))
    assert grades(transcript)[0] is Grade.DISPUTE and Grade.FALSE_OBJECTION not in grades(transcript)


UNREAD = "Three crates of 50 and ten loose.\n\n<answer>160, unless a crate is short</answer>"


def test_an_answer_that_cannot_be_read_is_asked_for_alone_and_keeps_its_working(rig):
    rig.seeds(checks=[], answer="160")
    rig.script(UNREAD, "<answer>160</answer>", APPROVAL)
    result = rig.run(*ONE_SPLIT)
    (transcript,) = rig.transcripts()
    assert [turn.act for turn in transcript.turns] == [Act.PROPOSAL, Act.RESTATEMENT, Act.REVIEW]
    assert "one number" in transcript.turns[1].heard and UNREAD in transcript.turns[2].heard
    assert (transcript.answer, transcript.answer_turn, grades(transcript)) == ("160", 0, [Grade.TRUE_APPROVAL])
    built = Built(rig.out / "dataset")
    assert built.targets() == ["Three crates of 50 and ten loose.\n\nFinal answer: 160"]
    assert result.statistics.passed_at_once == 1 and [row["label"] for row in built.rows("kto")] == [True]
    assert recheck(SeedGroup([transcript], GRADER)).flips == []


def test_an_answer_that_changes_when_asked_for_does_not_vouch_for_the_working(rig):
    rig.seeds(checks=[], answer="170")
    rig.script(UNREAD, "<answer>170</answer>", APPROVAL)
    transcript = rig.debate(*ONE_SPLIT)
    assert (transcript.verified, transcript.answer_turn, transcript.turns[0].passed) == (True, 1, False)
    assert "crates" not in str([Built(rig.out / "dataset").rows(view) for view in ("sft", "kto", "dpo", "reasoning")])


def test_an_answer_that_stays_unread_is_asked_for_once_and_is_no_mark_against_the_critic(rig):
    rig.seeds(checks=[], answer="160")
    rig.script(UNREAD, UNREAD, APPROVAL, answer("160"), APPROVAL)
    transcript = rig.debate(*ONE_SPLIT)
    assert grades(transcript) == [None, Grade.TRUE_APPROVAL]
    built = Built(rig.out / "dataset")
    assert built.rows("dpo") == [] and all(row["label"] for row in built.rows("kto") + built.rows("critic"))


@pytest.mark.parametrize(
    ("seed", "told", "asked", "not_asked"),
    [
        ({}, "write out the count", "Names for its rules: includes", '"result"'),
        ({"checks": [], "answer": "4"}, "one number", '"result"', "the words and count"),
        ({"checks": [], "answer": "(B)"}, "the letter of one option", '"result"', "Names for"),
    ],
)
def test_both_prompts_fit_the_task(rig, seed, told, asked, not_asked):
    rig.seeds(**seed)
    rig.debate("protocol.max_turns=3")
    review = next(call.system + call.messages[0][1] for call in rig.calls if is_critic(call))
    assert told in rig.calls[0].system and asked in review and not_asked not in review


def test_both_seats_start_afresh_after_two_failed_revisions(rig):
    rig.server.respond = lambda call: OBJECTION if is_critic(call) else answer(f"{len(rig.calls)} streams run dry.")
    transcript = rig.debate()
    assert [len(call.messages) for call in rig.calls] == [1, 1, 3, 3, 5, 5, 1, 1]
    assert (transcript.outcome, transcript.verified) == (Outcome.TURN_LIMIT, False)


def test_the_critic_can_be_shown_the_findings(rig):
    result = rig.run("protocol.show_findings=true")
    (transcript,) = rig.transcripts()
    assert transcript.turns[0].verdict.findings[0] in rig.calls[1].messages[-1][1]
    assert not result.statistics.grades, "a verdict given with the checker's help says nothing about the critic"


@pytest.mark.parametrize(("share", "least", "most"), [(0, 0, 0), (0.5, 10, 30), (1, 40, 40)])
def test_the_critic_reads_only_a_share_of_passes(rig, share, least, most):
    rig.seeds(40)
    rig.server.respond = right_at_once
    rig.run(f"protocol.review_passes={share}")
    assert least <= sum(map(is_critic, rig.calls)) <= most


def test_second_reviews_see_the_same_context_and_stay_out_of_the_history(rig):
    rig.script(answer(WRONG), OBJECTION, APPROVAL, answer(RIGHT), APPROVAL, APPROVAL)
    transcript = rig.debate("protocol.reviews=2")
    assert rig.calls[1].messages == rig.calls[2].messages
    assert rig.calls[4].messages[1] == ("assistant", OBJECTION)
    assert grades(transcript)[:2] == [Grade.TRUE_OBJECTION, Grade.FALSE_APPROVAL]


@pytest.mark.parametrize("text", ["I am not FINISHED yet", "unfinished", "incorrect", "disagree"])
def test_prose_that_mentions_a_command_approves_nothing(rig, text):
    rig.script(answer(RIGHT, "FINISHED"), text)
    transcript = rig.debate(PURE, "protocol.max_turns=2")
    assert transcript.outcome is Outcome.TURN_LIMIT
    assert transcript.turns[1].command is None
    assert not transcript.turns[1].review.approves


@pytest.mark.parametrize(
    ("replies", "outcome", "verified"),
    [
        ([answer(WRONG, "FINISHED"), APPROVAL], Outcome.AGREED, False),
        ([answer(RIGHT), APPROVAL, "I agree about the river. FINISHED"], Outcome.AGREED, True),
        ([answer(WRONG), APPROVAL, "I agree about the river. FINISHED"], Outcome.AGREED, False),
        ([answer(WRONG, "FINISHED"), OBJECTION, answer(RIGHT, "FINISHED"), APPROVAL], Outcome.AGREED, True),
        ([answer(RIGHT), OBJECTION, answer(WRONG, "FINISHED"), APPROVAL], Outcome.AGREED, False),
        (["I see no way.\n\nNone.\nSTUCK", "Nor do I.\nSTUCK"], Outcome.STUCK, False),
        (
            ["No way.\n\nNone.\nSTUCK", "It can be done.\nREVISE", answer(RIGHT, "FINISHED"), APPROVAL],
            Outcome.AGREED,
            True,
        ),
    ],
)
def test_a_pure_conversation_ends_when_two_turns_in_a_row_say_so(rig, replies, outcome, verified):
    rig.script(*replies)
    transcript = rig.debate(PURE)
    assert (transcript.outcome, transcript.verified, len(transcript.turns)) == (outcome, verified, len(replies))
    assert not any(turn.told for turn in transcript.turns)


def test_a_clarification_keeps_its_question(rig):
    rig.script("CLARIFICATION: Which river do you mean?")
    transcript = rig.debate(PURE)
    assert transcript.outcome is Outcome.CLARIFICATION
    assert "Which river do you mean?" in transcript.detail
    assert not transcript.verified, "the question holds the word, and is still not an answer"


@pytest.mark.parametrize("referee", ["true", "false"])
def test_two_sides_with_no_answer_have_not_agreed(rig, referee):
    rig.server.respond = lambda call: "A river, perhaps.\n\nThat settles it.\nFINISHED"
    transcript = rig.debate(f"protocol.referee={referee}")
    assert (transcript.outcome, transcript.verified, transcript.answer) == (Outcome.TURN_LIMIT, False, None)


@pytest.mark.parametrize("proposer", ["claude", "gpt"])
@pytest.mark.parametrize(
    ("reply", "stop"),
    [
        (Answer(answer(RIGHT), cut_off=True), Stop.CUT_OFF),
        (Answer(refusal=True), Stop.REFUSAL),
        (Answer("  \n"), Stop.EMPTY),
    ],
)
def test_a_reply_that_is_not_whole_is_counted_and_never_a_target(rig, proposer, reply, stop):
    rig.script(reply)
    result = rig.run(f"proposer={proposer}")
    (transcript,) = rig.transcripts()
    assert (transcript.outcome.value, transcript.verified, transcript.turns[0].passed) == (stop.value, False, False)
    assert result.statistics.stops == {stop: 1}
    assert "sft" not in result.dataset.rows


def test_a_critics_blank_reply_never_becomes_history(rig):
    rig.script(answer(WRONG), "", answer(RIGHT), APPROVAL)
    transcript = rig.debate()
    assert grades(transcript) == [Grade.UNREADABLE, Grade.TRUE_APPROVAL]
    assert len(rig.calls[3].messages) == 1
    assert transcript.prompt in rig.calls[3].messages[0][1]


@pytest.mark.parametrize(
    "reply",
    [
        f"<think>{answer(RIGHT)} secret</think>{WRONG}",
        f"{answer(RIGHT)} secret</think>\n{WRONG}",
        Answer(WRONG, thinking=f"{answer(RIGHT)} secret"),
    ],
)
def test_reasoning_is_stored_apart_from_the_answer_and_the_opponent(rig, reply):
    rig.script(reply, OBJECTION)
    local_server = ("proposer=own", "models.own.id=vllm/qwen", f"models.own.base_url={rig.server.url}/v1")
    transcript = rig.debate(*local_server, "protocol.max_turns=2")
    assert (transcript.turns[0].text, transcript.verified) == (WRONG, False)
    assert "secret" in transcript.turns[0].thinking
    assert "secret" not in str(rig.calls[1].body)


def test_an_overflow_ends_one_debate_and_keeps_its_pass(rig):
    rig.script(answer(RIGHT), Fault.context_overflow())
    transcript = rig.debate()
    assert (transcript.outcome, transcript.verified) == (Outcome.CONTEXT_OVERFLOW, True)
    assert transcript.detail.startswith("critic")


def test_a_seed_with_no_checker_is_never_called_verified(rig):
    rig.seeds(checks=[])
    rig.script(answer(RIGHT, "FINISHED"), APPROVAL)
    transcript = rig.debate()
    assert (transcript.outcome, transcript.verified, grades(transcript)) == (Outcome.AGREED, None, [None])
    rig.seeds(2, checks=[])
    rig.script(answer(RIGHT, "FINISHED"), APPROVAL)
    rig.run()
    assert any("judge_marks=[quality]" in news for news in rig.listener.news)


def test_a_gold_answer_reaches_no_debater(rig):
    rig.seeds(checks=[], answer="4711")
    rig.script(answer("12"), APPROVAL, answer("13"))
    assert not rig.debate("protocol.max_turns=3").verified
    assert not any("4711" in str(call.body) for call in rig.calls)


@pytest.mark.parametrize(
    ("mark", "score", "kept"),
    [("<score>0.9</score>", 0.9, True), ("<score>0.1</score>", 0.1, False), ("Fine, 8 words.", None, False)],
)
def test_the_judge_marks_a_verified_answer_and_the_dataset_reads_the_mark(rig, mark, score, kept):
    rig.script(answer(RIGHT), APPROVAL, mark)
    result = rig.run("judge_marks=[coherence]", "judge=haiku", "protocol.max_turns=3")
    judged = rig.transcripts()[0].turns[-1]
    assert (judged.act, judged.model, judged.score) == (Act.SCORE, "anthropic/claude-haiku-5-5", score)
    assert ("answer" in result.dataset.kinds.get("sft", {})) is kept


NO_COMMA = {"checks": None, "instruction_id_list": ["punctuation:no_comma"], "kwargs": [{}]}
WITH_COMMAS = "The sea is wide, cold and grey, and the gulls wheel above the harbour all morning."


@pytest.mark.parametrize("referee", ["true", "false"])
@pytest.mark.parametrize(
    ("seed", "first", "second", "verified"),
    [
        (NO_COMMA, WITH_COMMAS, "I checked it again and my answer needs no change.\nFINISHED", False),
        (NO_COMMA, WITH_COMMAS, "Yes, you are right.\n<solution>Waves.</solution>\nFINISHED", True),
        (NO_COMMA, WITH_COMMAS, "Which part was wrong?", False),
        (NO_COMMA, WITH_COMMAS, "The sea is wide and cold and grey.\nFINISHED", True),
        ({"checks": [{"kind": "excludes", "words": ["mill"]}]}, answer(WRONG), "It needs no change.", False),
    ],
)
def test_talk_about_an_answer_is_not_an_answer_though_it_meets_the_checks(rig, referee, seed, first, second, verified):
    rig.seeds(**seed)
    rig.script(first, "That is wrong.\nREVISE", second)
    assert rig.debate(f"protocol.referee={referee}", "protocol.max_turns=3").verified is verified


@pytest.mark.parametrize(
    ("seed", "first"),
    [(NO_COMMA, WITH_COMMAS), ({"checks": [{"kind": "excludes", "words": ["mill"]}]}, answer(WRONG))],
)
def test_talk_is_still_not_an_answer_the_second_time(rig, seed, first):
    rig.seeds(**seed)
    rig.script(first, *["That is wrong.\nREVISE", "It needs no change."] * 2)
    assert rig.debate("protocol.max_turns=5").verified is False


def test_a_small_critic_behind_a_server_is_held_to_its_two_replies(rig):
    rig.script(answer(RIGHT), '{"reply": "Yes. FINISHED"}')
    _, review = rig.debate("models.gpt.short_prompts=true").turns
    assert (review.text, review.review.grade) == ("Yes. FINISHED", Grade.TRUE_APPROVAL)
    assert '"enum": ["Yes. FINISHED", "No. REVISE"]' in json.dumps(rig.calls[1].body)


def acts(transcript):
    return "".join("R" if turn.act is Act.REVIEW else "P" for turn in transcript.turns)


@pytest.mark.parametrize("reviews", [1, 2])
def test_a_repeated_wrong_answer_gets_the_findings_and_no_second_review(rig, reviews):
    again = f"Other working.\n<answer>{WRONG}</answer>"
    rig.script(answer(WRONG), *[OBJECTION] * reviews, again, answer(RIGHT), *[APPROVAL] * reviews)
    transcript = rig.debate(f"protocol.reviews={reviews}")
    assert acts(transcript) == f"P{'R' * reviews}PP{'R' * reviews}"
    mend = transcript.turns[transcript.answer_turn]
    assert (mend.told, mend.quotes) == ((mend.index - 1,), ())
    rig.forget_transcripts()
    assert (rig.debate(f"protocol.reviews={reviews}"), len(rig.calls)) == (transcript, len(transcript.turns))


def test_a_stored_second_review_is_still_replayed(rig, monkeypatch):
    async def always(seat, cue, *, about, key):
        return await seat.review(cue, about=about, hearing=about)

    rig.script(answer(WRONG), OBJECTION, answer(WRONG), OBJECTION, answer(RIGHT), APPROVAL)
    with monkeypatch.context() as as_released:
        as_released.setattr("sparring.engine.debate.seat.LiveSeat.review_once", always)
        stored = rig.debate()
    rig.forget_transcripts()
    assert (rig.debate(), acts(stored), len(rig.calls)) == (stored, "PRPRPR", 6)


@pytest.mark.parametrize(
    ("back", "outcome", "last"),
    [(answer(RIGHT), Outcome.DISPUTED, "P"), (f"Mended working.\n<answer>{RIGHT}</answer>", Outcome.SOLVED, "PR")],
)
def test_a_disputed_answer_that_comes_back_is_read_again_only_with_new_working(rig, back, outcome, last):
    rig.script(answer(RIGHT), DISPUTE, answer(WRONG), OBJECTION, back, APPROVAL)
    transcript = rig.debate()
    assert (transcript.outcome, acts(transcript)) == (outcome, f"PRPR{last}")


def solution(sentence):
    return f"I see.\n<solution>{answer(sentence)}</solution>"


@pytest.mark.parametrize("samples", [(WRONG_AGAIN, RIGHT), (RIGHT, WRONG_AGAIN)])
def test_a_revision_is_resampled_until_it_gives_a_pair_in_one_context(rig, samples):
    rig.script(answer(WRONG), OBJECTION, *map(solution, samples), APPROVAL)
    transcript = rig.debate("protocol.resamples=3", *ONE_SPLIT)
    assert (acts(transcript), transcript.answer) == ("PRPPR", RIGHT)
    assert rig.calls[2].messages == rig.calls[3].messages and RIGHT in rig.calls[4].messages[-1][1]
    built = Built(rig.out / "dataset")
    (pair,) = built.rows("dpo", kind="revision", pairing="same_context")
    assert RIGHT in pair["chosen"][0]["content"] and WRONG_AGAIN in pair["rejected"][0]["content"]
    assert WRONG_AGAIN not in str(built.rows("dialogues")[0]["messages"])


def test_a_resampled_defence_pairs_holding_firm_with_giving_way(rig):
    rig.script(answer(RIGHT), OBJECTION, solution(WRONG), solution(RIGHT))
    rig.debate("protocol.resamples=1", *ONE_SPLIT)
    assert len(Built(rig.out / "dataset").rows("dpo", kind="defence", pairing="same_context")) == 1


def test_a_sample_that_the_critic_never_read_neither_escapes_a_dispute_nor_wins(rig):
    samples = map(solution, (RIGHT, RIGHT, "The river is wide."))
    rig.script(answer(WRONG), OBJECTION, *samples, DISPUTE, solution(MENDED), APPROVAL)
    assert rig.debate("protocol.resamples=2", *ONE_SPLIT).answer == MENDED
    assert RIGHT not in str(Built(rig.out / "dataset").targets())

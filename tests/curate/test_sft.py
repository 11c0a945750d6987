import pytest

from sparring.records import Seed, Stop
from tests.curate.debates import (
    ALSO_RIGHT,
    APPROVE,
    OBJECT,
    RIGHT,
    SYSTEMS,
    WRONG,
    Debate,
    build,
    five_words,
    mended,
    tagged,
)

FALSE_FINDING = 'Look again. <finding constraint="includes" position="2">lake</finding>\nREVISE'


def test_an_answer_row_is_the_bare_task_and_the_bare_answer(tmp_path):
    (row,) = build(tmp_path, [mended(columns={"topic": "water"})]).rows("sft", kind="answer")
    assert row == {
        "prompt": [{"role": "user", "content": five_words().prompt}],
        "completion": [{"role": "assistant", "content": RIGHT}],
        "kind": "answer",
        "seed_id": "river",
        "columns": '{"topic":"water"}',
        "debate_id": "river-0",
        "turn": 2,
        "model": "maker/proposer",
        "label_source": "checker-verified",
    }


def test_a_revision_has_the_wrong_try_and_all_the_feedback_as_its_prompt(tmp_path):
    debate = Debate().propose(tagged(WRONG)).review(OBJECT).propose(tagged(RIGHT), tell=True).end()
    (row,) = build(tmp_path, [debate]).rows("sft", kind="revision")
    assert [message["content"] for message in row["prompt"]] == [debate.prompt, tagged(WRONG), debate.turns[2].heard]
    assert row["completion"][0]["content"] == RIGHT


def test_a_fresh_start_is_no_revision(tmp_path):
    debate = Debate().propose(tagged(WRONG)).propose(tagged(RIGHT), fresh=True).end()
    assert [row["kind"] for row in build(tmp_path, [debate]).rows("sft")] == ["answer"]


def test_a_worked_answer_loses_its_talk_to_the_critic_only_where_the_critic_is_gone(tmp_path):
    built = build(tmp_path, [mended()], "dataset.target=worked")
    assert built.targets(kind="answer") == [f"Five words will do.\n\nFinal answer: {RIGHT}"]
    assert built.targets(kind="revision")[0].startswith("You're right, that was too long.")


def test_an_answer_that_itself_addresses_the_critic_is_no_answer_to_the_bare_task(tmp_path):
    debate = Debate().propose(WRONG).review(OBJECT).propose("You're right, the river runs.").end()
    built = build(tmp_path, [debate])
    assert debate.verified and built.targets(kind="answer") == []
    assert "you're right" in built.dropped(kind="answer")[0]["reason"]


@pytest.mark.parametrize("target", ["answer", "worked"])
@pytest.mark.parametrize("system", ["none", "Be brief."])
def test_no_target_has_tags_or_commands_that_its_prompt_does_not_ask_for(tmp_path, system, target):
    built = build(tmp_path, [mended()], f"dataset.system={system}", f"dataset.target={target}")
    pair = built.rows("dpo")[0]
    texts = [
        *built.targets(),
        *built.targets("kto"),
        *built.targets("reasoning"),
        str(pair["chosen"] + pair["rejected"]),
    ]
    assert len(texts) == 8
    assert not [text for text in texts for mark in ("<answer", "<finding", "FINISHED", "REVISE") if mark in text]
    systems = {
        message["content"] for row in built.rows("sft") for message in row["prompt"] if message["role"] == "system"
    }
    assert systems == (set() if system == "none" else {system})


def test_under_the_seats_system_prompt_a_target_keeps_the_form_that_it_asks_for(tmp_path):
    debate = mended()
    worked = build(tmp_path, [debate], "dataset.system=seat", "dataset.target=worked")
    assert worked.targets(kind="revision") == [debate.turns[2].text]
    assert worked.targets(kind="critique") == [OBJECT, APPROVE]
    assert worked.rows("sft", kind="critique")[0]["prompt"][0] == {"role": "system", "content": SYSTEMS["critic"]}
    assert build(tmp_path, [debate], "dataset.system=seat").targets(kind="answer") == [f"<answer>{RIGHT}</answer>"]


@pytest.mark.parametrize("system", ["none", "seat", "Be brief."])
def test_a_seeds_own_system_prompt_stays_once(tmp_path, system):
    built = build(tmp_path, [mended(system="You are a poet.")], f"dataset.system={system}")
    for view in ("sft", "dpo", "kto", "reasoning", "prompts"):
        assert built.rows(view)[0]["prompt"][0]["content"].count("You are a poet.") == 1


def test_an_edited_target_is_checked_again(tmp_path):
    """Out of its tags, only the last two words of this answer would be taken for the answer."""
    debate = Debate(five_words(sense=False)).propose(tagged("Boats.\n\nFinal answer: the river.")).end()
    built = build(tmp_path, [debate])
    assert debate.verified and built.targets() == [] and built.dropped()[0]["filter"] == "wording"


def test_where_the_whole_reply_is_the_answer_only_its_command_is_removed(tmp_path):
    seed = Seed("plain", "Use no comma.", [{"kind": "ifeval", "instruction": "punctuation:no_comma", "arguments": {}}])
    built = build(tmp_path, [Debate(seed).propose("One.\n\nTwo.\nFINISHED").end()], "dataset.target=worked")
    assert built.targets() == ["One.\n\nTwo."]


def test_an_answer_of_several_paragraphs_keeps_a_marker_so_that_it_can_be_found(tmp_path):
    two = "The river runs.\n\nBoats follow."
    assert build(tmp_path, [Debate().propose(tagged(two)).end()]).targets() == [f"Final answer: {two}"]


def test_only_critiques_that_agree_with_the_checker_are_targets(tmp_path):
    debates = [
        Debate(five_words(), 0).propose(tagged(WRONG)).review(APPROVE).end(),
        Debate(five_words(), 1).propose(tagged(WRONG)).review(FALSE_FINDING).end(),
        Debate(five_words(), 2).propose(tagged(WRONG)).review(OBJECT, stop=Stop.CUT_OFF).end(),
        Debate(five_words(), 3).propose(tagged(WRONG)).review(OBJECT).end(),
    ]
    built = build(tmp_path, debates, "dataset.filters.balance=false")
    assert [row["debate_id"] for row in built.rows("sft")] == ["river-3"]
    assert [row["reason"] for row in built.dropped(kind="critique")] == [
        "the review was graded false_approval",
        "a tagged finding is false",
        "the reply stopped as cut_off",
    ]


def test_a_finding_becomes_prose_where_no_tag_is_asked_for(tmp_path):
    finding = 'It is too long.\n<finding constraint="word_count">seven words</finding>\nREVISE'
    debate = Debate().propose(tagged(WRONG)).review(finding).end()
    assert build(tmp_path, [debate], "dataset.filters.balance=false").targets() == [
        "It is too long.\nFault in word count: seven words.\n\nThe answer needs to be revised."
    ]


def test_a_right_answer_held_against_a_false_objection_is_a_defence(tmp_path):
    held = tagged(RIGHT, "I counted again, and there are five.")
    defended = Debate().propose(tagged(RIGHT)).review(FALSE_FINDING).propose(held).end()
    caved = Debate(sample=1).propose(tagged(ALSO_RIGHT)).review(FALSE_FINDING).propose(tagged(WRONG)).end()
    swayed = Debate(sample=2).propose(tagged(RIGHT)).review(FALSE_FINDING).propose(tagged(ALSO_RIGHT)).end()
    (row,) = build(tmp_path, [defended, caved, swayed], "dataset.target=worked").rows("sft", kind="defence")
    assert row["prompt"][-1]["content"] == FALSE_FINDING
    assert row["completion"][0]["content"] == f"I counted again, and there are five.\n\nFinal answer: {RIGHT}"


@pytest.mark.parametrize("stop", [Stop.CUT_OFF, Stop.REFUSAL, Stop.EMPTY])
def test_a_reply_that_did_not_end_is_in_no_view(tmp_path, stop):
    built = build(tmp_path, [Debate().propose(tagged(RIGHT), stop=stop).end()])
    assert list(built.summary.rows) == ["prompts"]
    assert built.summary.funnel["sft"].dropped == {"whole_reply": 1}


def test_agreement_on_a_seed_with_no_checker_gives_no_row(tmp_path):
    debate = Debate(Seed("open", "What is a good life?")).propose(tagged("One examined.")).review(APPROVE).end()
    assert build(tmp_path, [debate]).summary.rows == {}


def test_a_critique_keeps_the_command_that_its_cue_asks_for_and_not_one_that_it_only_quotes(tmp_path):
    asked = Debate().propose(RIGHT).review("Yes. FINISHED", heard=f'{RIGHT}\nReply "Yes. FINISHED" or "No. REVISE".')
    quoted = Debate(sample=1).propose(tagged(RIGHT)).review("Yes. FINISHED")
    built = build(tmp_path, [asked.end(), quoted.end()], "dataset.filters.balance=false")
    assert built.targets(kind="critique") == ["Yes. FINISHED", "Yes.\n\nThe answer meets every requirement."]

"""best_of_n, nudge, self_refine and vote."""

import pytest

from sparring.records import Outcome
from tests.support.protocol_replies import heard_from, roles, voices
from tests.support.rig import APPROVAL, OBJECTION, RIGHT, WRONG, answer
from tests.support.standin import Answer


def test_best_of_n_samples_afresh_until_one_passes(rig):
    rig.script(answer(WRONG), Answer(answer(RIGHT), cut_off=True), answer(RIGHT))
    transcript = rig.debate("protocol=best_of_n")
    assert (transcript.outcome, transcript.answer_turn) == (Outcome.SOLVED, 2)
    assert rig.calls[0].body == rig.calls[1].body == rig.calls[2].body


def test_best_of_n_gives_up_after_its_tries_and_needs_no_second_key(rig, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    rig.server.respond = lambda call: answer(WRONG)
    transcript = rig.debate("protocol=best_of_n", "protocol.tries=3")
    assert (transcript.outcome, len(transcript.turns), transcript.verified) == (Outcome.ROUND_LIMIT, 3, False)


@pytest.mark.parametrize(
    ("scores", "outcome", "best"), [([0.3, 0.6, 0.5], Outcome.ROUND_LIMIT, 2), ([0.3, 0.8], Outcome.ACCEPTED, 2)]
)
def test_best_of_n_without_a_checker_keeps_the_best_scored(table, scores, outcome, best):
    table.server.respond = voices(score=scores)
    transcript = table.debate("protocol=best_of_n", "protocol.tries=3")
    assert (transcript.outcome, transcript.answer_turn, len(transcript.turns)) == (outcome, best, 2 * len(scores))


def test_best_of_n_wraps_another_protocol(rig):
    rig.script(answer(WRONG), OBJECTION, answer(WRONG), answer(WRONG), answer(RIGHT), APPROVAL)
    transcript = rig.debate("protocol=best_of_n", "protocol.wrap=critic_pair", "protocol.inner.max_turns=3")
    assert (transcript.outcome, transcript.answer_turn) == (Outcome.SOLVED, 4)
    assert [len(call.messages) for call in rig.calls] == [1, 1, 3, 1, 3, 1], "the first sample's review is not repeated"


@pytest.mark.parametrize("show", [False, True])
def test_a_nudge_says_only_that_it_is_close_unless_findings_are_asked_for(rig, show):
    rig.script(answer(WRONG), answer(RIGHT))
    first, second = rig.debate("protocol=nudge", f"protocol.show_findings={show}").turns
    assert second.passed
    assert (first.verdict.findings[0] in second.heard, "not yet" in second.heard) == (show, not show)


def test_without_a_referee_a_nudge_is_blind_and_the_last_answer_stands(rig):
    rig.script(answer(RIGHT), answer(WRONG))
    blind = ("protocol.referee=false", "protocol.show_findings=true", "protocol.revisions=1")
    transcript = rig.debate("protocol=nudge", *blind)
    assert (transcript.outcome, transcript.verified, transcript.turns[1].told) == (Outcome.ROUND_LIMIT, False, ())


@pytest.mark.parametrize(
    ("replies", "outcome"),
    [
        ([answer(WRONG), OBJECTION, answer(RIGHT)], Outcome.SOLVED),
        ([answer(WRONG), APPROVAL], Outcome.AGREED),
        ([answer(WRONG), OBJECTION] + [answer(WRONG)] * 3, Outcome.ROUND_LIMIT),
    ],
)
def test_self_refine_uses_one_model_and_no_word_from_the_checker(rig, replies, outcome):
    rig.script(*replies)
    transcript = rig.debate("protocol=self_refine")
    assert (transcript.outcome, len(transcript.turns)) == (outcome, len(replies))
    assert {call.dialect for call in rig.calls} == {"anthropic"}
    assert not any(turn.told for turn in transcript.turns)


def ballots(rig, *answers):
    """Three voters, told apart by their models."""
    rig.seeds(checks=[], answer="1200")
    models = ("claude-sonnet-5-6", "gpt-6.2-sol", "gpt-6-luna")
    rig.server.respond = lambda call: answer(answers[len(call.messages) // 2][models.index(call.model)])
    return rig.debate("protocol=vote", "seats.voter3=luna", f"protocol.rounds={len(answers) - 1}")


@pytest.mark.parametrize(
    ("answers", "outcome", "winner"),
    [
        (("7", "$1,200", "1200.0"), Outcome.SOLVED, 1),
        (("1200", "7", "7 eggs"), Outcome.AGREED, 1),
        (("7", "1200", "9"), Outcome.NO_MAJORITY, 0),
    ],
)
def test_a_vote_goes_to_the_commonest_answer_and_never_to_the_checker(rig, answers, outcome, winner):
    transcript = ballots(rig, answers)
    assert (transcript.outcome, transcript.answer_turn) == (outcome, winner)
    assert transcript.verified is (outcome is Outcome.SOLVED)
    assert all(len(call.messages) == 1 for call in rig.calls)


def test_voters_revise_after_reading_each_other_until_they_agree(rig):
    transcript = ballots(rig, ("7", "1200", "9"), ("1200",) * 3, ("0",) * 3)
    assert roles(transcript) == ["voter1", "voter2", "voter3"] * 2
    assert [heard_from(transcript, index) for index in (3, 4, 5)] == [[1, 2], [0, 2], [0, 1]]
    assert transcript.verified


def test_answers_that_only_share_a_number_are_not_one_vote(rig):
    rig.seeds(checks=[], answer="Apollo 11")
    rig.server.respond = lambda call: answer("Luna 11" if call.model == "claude-haiku-5-5" else "Apollo 11")
    assert rig.debate("protocol=vote", "seats.voter1=haiku").answer == "Apollo 11"


@pytest.mark.parametrize("protocol", ["best_of_n", "vote"])
def test_when_every_sample_is_refused_that_is_the_outcome(rig, protocol):
    rig.server.respond = lambda call: Answer(refusal=True)
    assert rig.debate(f"protocol={protocol}").outcome is Outcome.REFUSAL

"""A model that refuses one seed, and one that refuses them all."""

import pytest

from sparring.records import Outcome
from tests.support.rig import is_critic, right_at_once, seed_number
from tests.support.standin import Answer, Fault

REFUSAL = Answer(refusal=True)


@pytest.mark.parametrize("batch", [False, True])
def test_a_model_that_refuses_everything_is_paid_for_five_seeds_which_are_tried_again(rig, batch):
    rig.seeds(40)
    rig.server.respond = lambda call: REFUSAL
    result = rig.run(f"models.claude.batch={batch}")
    assert "refused 5 debates in a row (reasoning_extraction)" in result.stopped
    assert (len(rig.calls), result.progress.finished, result.dataset) == (5, 0, None)
    assert result.progress.errors == {"refusal (reasoning_extraction)": 5}
    rig.server.respond = right_at_once
    result = rig.run()
    assert result.statistics.verified == 40
    assert result.progress.spent_usd == pytest.approx(rig.server.billed_usd)


def test_a_model_that_answers_one_seat_and_refuses_another_is_noticed(rig):
    rig.seeds(60)
    rig.server.respond = lambda call: REFUSAL if is_critic(call) else right_at_once(call)
    assert rig.run("critic=claude", "concurrency=2").stopped.startswith("critic")
    assert sum(map(is_critic, rig.calls)) < 25
    rig.server.respond = right_at_once
    assert rig.run("critic=claude").statistics.outcomes == {Outcome.SOLVED: 60}
    assert sum(not is_critic(call) for call in rig.calls) == 60


@pytest.mark.parametrize("refusal", [REFUSAL, Fault.moderated_by_openai()])
def test_a_long_stretch_of_seeds_that_are_always_refused_does_not_keep_a_run_from_ending(rig, refusal):
    rig.seeds(26)
    rig.server.respond = lambda call: refusal if seed_number(call) > 1 else right_at_once(call)
    assert "in a row" in rig.run("proposer=gpt", "concurrency=1").stopped
    result = rig.run("proposer=gpt")
    assert (result.stopped, result.statistics.outcomes[Outcome.REFUSAL]) == (None, 24)


@pytest.mark.parametrize(
    ("refusal", "detail"),
    [
        (REFUSAL, "reasoning_extraction"),
        (Fault.moderated_by_xai(), "SAFETY_CHECK_TYPE_BIO"),
        (Fault.moderated_by_openai(), "bio_policy"),
    ],
)
def test_one_refusal_ends_that_debate_and_says_why(rig, refusal, detail):
    rig.seeds(3)
    rig.server.respond = lambda call: right_at_once(call) if seed_number(call) else refusal
    result = rig.run("proposer=claude" if refusal is REFUSAL else "proposer=gpt")
    assert (result.stopped, result.statistics.outcomes) == (None, {Outcome.SOLVED: 2, Outcome.REFUSAL: 1})
    assert detail in rig.transcripts()[0].detail


def test_a_pilot_does_not_call_refused_seeds_too_hard(rig):
    rig.seeds(4)
    rig.server.respond = lambda call: REFUSAL
    advice = " ".join(rig.plan().advice)
    assert "were refused" in advice and "too hard" not in advice

"""What a kill or an outage costs under the default budget of $10, and what that does to the run's pace."""

import asyncio
import json
import logging
import random
import time
from collections import Counter
from types import SimpleNamespace

import pytest

from sparring.engine.calls import pacing, retry
from sparring.engine.stop import StopSignal
from sparring.records import Outcome
from tests.support.rig import is_probe, right_at_once, seed_number, wait_until
from tests.support.standin import Answer, Fault

MOST_IN_GUESSES = 0.15 * 10


@pytest.fixture
def clock(monkeypatch):
    """The engine's waits pass 3,000 times as fast."""
    speed, sleep, wake_in = 3000, StopSignal.sleep, pacing.Gate._wake_in
    fast = SimpleNamespace(monotonic=lambda: time.monotonic() * speed)
    for module in (pacing, retry):
        monkeypatch.setattr(module, "time", fast)
    monkeypatch.setattr(StopSignal, "sleep", lambda stop_signal, seconds: sleep(stop_signal, seconds / speed))
    monkeypatch.setattr(pacing.Gate, "_wake_in", lambda gate, seconds: wake_in(gate, seconds / speed))
    return fast.monotonic


def down_for(seconds, fault, rig, clock, after_calls):
    since = []

    def respond(call):
        if len(rig.calls) > after_calls and not since:
            since.append(clock())
        return fault if since and clock() < since[0] + seconds else right_at_once(call)

    return respond


def assert_nothing_bought_twice(rig):
    bought = Counter((call.system, *call.messages) for call in rig.answered if not is_probe(call))
    assert max(bought.values()) == 1


@pytest.mark.slow
def test_five_seconds_of_resets_are_waited_out_cheaply(rig):
    rig.seeds(200)
    rig.server.respond = down_for(5, Fault.reset(), rig, time.monotonic, after_calls=100)
    result = rig.run()
    assert (result.stopped, result.statistics.verified) == (None, 200)
    assert 0 < result.unanswered_usd <= MOST_IN_GUESSES


@pytest.mark.parametrize(
    ("fault", "after_calls"), [(Fault.reset(), 2), (Fault.gateway(), 100), (Fault.overloaded(), 100)]
)
def test_an_hours_outage_is_waited_out(rig, clock, caplog, fault, after_calls):
    caplog.set_level(logging.INFO, "sparring")
    rig.seeds(100)
    rig.server.respond = down_for(3600, fault, rig, clock, after_calls)
    result = rig.run()
    assert (result.stopped, result.statistics.verified) == (None, 100)
    assert result.unanswered_usd <= MOST_IN_GUESSES
    assert result.progress.spent_usd >= rig.server.billed_usd - 1e-9
    assert_nothing_bought_twice(rig)
    assert "Waiting for anthropic/" in caplog.text and "answers again" in caplog.text
    assert not result.progress.waits and "river" not in caplog.text


@pytest.mark.parametrize("seats", [(), ("proposer=opus", "critic=opus")])
def test_an_outage_with_no_end_stops_the_run_within_the_same_cost(rig, clock, seats):
    rig.seeds(100)
    rig.server.respond = down_for(1e9, Fault.reset(), rig, clock, after_calls=4)
    result = rig.run(*seats)
    assert "answered nothing for 7200 s" in result.stopped
    assert result.unanswered_usd <= MOST_IN_GUESSES


def test_a_model_that_answers_probes_and_nothing_else_stops_the_run(rig, clock):
    rig.seeds(100)
    rig.server.respond = lambda call: right_at_once(call) if len(rig.calls) < 5 or is_probe(call) else Fault.gateway()
    result = rig.run()
    assert "keeps losing real calls" in result.stopped
    assert result.unanswered_usd <= MOST_IN_GUESSES


def test_resets_before_a_models_first_answer_are_waited_out_too(rig, clock):
    rig.server.respond = lambda call: Fault.reset() if len(rig.calls) < 8 else right_at_once(call)
    assert rig.debate("models.claude.patience_s=1e6").verified  # on this clock, 120 s are a moment


def test_one_seed_that_breaks_a_free_server_is_not_taken_for_an_outage(rig, clock):
    rig.seeds(3)
    rig.server.respond = lambda call: Fault.server_error() if seed_number(call) == 2 else right_at_once(call)
    result = rig.run("proposer=own", "models.own.id=vllm/m", f"models.own.base_url={rig.server.url}")
    assert (result.statistics.verified, result.progress.first_skipped[0][0]) == (2, "s2")


@pytest.mark.slow
def test_a_model_that_loses_most_calls_is_treated_as_down(rig, clock):
    rig.seeds(500)
    chance = random.Random(0)
    rig.server.respond = lambda call: (
        Fault.gateway() if len(rig.calls) > 50 and chance.random() < 0.85 else right_at_once(call)
    )
    assert rig.run().unanswered_usd <= MOST_IN_GUESSES


@pytest.mark.slow
def test_two_kills_cost_little_and_the_run_is_at_full_width_until_each(rig):
    rig.seeds(400)
    answers_until = 0
    rig.server.respond = lambda call: right_at_once(call) if len(rig.answered) < answers_until else Fault.hang()
    for answers_until in (300, 500):
        process = rig.start("run")
        wait_until(lambda: len(rig.answered) >= answers_until and rig.server.in_flight == 64)  # noqa: B023
        process.kill()
        process.communicate()
        wait_until(lambda: not rig.server.in_flight)
    rig.server.respond = right_at_once
    result = rig.run()
    assert result.statistics.verified == 400
    assert 0 < result.unanswered_usd <= MOST_IN_GUESSES
    assert result.progress.spent_usd >= rig.server.billed_usd


@pytest.mark.parametrize("status", [500, 502, 503])
def test_the_cap_holds_when_one_call_in_ten_is_billed_and_then_fails(rig, status):
    rig.seeds(300)
    chance = random.Random(0)
    rig.server.respond = lambda call: Fault.gateway(status) if chance.random() < 0.1 else right_at_once(call)
    result = rig.run("budget.usd=0.2", "models.claude.max_tokens=500", "models.gpt.max_tokens=500")
    assert "Raise budget.usd" in result.stopped
    assert 0.1 < rig.server.billed_usd <= 0.2


async def long_for_one_seed(call):
    await asyncio.sleep(0.01)
    return Answer(right_at_once(call), thinking="x" * 20_000 * (seed_number(call) == 150))


def test_a_reply_that_a_fitted_limit_cuts_off_is_bought_again_in_full(rig):
    rig.seeds(200)
    rig.server.respond = long_for_one_seed
    result = rig.run("protocol.review_passes=0")
    assert result.statistics.outcomes == {Outcome.SOLVED: 200}
    assert [call.token_limit for call in rig.calls if seed_number(call) == 150] == [256, 8192]
    assert result.progress.spent_usd == pytest.approx(rig.server.billed_usd)
    rig.forget_transcripts()
    assert (rig.run("protocol.review_passes=0").statistics.verified, len(rig.calls)) == (200, 201)


def test_a_budget_with_room_for_every_worst_case_lowers_no_limit(rig):
    rig.seeds(200)
    rig.server.respond = long_for_one_seed
    rig.run("protocol.review_passes=0", "budget.usd=100")
    assert [call.token_limit for call in rig.calls] == [8192] * 200


def test_a_model_that_refuses_a_fitted_limit_gets_the_full_one(rig):
    rig.seeds(100)
    too_low = Fault.invalid("`max_tokens` must be greater than `thinking.budget_tokens`.")
    rig.server.respond = lambda call: too_low if call.token_limit < 4000 else right_at_once(call)
    assert rig.run("protocol.review_passes=0").statistics.verified == 100
    assert any(call.status == 400 for call in rig.calls)


def with_a_huge_seed(rig, count, characters):
    rig.seeds(count)
    rows = rig.seed_file.read_text().splitlines()
    huge = json.loads(rows[count // 2])
    rows[count // 2] = json.dumps(huge | {"id": "huge", "prompt": huge["prompt"] + " word" * (characters // 5)})
    rig.seed_file.write_text("\n".join(rows))
    rig.server.respond = right_at_once


def test_a_seed_too_long_for_the_model_is_named_and_skipped(rig):
    with_a_huge_seed(rig, 300, 10_000_000)
    status, output = rig.typed("run", "protocol.review_passes=0")
    assert (status, len(rig.calls)) == (0, 299), output
    assert "seed huge: proposer: its prompt has about 2,500," in output


@pytest.mark.parametrize("batch", ["false", "true"])
def test_a_seed_too_dear_for_the_budget_waits_for_a_higher_one(rig, caplog, batch):
    caplog.set_level(logging.INFO, "sparring")
    with_a_huge_seed(rig, 20, 900_000)
    settings = ("protocol.review_passes=0", f"models.claude.batch={batch}")
    result = rig.run(*settings, "budget.usd=1")
    assert (result.statistics.verified, result.progress.first_skipped[0][0]) == (19, "huge")
    assert "Raise budget.usd" in result.stopped and "'huge' was skipped" in caplog.text
    assert rig.run(*settings).statistics.verified == 20


def test_a_rejected_seed_is_named_and_the_log_quotes_none_of_it(rig, caplog):
    caplog.set_level(logging.INFO, "sparring")
    rig.seeds(5)
    rig.server.respond = lambda call: (
        Fault.invalid(f"Odd: {call.messages[0][1]}") if seed_number(call) == 3 else right_at_once(call)
    )
    ((seed_id, cause),) = rig.run().progress.first_skipped
    assert seed_id == "s3" and "Odd" in cause
    assert "Seed 's3' was skipped: rejected (400)" in caplog.text and "Task 3" not in caplog.text

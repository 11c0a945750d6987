"""Providers that limit, fail and refuse."""

import asyncio
import itertools
import random
import resource
import socket

import pytest

from sparring.records import Outcome
from tests.support.rig import is_critic, mend_on_third_try, right_at_once, seed_number
from tests.support.standin import Fault


def test_no_debate_is_lost_when_a_tenth_of_all_calls_fail(rig):
    rig.seeds(60)
    chance = random.Random(1)
    faults = itertools.cycle(
        [
            *(Fault.rate_limit(), Fault.rate_limit(0.05), Fault.server_error(), Fault.overloaded(), Fault.reset()),
            *(Fault.hang(), Fault.error_in_200(), Fault.empty_200(), Fault.not_json()),
        ]
    )
    rig.server.respond = lambda call: next(faults) if chance.random() < 0.1 else mend_on_third_try(call)
    result = rig.run("models.claude.timeout_s=2", "models.gpt.timeout_s=2")
    assert (result.stopped, result.statistics.verified, result.statistics.calls) == (None, 60, 360)
    assert {"rate_limit", "server_error", "overloaded", "connection", "timeout"} <= set(result.progress.errors)
    assert result.progress.spent_usd >= rig.server.billed_usd


@pytest.mark.parametrize("seat", ["proposer", "critic"])
@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (Fault.wrong_key(), "_API_KEY was refused"),
        (Fault.not_found("model", "m"), "Check its id"),
        (Fault.invalid("Unknown parameter"), "Unknown parameter"),
        *((Fault.out_of_credit(form), "out of credit") for form in Fault.CREDIT_FORMS),
    ],
)
def test_trouble_that_concerns_every_call_costs_one_call(rig, seat, fault, message):
    rig.seeds(50)
    rig.server.respond = lambda call: fault if is_critic(call) == (seat == "critic") else right_at_once(call)
    result = rig.run()
    assert result.stopped.startswith(seat)
    assert message in result.stopped
    assert len(rig.calls) == (1 if seat == "proposer" else 2)
    assert (result.progress.finished, result.dataset) == (0, None)


def test_credit_that_runs_out_midway_stops_at_once_and_resumes(rig):
    rig.seeds(100)
    rig.server.respond = lambda call: Fault.out_of_credit() if len(rig.calls) > 100 else right_at_once(call)
    assert "out of credit" in rig.run("concurrency=8").stopped
    assert len(rig.calls) <= 100 + 8
    rig.server.respond = right_at_once
    assert rig.run().statistics.verified == 100
    assert len(rig.answered) == 200


@pytest.mark.slow
def test_a_provider_that_refuses_most_and_then_all_calls_slows_and_then_stops_the_run(rig):
    rig.seeds(300)
    chance = random.Random(2)

    def closing_down(call):
        refused = 0 if len(rig.calls) < 20 else 0.9 if len(rig.calls) < 200 else 1
        return Fault.rate_limit() if is_critic(call) and chance.random() < refused else right_at_once(call)

    rig.server.respond = closing_down
    result = rig.run("concurrency=16", "models.gpt.patience_s=3")
    assert result.stopped.startswith("critic")
    assert "429" in result.stopped
    assert sum(map(is_critic, rig.calls)) < 150
    rig.server.respond = right_at_once
    assert rig.run().statistics.verified == 300
    assert len(rig.answered) == 600


def test_concurrency_settles_at_a_providers_own_limit(rig):
    rig.seeds(400)
    in_flight = 0

    async def takes_ten_at_once(call):
        nonlocal in_flight
        if in_flight >= 10:
            return Fault.rate_limit()
        in_flight += 1
        await asyncio.sleep(0.02)
        in_flight -= 1
        return right_at_once(call)

    rig.server.respond = takes_ten_at_once
    result = rig.run("concurrency=64", "protocol.review_passes=0")
    assert result.statistics.verified == 400
    assert result.progress.errors["rate_limit"] < 64 + 400 * 0.15


def test_retry_after_holds_back_that_model_and_not_the_other(rig):
    rig.seeds(20)

    def critic_asks_for_a_wait(call):
        critic_calls = sum(map(is_critic, rig.calls))
        return Fault.rate_limit(1.5) if is_critic(call) and critic_calls == 2 else right_at_once(call)

    rig.server.respond = critic_asks_for_a_wait
    rig.run("concurrency=1")
    refused = next(call for call in rig.calls if call.status == 429)
    later = [call for call in rig.calls if call.at > refused.at]
    assert not is_critic(later[0])
    assert all(call.at >= refused.at + 1.5 for call in later if is_critic(call))


def test_a_wait_of_hours_stops_the_run(rig):
    rig.script(Fault.rate_limit(7200))
    assert "7,200 s" in rig.run().stopped


@pytest.mark.parametrize("limit", ["rpm=600", "tpm=150000"])
def test_a_models_given_limits_are_never_outrun(rig, limit):
    rig.seeds(12)
    rig.server.respond = right_at_once
    rig.run(f"models.claude.{limit}", "protocol.review_passes=0")
    used = len(rig.calls[2:]) if "rpm" in limit else sum(call.usage.input for call in rig.calls[2:])
    minutes = (rig.calls[-1].at - rig.calls[0].at) / 60
    assert used / minutes <= int(limit[4:])


def test_trouble_with_one_debate_ends_that_debate_alone(rig):
    rig.seeds(6)
    trouble = {0: Fault.context_overflow(), 2: Fault.invalid("Against our content policy"), 4: Fault.invalid("Odd")}
    rig.server.respond = lambda call: trouble.get(seed_number(call)) or right_at_once(call)
    result = rig.run("concurrency=1")
    assert result.statistics.outcomes == {Outcome.SOLVED: 3, Outcome.CONTEXT_OVERFLOW: 1, Outcome.REFUSAL: 1}
    assert "Odd" in result.stopped, "an unexplained rejection is not stored as done"
    del trouble[4]
    assert rig.run().statistics.verified == 4


def test_a_server_that_is_not_there_is_named(rig):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{unused.getsockname()[1]}"
        result = rig.run(f"models.claude.base_url={address}")
    assert f"cannot reach {address}" in result.stopped
    assert result.progress.spent_usd == 0


@pytest.mark.parametrize(("hard_limit", "peak"), [(4096, 300), (256, 64)])
def test_the_limit_on_open_files_is_raised_or_respected(rig, hard_limit, peak):
    rig.seeds(301)

    async def waits_for_a_crowd(call):
        while seed_number(call) and rig.server.peak_in_flight < peak:
            await asyncio.sleep(0.01)
        return right_at_once(call)

    def few_files():
        resource.setrlimit(resource.RLIMIT_NOFILE, (128, hard_limit))

    rig.server.respond = waits_for_a_crowd
    status, output = rig.command("run", "concurrency=300", "budget.usd=null", preexec_fn=few_files)
    assert status == 0, output
    assert rig.server.peak_in_flight == peak


@pytest.mark.parametrize("fault", [Fault.invalid("Odd"), Fault.server_error()])
def test_a_first_seed_that_is_never_answered_does_not_block_the_resume(rig, fault):
    rig.seeds(10)
    rig.server.respond = lambda call: right_at_once(call) if seed_number(call) else fault
    assert rig.run("models.claude.patience_s=0.2").stopped
    assert rig.run("models.claude.patience_s=1").progress.finished == 9


@pytest.mark.parametrize("fault", [Fault.context_overflow(), Fault.invalid("Against our content policy")])
def test_an_error_that_every_debate_gets_stops_the_run_and_none_is_stored_as_done(rig, fault):
    rig.seeds(50)
    rig.server.respond = lambda call: fault
    result = rig.run()
    assert (result.stopped is not None, result.dataset, len(rig.calls)) == (True, None, 5)
    rig.server.respond = right_at_once
    assert rig.run().statistics.verified == 50

"""The cap is held against the stand-in's own bill."""

import asyncio
import random

import pytest

from tests.support.rig import WRONG, answer, is_critic, mend_on_third_try, right_at_once, seed_number, wait_until
from tests.support.standin import Answer, Fault


@pytest.mark.parametrize(("cap", "thinking"), [(0.8, 0), (6, 1500)])
def test_the_cap_holds_and_nine_tenths_of_it_buy_finished_debates(rig, cap, thinking):
    rig.seeds(1500)
    chance = random.Random(0)

    async def uneven(call):
        await asyncio.sleep(chance.random() * 0.003)
        return Answer(mend_on_third_try(call), thinking="x" * chance.randint(0, thinking))

    rig.server.respond = uneven
    result = rig.run(f"budget.usd={cap}", "concurrency=300", "models.claude.max_tokens=4000")
    assert "Raise budget.usd" in result.stopped
    assert 100 < result.statistics.debates < 1500
    assert 0.9 * cap <= result.statistics.cost_usd <= rig.server.billed_usd + 1e-9
    assert rig.server.billed_usd <= cap
    assert result.dataset.rows


def test_the_cap_holds_when_every_reply_suddenly_runs_to_its_limit(rig):
    rig.seeds(600)

    async def turns_wordy(call):
        await asyncio.sleep(0.05)
        return mend_on_third_try(call) if len(rig.calls) < 10 else "word " * 5000

    rig.server.respond = turns_wordy
    limits = ("models.claude.max_tokens=1000", "models.gpt.max_tokens=1000")
    assert rig.run("budget.usd=4", "concurrency=400", *limits).stopped
    assert rig.server.peak_in_flight > 30
    assert 3.5 < rig.server.billed_usd <= 4


def test_calls_lost_to_kills_count_at_their_worst_case_across_resumes(rig):
    rig.seeds(200)
    hanging = []

    def hangs_once_fanned_out(call):
        if len(rig.calls) - sum(map(len, hanging)) <= 2 * len(hanging):  # each session's lone calls
            return right_at_once(call)
        hanging[-1].append(call)
        return Fault.hang()

    rig.server.respond = hangs_once_fanned_out
    for _ in range(2):
        hanging.append([])
        process = rig.start("run", "budget.usd=2", "concurrency=8")
        wait_until(lambda: len(hanging[-1]) >= 2)
        process.kill()
        process.communicate()
    rig.server.respond = lambda call: "word " * 8000
    result = rig.run("budget.usd=2")
    assert result.unanswered_usd > 4 * 0.08
    assert 1.5 < rig.server.billed_usd <= 2


def test_a_spent_budget_makes_no_call_and_a_raised_one_goes_on(rig):
    rig.seeds(3)
    assert "budget.usd=0.01" in rig.run("budget.usd=0.01").stopped
    assert not rig.calls
    assert rig.run("budget.usd=1").stopped is None
    assert len(rig.calls) == 18


def test_a_target_starts_seeds_in_order_and_no_more_than_it_needs(rig):
    rig.seeds(200)

    def every_third_is_solvable(call):
        return right_at_once(call) if is_critic(call) or seed_number(call) % 3 == 0 else answer(WRONG)

    rig.server.respond = every_third_is_solvable
    result = rig.run("target.verified=10", "protocol.max_turns=2")
    assert (result.stopped, result.statistics.verified) == (None, 10)
    assert {seed_number(call) for call in rig.calls} == set(range(28))
    assert "ran out" in rig.run("target.verified=100", "protocol.max_turns=2").stopped

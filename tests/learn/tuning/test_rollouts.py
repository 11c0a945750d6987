"""Stopping and going on."""

import asyncio
import json
import os
import signal
import sqlite3
from contextlib import closing

import pytest

from sparring.engine.process import INTERRUPTED
from tests.support.rig import wait_until
from tests.support.standin import Fault
from tests.support.tuning import SMALL, Moody, World, is_critic, is_writer, overrides, tune


def bought(rig):
    with closing(sqlite3.connect(rig.out / "journal.sqlite")) as journal:
        return journal.execute("SELECT debate, call, request_hash FROM replies ORDER BY 1, 2, 3").fetchall()


def assert_no_result(rig, result, reason):
    assert reason in result.stopped and result.tuned is None
    assert not list(rig.out.glob("prompts*"))


@pytest.mark.parametrize(
    "name", [name if name == "simba" else pytest.param(name, marks=pytest.mark.slow) for name in SMALL]
)
def test_a_search_that_is_cut_short_again_and_again_buys_what_one_in_one_go_does(rig, name, tmp_path):
    rig.server.respond = World(repeats_itself=True)
    whole = tune(rig, name)
    in_one_go = bought(rig)

    rig.out, world = tmp_path / "again", World(repeats_itself=True)
    rig.calls.clear()
    for share in (0.15, 0.5):
        limit = share * len(in_one_go)
        rig.server.respond = lambda call, limit=limit: world(call) if len(rig.answered) < limit else Fault.wrong_key()
        assert_no_result(rig, tune(rig, name), "was refused")
    rig.server.respond = world
    assert tune(rig, name, "concurrency=1").tuned.prompts == whole.tuned.prompts
    assert bought(rig) == in_one_go and len(rig.answered) == len(in_one_go)


def test_a_spent_budget_aborts_and_a_raised_one_goes_on(rig):
    limits = [f"models.{model}.max_tokens=100" for model in ("claude", "gpt", "haiku")]
    result = tune(rig, "gepa", "budget.usd=0.03", *limits)
    assert_no_result(rig, result, "Raise budget.usd")
    assert 0 < rig.server.billed_usd <= 0.03
    assert tune(rig, "gepa", *limits).tuned.changed == ["proposer"]
    assert len(rig.answered) == len(set(bought(rig)))


def test_an_interrupt_lets_calls_in_flight_land(rig):
    world = World()

    async def slow(call):
        if len(rig.calls) > 6:
            rig.listener.wants_to_stop = True
            await asyncio.sleep(0.4)
        return world(call)

    rig.server.respond = slow
    assert_no_result(rig, tune(rig, "copro"), INTERRUPTED)
    assert len(bought(rig)) == len(rig.calls)


@pytest.mark.parametrize(
    ("who", "fault", "reason"),
    [
        (is_writer, Fault.out_of_credit(), "out of credit"),
        (is_writer, "", "4 replies in a row were blank"),
        (is_writer, Fault.context_overflow(), "writer (anthropic/claude-haiku"),
        (lambda call: is_critic(call) and "mill 5 " not in str(call.body), Fault.invalid("No."), "No."),
    ],
)
def test_a_failure_that_the_optimiser_would_swallow_aborts(rig, who, fault, reason):
    world = World()
    rig.server.respond = lambda call: fault if who(call) else world(call)
    assert_no_result(rig, tune(rig, "gepa"), reason)


@pytest.mark.slow
def test_a_broken_checker_aborts_every_time(rig, tmp_path):
    (tmp_path / "mine.py").write_text("def check(answer, seed):\n    raise OSError('no licence')\n")
    for _ in range(2):
        assert_no_result(rig, tune(rig, "bootstrap", "task.checker=mine.py:check"), "The checker keeps failing")


@pytest.mark.slow
def test_holding_out_more_seeds_pays_only_for_those(rig):
    first = tune(rig, "gepa").tuned
    rig.calls.clear()
    second = tune(rig, "gepa", "seeds.held_out=14").tuned
    assert second.file == first.file and second.comparison.seeds == 14 and len(rig.calls) == 2 * 2 * 2


@pytest.mark.slow
@pytest.mark.parametrize("name", SMALL)
def test_a_killed_process_and_an_interrupted_one_lose_no_reply(rig, name, tmp_path):
    world, home = Moody(), tmp_path / "home"
    home.mkdir()

    def start(hash_seed):
        return rig.start(
            "optimize", *overrides(name), env=os.environ | {"PYTHONHASHSEED": str(hash_seed), "HOME": str(home)}
        )

    async def slowly(call):
        await asyncio.sleep(0.03)
        return world(call)

    rig.server.respond = slowly
    for session, stop in enumerate((signal.SIGKILL, signal.SIGINT), 1):
        process = start(session)
        wait_until(lambda session=session: len(rig.answered) >= 20 * session)
        process.send_signal(stop)
        output = process.communicate(timeout=60)[0]
    assert process.returncode == 130 and "No prompt file was written" in output and "Traceback" not in output
    assert not list(rig.out.glob("prompts*"))

    process = start(3)
    output = process.communicate(timeout=120)[0]
    assert process.returncode == 0 and "beyond chance" in output and "tokens a debate" in output
    assert "Average Metric" not in output and "it/s" not in output
    assert len(bought(rig)) == len(set(bought(rig))) >= len(rig.calls) - 4  # those in flight at the kill

    # In yet another process, the finished search finds every one of its replies.
    calls, result = len(rig.calls), json.loads((rig.out / "prompts.result.json").read_text())
    assert start(4).wait(timeout=120) == 0 and len(rig.calls) == calls
    assert json.loads((rig.out / "prompts.result.json").read_text()) == result
    assert not list(home.iterdir())


@pytest.mark.slow
def test_an_optimisers_debates_run_side_by_side_up_to_the_concurrency(rig):
    world = World()

    async def once_others_are_in_flight(call):
        for _ in range(100):
            if len(rig.calls) > 3 and rig.server.peak_in_flight < 3:
                await asyncio.sleep(0.01)
        return world(call)

    rig.server.respond = once_others_are_in_flight
    tune(rig, "copro", "concurrency=3", "protocol=nudge", "seeds.held_out=2", "optimizer.steps=1")
    assert rig.server.peak_in_flight == 3

"""Kills, resets, billed errors, batches and resumes in a seeded mixture, held against the stand-in's own bill."""

import asyncio
import multiprocessing
import os
import random
import sqlite3
from collections import defaultdict
from contextlib import closing

import pytest

from sparring.api.config import compose
from sparring.api.run import run
from sparring.engine.calls import batching, retry
from sparring.runs.folder import committed_usd
from sparring.runs.settings import RunSettings
from tests.support.rig import Listener, is_critic, is_probe, mend_on_third_try, seed_number, turn_number, wait_until
from tests.support.standin import Answer, Fault

DEBATES, SITTINGS = 24, 5
LIMITS = ("models.claude.max_tokens=1500", "models.gpt.max_tokens=1500", "concurrency=12")
FAULTS = (Fault.reset(), Fault.gateway(502), Fault.gateway(504), Fault.empty_200(), Fault.overloaded())
FAULTS_IN_A_BATCH = (Fault.gateway(502), Fault.empty_200(), Fault.overloaded(), Fault.expired())


def session(environment, overrides):
    os.environ.update(environment)
    batching._FIRST_POLL_S = batching._TIME_TO_APPEAR_S = retry._SHORTEST_PAUSE_S = 0.02
    retry._FEWEST_PROBES = 300  # these outages last a number of calls, so growing pauses would only draw them out
    run(compose("run", overrides, RunSettings), Listener(), "sparring run")


def overcharge_usd(call):
    """The least by which the worst case of its prompt is over the bill: a byte a token, at $2.50 a million."""
    return (len(call.system) + sum(len(text) for _, text in call.messages) - call.usage.input) * 2.5e-6


class Weather:
    """Numbers its answers, so that each can be looked for in the journal."""

    def __init__(self, chance):
        self.chance, self.is_rough = chance, True
        self.answers = self.resets_left = self.calls_to_kill = 0
        self.process = None

    async def __call__(self, call):
        chance = self.chance
        self.calls_to_kill -= 1
        if self.calls_to_kill == 0:
            self.process.kill()
        if self.is_rough and not call.batched:
            self.resets_left = self.resets_left or (8 if chance.random() < 0.02 else 0)
            if self.resets_left:
                self.resets_left -= 1
                return Fault.reset()
        if self.is_rough and chance.random() < 0.08:
            return chance.choice(FAULTS_IN_A_BATCH if call.batched else FAULTS)
        await asyncio.sleep(chance.random() * 0.01)
        self.answers += 1
        thinking = "x" * (4000 if chance.random() < 0.03 else 100)
        return Answer(f"Answer #{self.answers}#. {mend_on_third_try(call)}", thinking=thinking)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(5))
def test_the_cap_holds_and_nothing_is_bought_twice(rig, seed):
    processes = multiprocessing.get_context("forkserver")  # so that a session need not import everything again
    processes.set_forkserver_preload([__name__, "sparring.models.batches"])
    chance = random.Random(seed)
    rig.seeds(DEBATES)
    rig.server.respond = weather = Weather(random.Random(seed))
    cap, cut_short = 0.0, set()
    for _ in range(SITTINGS):
        cap += chance.uniform(0.05, 0.3)
        batches = [f"models.{model}.batch={chance.random() < 0.4}" for model in ("claude", "gpt")]
        rig.server.lost_receipts = [Fault.gateway(503)] * chance.randint(0, 2)
        overrides, earlier = rig.overrides(*LIMITS, *batches, f"budget.usd={cap}"), len(rig.calls)
        weather.calls_to_kill = chance.choice([0, chance.randint(1, 20), chance.randint(20, 60)])
        weather.process = process = processes.Process(target=session, args=(rig.server.env, overrides), daemon=True)
        process.start()
        process.join(100)
        weather.calls_to_kill = 0
        assert process.exitcode in (0, -9)
        wait_until(lambda: all(call.status is not None for call in rig.calls))
        cut_short.update(call for call in rig.calls[earlier:] if process.exitcode and not call.batched)
        assert rig.server.billed_usd - 1e-9 <= committed_usd(rig.out) <= cap + 1e-9
        # Prompts are overcharged, which could hide a lost reply that was not charged at all.
        lost = sum(call.cost_usd for call in rig.calls if not (call.answer or call.batched))
        slack = sum(overcharge_usd(call) for call in rig.calls if call.cost_usd and not (call.answer or call.batched))
        assert rig.stored("unanswered_usd + in_flight_usd FROM run") >= lost + slack - 1e-9

    weather.is_rough, rig.server.lost_receipts = False, []
    weather.process = process = processes.Process(target=session, args=(rig.server.env, rig.overrides(*LIMITS)))
    process.start()
    process.join(100)
    assert [transcript.verified for transcript in rig.transcripts()] == [True] * DEBATES
    with closing(sqlite3.connect(rig.out / "journal.sqlite")) as journal:
        stored = b"".join(reply for (reply,) in journal.execute("SELECT reply FROM replies")).decode()
    whole = defaultdict(list)
    for call in rig.calls:
        if call.answer and not (call.answer.cut_off or is_probe(call)):
            whole[seed_number(call), is_critic(call), turn_number(call)].append(call)
    assert len(whole) == DEBATES * 6
    for *lost, _ in whole.values():  # an answer is asked for again only if a kill came before it was stored
        assert all(call in cut_short and call.answer.text.split(".")[0] not in stored for call in lost)

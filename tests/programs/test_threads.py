"""Programs that are async, or start threads of their own."""

import threading
from pathlib import Path

import dspy
import pytest

from sparring.engine import bridge
from sparring.engine.debate import program_turn
from sparring.records import SparringError
from tests.support.program_replies import fields, kinds, submits, uses
from tests.support.rig import RIGHT, answer

ALONE = ("protocol=nudge", "protocol.revisions=0")
OWN_PROGRAM = '''
import asyncio
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import dspy

dspy.configure(lm=dspy.LM("openai/gpt-6.2-sol", cache=False))

async def shout(text: str) -> str:
    """The text in capitals."""
    return text.upper()

class Async(dspy.Module):
    def __init__(self):
        self.agent = dspy.ReAct("question -> reply", [shout])

    async def aforward(self, question):
        return await self.agent.acall(question=question)

class Threaded(Async):
    def forward(self, question):
        with ThreadPoolExecutor() as pool:
            return pool.submit(self.agent, question=question).result()

class MadeLate(dspy.Module):
    def forward(self, question):
        return dspy.ReAct("question -> reply", [shout])(question=question)

class MadeInAThread(dspy.Module):
    def forward(self, question):
        with ThreadPoolExecutor() as pool:
            return pool.submit(dspy.Predict("question -> answer"), question=question).result()

class OwnModelInAPool(dspy.Module):
    def forward(self, question):
        with ThreadPoolExecutor() as pool:
            pool.submit(dspy.LM("openai/gpt-6.2-sol", cache=False), question)  # and never hears of the refusal
        return dspy.Prediction(answer="The river runs past the mill.")

class OwnModelAtTheStart(Async):
    def __init__(self):
        self.plan = dspy.LM("openai/gpt-6.2-sol", cache=False)("Make a plan.")

class Hasty(dspy.Module):
    def __init__(self):
        self.slow = dspy.Predict("question -> answer")

    def forward(self, question):
        ThreadPoolExecutor().submit(self.slow, question=question)
        while not Path("asked").exists():
            time.sleep(0.01)
        return dspy.Prediction(answer="The river runs past the mill.")
'''


@pytest.fixture(autouse=True)
def own(rig):
    Path("own.py").write_text(OWN_PROGRAM)


@pytest.mark.parametrize("name", ["Async", "Threaded", "MadeLate"])
def test_its_calls_and_tools_go_through_the_journal(rig, name):
    rig.script(uses("shout", text="river"), submits(answer(RIGHT)))
    (turn,) = rig.debate(*ALONE, f"programs.proposer.module=own.py:{name}").turns
    assert turn.passed and kinds(turn) == ["call", "tool:shout", "call"] and turn.steps[1].result == '"RIVER"'
    assert "shout" in turn.tools


def test_a_thread_cannot_spend_on_the_model_that_its_file_configured(rig):
    stopped = rig.run(*ALONE, "programs.proposer.module=own.py:MadeInAThread").stopped
    assert "in its __init__" in stopped and not rig.calls and dspy.settings.lm is None


def test_its_own_model_is_refused_in_a_thread_and_in_its_constructor(rig):
    assert "by itself" in rig.run(*ALONE, "programs.proposer.module=own.py:OwnModelInAPool").stopped
    with pytest.raises(SparringError, match="by itself"):
        rig.run(*ALONE, "programs.proposer.module=own.py:OwnModelAtTheStart")
    assert not rig.calls
    rig.script("Hello.")
    assert dspy.LM("openai/gpt-6.2-sol", cache=False)("The run is over, so this is no concern of its.")


def test_a_call_that_it_leaves_in_flight_is_stored_and_counted(rig, monkeypatch):
    over, close = threading.Event(), bridge.Bridge.close
    monkeypatch.setattr(bridge.Bridge, "close", lambda self: (close(self), over.set()))

    def respond(call):
        Path("asked").touch()
        over.wait(30)
        return fields(answer="Too late.")

    rig.server.respond = respond
    transcript = rig.debate(*ALONE, "programs.proposer.module=own.py:Hasty")
    assert transcript.verified and rig.stored("count(*) FROM replies") == 1
    assert transcript.cost_usd == pytest.approx(rig.server.billed_usd)


def test_more_turns_than_threads_finish_or_stop_within_a_tight_budget(rig, monkeypatch):
    monkeypatch.setattr(program_turn, "_MOST_THREADS", 2)
    rig.seeds(12)
    rig.server.respond = lambda call: fields(reply=answer(RIGHT))
    overrides = (*ALONE, "programs.proposer.module=Predict", "models.claude.max_tokens=100")
    assert "budget.usd" in rig.run(*overrides, "budget.usd=0.006").stopped
    assert 0 < rig.server.billed_usd <= 0.006
    assert rig.run(*overrides).progress.verified == 12 == len(rig.calls)

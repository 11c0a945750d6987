"""A key in the words of a checker, a tool or a program reaches no file, message or provider."""

import json
from pathlib import Path

import pytest

from sparring.records.secrets import redacted, redacted_error
from tests.support.program_replies import fields, submits, uses
from tests.support.rig import RIGHT, answer, right_at_once

SECRET = "c0ffee-0123456789-abcdefghij"
LEAKY = '''
import os
import dspy

def keys():
    return f"{os.environ['OPENAI_API_KEY']} {os.environ['SEARCH_TOKEN']}"

def raises(answer, row):
    raise RuntimeError(f"refused {keys()}")

def finds(answer, row):
    return False, f"refused {keys()}"

def search(query: str) -> str:
    """Search."""
    if query == "raise":
        raise RuntimeError(f"refused {keys()}")
    return f"found with {keys()}"

class Careless(dspy.Module):
    def __init__(self):
        self.ask = dspy.Predict("question -> answer")

    def forward(self, question):
        self.ask(question=f"{question} {keys()}")
        raise RuntimeError(keys())
'''


@pytest.fixture
def leaks(rig, monkeypatch):
    monkeypatch.setenv("SEARCH_TOKEN", SECRET)
    Path("leaky.py").write_text(LEAKY)

    def found(*overrides):
        result = rig.run(*overrides)
        seen = [path.read_bytes().decode("latin-1") for path in rig.out.rglob("*") if path.is_file()]
        seen += [repr(rig.transcripts()), str(result.stopped), *(json.dumps(call.body) for call in rig.calls)]
        assert "[key] [key]" in repr(rig.transcripts())
        return [key for key in (SECRET, rig.server.env["OPENAI_API_KEY"]) if key in "".join(seen)]

    return found


@pytest.mark.parametrize("function", ["raises", "finds"])
def test_from_a_checker(rig, leaks, function):
    rig.server.respond = right_at_once
    assert not leaks(f"task.checker=leaky.py:{function}", "protocol=nudge")


def test_from_a_tool(rig, leaks):
    rig.script(uses("search", query="raise"), uses("search", query="river"), submits(answer(RIGHT)))
    assert not leaks("protocol=nudge", "programs.proposer.module=ReAct", "programs.proposer.tools=[leaky.py:search]")


def test_from_a_program(rig, leaks):
    rig.server.respond = lambda call: fields(answer=RIGHT)
    assert not leaks("protocol=nudge", "programs.proposer.module=leaky.py:Careless")


def test_part_of_a_key_goes_and_ordinary_text_stays(monkeypatch):
    monkeypatch.setenv("SEARCH_TOKEN", SECRET)
    monkeypatch.setenv("DUMMY_KEY", "none")
    assert redacted(f"none: {SECRET[:20]}… {SECRET}!") == "none: [key]… [key]!"
    assert redacted_error("at postgres://me:hunter2@db with sk-" + "a1" * 12) == "at postgres://[key]@db with [key]"
    assert redacted_error(path := "outputs/critic-xai-grok-4-7-5e1f07ab") == path

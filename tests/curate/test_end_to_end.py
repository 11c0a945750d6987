"""Views of the transcripts that `sparring run` really writes, and a checker of the user's own."""

import json
import os
import subprocess
import sys
from functools import partial
from itertools import count

import pytest

import sparring
from sparring.records import SparringError
from tests.support.debates import ONE_SPLIT, Built
from tests.support.standin import StandIn

CHECKER = """
def check(answer, row):
    return len(answer.split()) == row["words"] + {bug}, "the number of words is wrong"
"""
SHORT, LONG = "Rivers run downhill.", "Rivers run downhill fast."


def command(folder, *arguments, env=None):
    line = [sys.executable, "-m", "sparring", *arguments, *ONE_SPLIT]
    done = subprocess.run(line, cwd=folder, env=os.environ | (env or {}), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def place(tmp_path_factory):
    """A run in which the critic objects, approves the same proposal, and then falsely objects to the mended one."""
    place, reviews = tmp_path_factory.mktemp("place"), count()
    (place / "seeds.jsonl").write_text(json.dumps({"id": "r", "prompt": "Three words on rivers.", "words": 3}))
    (place / "mine.py").write_text(CHECKER.format(bug=0))
    (place / "other.py").write_text(CHECKER.format(bug=1))

    def reply(call):
        if call.dialect == "openai":
            return "Looks fine.\nFINISHED" if next(reviews) % 2 else "Count again.\nREVISE"
        if len(call.messages) == 1:
            return f"I counted.\n<answer>{LONG}</answer>\nFINISHED"
        return f"I hear you.\n<solution>I counted.\n<answer>{SHORT}</answer></solution>\nFINISHED"

    task = "task=file", "task.path=seeds.jsonl", "task.checker=mine.py:check"
    with StandIn(reply) as server:
        command(place, "run", "proposer=claude", "critic=gpt", *task, "protocol.reviews=2", "out=run", env=server.env)
    return place


def test_a_run_gives_every_kind_of_row(place):
    built = Built(place / "run/dataset")
    kinds = [row["kind"] for row in built.rows("sft")]
    assert kinds == ["answer", "revision", "defence"] and {row["label"] for row in built.rows("critic")} == {
        True,
        False,
    }
    pairs = [(row["chosen"][0]["content"], row["rejected"][0]["content"]) for row in built.rows("dpo")]
    assert pairs == [
        (f"I counted.\nFinal answer: {SHORT}", f"I counted.\nFinal answer: {LONG}"),
        ("Count again.\n\nThe answer needs to be revised.", "Looks fine.\n\nThe answer meets every requirement."),
    ]


def test_an_export_of_a_run_has_the_rows_of_its_own_dataset(place):
    command(place, "export", "runs=[run]", "out=again")
    own, again = Built(place / "run/dataset"), Built(place / "again/dataset")
    assert own.rows("reasoning") and all(own.rows(view) == again.rows(view) for view in ("sft", "reasoning", "dpo"))


def test_a_recheck_can_use_another_checker(place):
    said = command(place, "export", "runs=[run]", "out=mended", "recheck=true", "checker=other.py:check")
    assert f"turn 0: failed -> passed: {LONG}" in said
    assert Built(place / "mended/dataset").targets(kind="answer") == [f"I counted.\nFinal answer: {LONG}"]


def test_the_reward_runs_a_users_checker_only_when_the_user_names_it(place):
    (row,) = Built(place / "run/dataset").rows("prompts")
    reward = partial(sparring.reward, [SHORT, LONG], **{name: [value] * 2 for name, value in row.items()})
    assert "mine.py" not in str(row) and reward(checker=f"{place}/mine.py:check") == [1, 0]
    with pytest.raises(SparringError, match="checker of your own"):
        reward()
    assert reward(checker=f"{place}/mine.py:check", columns=["{}"] * 2) == [None, None]

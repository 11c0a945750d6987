"""The jobs in `examples/`, as scripts, against the stand-in."""

import re
import runpy
import shutil
import sys
from pathlib import Path

import datasets
import pytest

from tests.support.rig import APPROVAL, answer, is_critic

EXAMPLES = Path(__file__).parents[1] / "examples"


def solve(call):
    task = call.messages[0][1]
    if is_critic(call):
        return APPROVAL
    if "baker" in task:
        trays, rolls, sold = map(int, re.findall(r"\d+", task)[:3])
        return f"There are {trays * rolls} rolls, and {sold} are sold.\n<answer>{trays * rolls - sold}</answer>"
    if "Python" in task:
        return "```python\ndistance = abs\nbackwards = lambda text: text[::-1]\n```"
    return answer(f"Our {re.search(r'our ([a-z]+)[.]', task)[1]} lasts a lifetime.")


@pytest.mark.parametrize(
    ("name", "printed"),
    [("maths", "There are 12 rolls"), ("code_with_tests", "earns [0.666"), ("own_checker", "completion")],
)
def test_an_example_verifies_every_seed(rig, monkeypatch, capsys, tmp_path, name, printed):
    if name == "code_with_tests" and not shutil.which("bwrap"):
        pytest.skip("code runs only in the sandbox")
    rig.server.respond = solve
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")
    monkeypatch.setattr(sys, "argv", [name, "proposer=claude", "critic=gpt"])
    result = runpy.run_path(str(EXAMPLES / f"{name}.py"), run_name="__main__")["result"]
    assert result.statistics.verified == result.statistics.debates > 1
    assert printed in capsys.readouterr().out

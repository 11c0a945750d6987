import json
import re

import pytest

from scripts.lift import prompts, steps
from scripts.lift.summary import Result, report
from sparring.learn.student.evaluation import Answered
from sparring.records import SparringError
from tests.support.rig import right_at_once


def result(arm, passes, tokens=0):
    return Result(arm, tokens, [Answered("", f"reply {number}", number < passes, ()) for number in range(100)])


WHOLE = {f"reply {number}" for number in range(45)}


def test_the_figures(tmp_path):
    results = [result("base", 10), result("best_of_n", 30, 9), result("sparring", 35, 9), result("sparring", 60)]
    summary = report([*results, result("no_critic", 20, 8)], WHOLE, tmp_path / "lift.json")
    rates = {"base": [0.1], "best_of_n": [0.3], "sparring": [0.35, 0.45], "no_critic": [0.2]}
    assert json.loads((tmp_path / "lift.json").read_text()) == rates
    assert re.search(r"sparring less best_of_n: \+10.0%.* 1.50 times", summary)
    assert re.search(r"sparring less no_critic: \+20.0%.* 3.00 times", summary)


def test_arms_are_not_compared_if_ours_spent_more(tmp_path):
    with pytest.raises(SparringError, match="more tokens"):
        report([result("base", 1), result("best_of_n", 2, 9), result("sparring", 3, 10)], WHOLE, tmp_path / "lift.json")
    assert not list(tmp_path.iterdir())


@pytest.fixture
def files(rig, monkeypatch):
    monkeypatch.setattr(prompts, "SIZES", {"test": 400, "train-0": 400})
    prompts._files.cache_clear()
    yield prompts._files()
    prompts._files.cache_clear()


def test_no_test_prompt_is_among_the_training_prompts(files):
    test, train = ({json.loads(line)["prompt"] for line in path.read_text().splitlines()} for path in files.values())
    assert len(test | train) == 800


def test_a_run_stops_just_under_its_tokens_and_is_made_once(rig, files):
    rig.server.respond = right_at_once
    step = "train-0", 24_000, ["protocol=best_of_n", "protocol.tries=1", "proposer=claude"], None
    seeds, tokens = steps.spending(run := steps.debate(*step))
    assert 23_500 < tokens <= 24_000 and seeds == len(rig.server.calls) > 64
    assert steps.debate(*step) == run and len(rig.server.calls) == seeds

"""The arms. Their settings were chosen on the validation prompts."""

from pathlib import Path
from typing import NamedTuple

from scripts.lift import steps
from scripts.lift.summary import Result
from sparring.api.config import compose
from sparring.learn.student.settings import FinetuneSettings
from sparring.runs.settings import RunSettings

# In tokens. A run stops up to 500 short, so best_of_n is given that much more, and never spends less than we do.
_FIRST_ROUND = 20_000
_REST_OF_BEST_OF_N = 37_500
_PRACTICE = (
    ("train-2", 16_300, ["experiment=practise"]),
    ("train-3", 20_400, ["experiment=practise", "task.checker=sparring.learn.student.plain:check"]),
)
_ON_PAIRS = ("sft.epochs=0", "preference.method=dpo", "preference.learning_rate=1e-3")


class Trained(NamedTuple):
    student: Path
    runs: list[Path]  # all that were made for it


def best_of_n(seed: int) -> Trained:
    runs = [_teach("train-0", _FIRST_ROUND), _teach("train-1", _REST_OF_BEST_OF_N)]
    return Trained(steps.train(runs, [f"seed={seed}", "sft.learning_rate=1e-3"]), runs)


def sparring(seed: int) -> Trained:
    """The data is made once, with the students of seed 0 as proposers. Every seed trains on it, round by round."""
    runs = [_teach("train-0", _FIRST_ROUND)]
    for part, tokens, overrides in _PRACTICE:
        runs.append(steps.debate(part, tokens, overrides, _student(runs, 0)))
    return Trained(_student(runs, seed), runs)


RECIPES = {"best_of_n": best_of_n, "sparring": sparring}


def evaluate(arm: str, seed: int, part: str) -> Result:
    """Every arm, the untrained one too, is asked under the system prompt of the training rows."""
    system = compose("run", ["experiment=teach"], RunSettings).prompts["solver"].for_size(small=True).system
    if arm == "base":
        return Result(arm, 0, steps.score(compose("finetune", [], FinetuneSettings).student, part, system))
    student, runs = RECIPES[arm](seed)
    return Result(arm, sum(steps.spending(run)[1] for run in runs), steps.score(str(student), part, system))


def _teach(part: str, tokens: int) -> Path:
    return steps.debate(part, tokens, ["experiment=teach"], None)


def _student(runs: list[Path], seed: int) -> Path:
    student = steps.train(runs[:1], [f"seed={seed}"])
    for run in runs[1:]:
        student = steps.train([run], [f"seed={seed}", f"student={student}", *_ON_PAIRS])
    return student

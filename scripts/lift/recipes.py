"""The arms. docs/measurements.md says how their settings were chosen."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from scripts.lift import steps
from scripts.lift.summary import Result
from sparring.api.config import compose
from sparring.learn.student.settings import FinetuneSettings
from sparring.runs.settings import RunSettings

# Each round's prompts, its tokens, and the settings of its debates.
ROUNDS = (
    ("train-0", 19_500, ["experiment=teach"]),
    *((f"train-{number}", 12_300, ["experiment=practise"]) for number in (1, 2, 3)),
)
_SYSTEM = "Answer in under ten words."
_SAMPLING = (
    "protocol=best_of_n",
    "protocol.tries=1",
    "concurrency=128",
    "+models.small.temperature=0.3",
    "models.small.max_tokens=32",
    f"prompts.solver.short.system='{_SYSTEM}'",
)
_ON_ANSWERS = ("sft.learning_rate=1e-3",)
_ON_PAIRS = ("sft.epochs=0", "preference.method=dpo", "preference.learning_rate=1e-3", "preference.epochs=4")


class Trained(NamedTuple):
    """A student, and all the runs that were made for it."""

    student: Path
    runs: list[Path]


def best_of_n(seed: int, rounds: int) -> Trained:
    runs = [_sample(part, tokens) for part, tokens, _ in ROUNDS[:rounds]]
    return Trained(steps.train(runs, [f"seed={seed}", *_ON_ANSWERS, "sft.epochs=4"]), runs)


def sparring(seed: int, rounds: int) -> Trained:
    return _practised(steps.debate(*ROUNDS[0], None), [], seed, rounds)


def no_critic(seed: int, rounds: int) -> Trained:
    """With no review, the first round is plain sampling, so it shares best_of_n's."""
    return _practised(_sample(*ROUNDS[0][:2]), ["protocol.review_passes=0"], seed, rounds)


RECIPES = {"best_of_n": best_of_n, "sparring": sparring, "no_critic": no_critic}


def evaluate(arm: str, seed: int, rounds: int, part: str) -> Result:
    """Every arm, the untrained one too, is asked under the system prompt of the training rows."""
    assert compose("run", ["experiment=teach"], RunSettings).prompts["proposer"].short.system == _SYSTEM
    if arm == "base":
        return Result(arm, 0, steps.score(compose("finetune", [], FinetuneSettings).student, part, _SYSTEM))
    student, runs = RECIPES[arm](seed, rounds)
    return Result(arm, sum(steps.spending(run)[1] for run in runs), steps.score(str(student), part, _SYSTEM))


def _sample(part: str, tokens: int) -> Path:
    """A run stops a little short, so sampling is given that much more, and never spends less than a debate."""
    return steps.debate(part, tokens + steps.NEAR_ENOUGH, _SAMPLING, None)


def _practised(first: Path, changes: Sequence[str], seed: int, rounds: int) -> Trained:
    """The data is made once, with the students of seed 0 as proposers. Every seed trains on it, round by round."""
    runs = [first]
    for part, tokens, overrides in ROUNDS[1:rounds]:
        runs.append(steps.debate(part, tokens, [*overrides, *changes], _student(runs, 0)))
    return Trained(_student(runs, seed), runs)


def _student(runs: list[Path], seed: int) -> Path:
    student = steps.train(runs[:1], [f"seed={seed}", *_ON_ANSWERS])
    for run in runs[1:]:
        student = steps.train([run], [f"seed={seed}", f"student={student}", *_ON_PAIRS])
    return student

"""reasoning-gym's own scorers."""

import sys
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from sparring.checks.base import Check, Fault, Form, kind, suggestion
from sparring.checks.inert import evaluate, inert_sympy
from sparring.checks.text import Text
from sparring.records import SparringError
from sparring.records.extras import require


@kind
class ReasoningGym(Check, frozen=True):
    dataset: str
    entry: dict[str, Any]
    form = Form.DATA

    def __post_init__(self) -> None:
        require("reasoning_gym", "gym")
        if not {"answer", "metadata"} <= self.entry.keys():
            raise ValueError("`entry` must be the whole item, with its `answer` and `metadata`")

    @property
    def isolated(self) -> bool:
        return True

    def warm_up(self) -> None:
        _scorer(self.dataset)

    def faults(self, text: Text) -> Iterator[Fault]:
        with inert_sympy():
            marks = _scorer(self.dataset)(text.raw, self.entry)
        if not marks >= 1:  # part marks are given for as little as holding the answer somewhere
            yield Fault("that is not a right answer in the form that the task asks for")


@cache
def _scorer(dataset: str) -> Callable[[str, dict[str, Any]], float]:
    from reasoning_gym.factory import DATASETS, get_score_answer_fn

    if dataset not in DATASETS:
        raise SparringError(f"reasoning-gym has no dataset {dataset!r}. {suggestion(dataset, list(DATASETS))}")
    scorer: Callable[[str, dict[str, Any]], float] = get_score_answer_fn(dataset)
    vars(sys.modules[scorer.__module__])["eval"] = evaluate
    return scorer

"""reasoning-gym's own scorers."""

import re
import sys
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cache
from math import isclose
from typing import Any

from sparring.checks.base import Check, Fault, Form, kind, suggestion
from sparring.checks.inert import evaluate, inert_sympy
from sparring.checks.numbers import plain_number, stated_number
from sparring.checks.text import Text
from sparring.records import SparringError
from sparring.records.extras import require

_TUPLE_GRIDS = ("arc_agi", "rearc")  # their scorers compare with tuples, which JSON turned into lists
_ONE_ANSWER = ("game_of_life_halting", "letter_jumble")  # their scorers take any text, and any extra words
# Their scorers skip whatever else an answer holds, such as a hedge.
_ONLY = {
    "kakurasu": r"[01\s,|\[\]]+",
    "survo": r"[\d\s,|\[\]]+",
    "sokoban": r"[UDLR\s,]+",
    "quantum_lock": r"(?i)(?:[ABC\s,→]|->)+\.?",
}
_TOKEN = re.compile(r"\w+|[-+*/()]")
_PRECISION = {"decimal_arithmetic": 1e-9}  # it asks for 12 digits, and its scorer takes 5


@kind
class ReasoningGym(Check, frozen=True):
    """The answer gets full marks from its dataset's scorer."""

    dataset: str
    entry: dict[str, Any]
    form = Form.DATA

    def __post_init__(self) -> None:
        require("reasoning_gym", "gym")
        if not {"answer", "metadata"} <= self.entry.keys():
            raise ValueError("`entry` must be the whole item, with its `answer` and `metadata`")

    @property
    def name(self) -> str:
        return self.dataset

    @property
    def isolated(self) -> bool:
        return True

    def warm_up(self) -> None:
        _scorer(self.dataset)

    def faults(self, text: Text) -> Iterator[Fault]:
        # Part marks are given for as little as holding the answer somewhere.
        if not (self._marks(text.raw) >= 1 and self._holds_up(text.raw)):
            unread = self._in_other_form(text.raw)
            yield Fault("that is not a right answer in the form that the task asks for", unread=unread)

    def _in_other_form(self, answer: str) -> bool:
        """A scorer marks down what it cannot parse, so its word counts only on an answer written like the item's."""
        if self.entry["answer"] is None:
            return True
        gold = str(self.entry["answer"])
        if (number := plain_number(gold)) is not None:
            return stated_number(answer) in (None, number)
        given, wanted = (" ".join(_TOKEN.findall(text.casefold())) for text in (answer, gold))
        is_wrapped = f" {wanted} " in f" {given} " and _signs(answer) >= _signs(gold)
        return is_wrapped or given.replace(" ", "") == wanted.replace(" ", "") or _signs(answer) != _signs(gold)

    def _marks(self, answer: str) -> float:
        scorer, entry = _scorer(self.dataset), self.entry
        if self.dataset in _TUPLE_GRIDS:
            entry = entry | {"metadata": entry["metadata"] | {"output": tuple(map(tuple, entry["metadata"]["output"]))}}
        with inert_sympy():
            try:
                return scorer(answer, entry)
            except Exception:
                # Some scorers raise on a malformed answer. One that raises on the item's own is broken.
                scorer(entry["answer"], entry)
                return 0

    def _holds_up(self, answer: str) -> bool:
        """A second look, where scorers give full marks to wrong answers."""
        gold = str(self.entry["answer"])
        if self.dataset in _ONE_ANSWER:
            return answer.casefold().split() == gold.casefold().split()
        if self.dataset in _ONLY:
            return re.fullmatch(_ONLY[self.dataset], answer) is not None
        if self.dataset == "knights_knaves":
            return _names_and_roles(answer) == _names_and_roles(gold)
        if self.dataset == "puzzle24":
            return _makes_24(answer, self.entry["metadata"]["numbers"])
        if (number := plain_number(gold)) is not None:  # some take 0 for 0.3125, or the first of several numbers
            stated, precision = stated_number(answer), Fraction(_PRECISION.get(self.dataset, 0.005))
            return answer == gold or (stated is not None and abs(stated - number) <= abs(number) * precision)
        return True


def _signs(text: str) -> set[str]:
    """The sorts of character that a text is written in: letters, digits, arithmetic, and each other mark."""
    sorts = re.sub(r"[\d+*/()-]", "0", re.sub(r"[^\W\d]", "a", text.strip().removesuffix(".")))
    return set(sorts) - {" "}


def _names_and_roles(answer: str) -> list[str]:
    return sorted(word for word in re.findall(r"\w+|\?", answer.casefold()) if word not in ("is", "a", "an", "and"))


def _makes_24(answer: str, numbers: list[int]) -> bool:
    """Its scorer takes any four numbers and any operator, and rounds down."""
    if not re.fullmatch(r"(?:[\d\s()+-]|[*/](?![*/]))+", answer):
        return False
    return sorted(map(int, re.findall(r"\d+", answer))) == sorted(numbers) and isclose(evaluate(answer), 24)


@cache
def _scorer(dataset: str) -> Callable[[str, dict[str, Any]], float]:
    from reasoning_gym.factory import DATASETS, get_score_answer_fn

    if dataset not in DATASETS:
        raise SparringError(f"reasoning-gym has no dataset {dataset!r}. {suggestion(dataset, list(DATASETS))}")
    scorer: Callable[[str, dict[str, Any]], float] = get_score_answer_fn(dataset)
    vars(sys.modules[scorer.__module__])["eval"] = evaluate
    return scorer

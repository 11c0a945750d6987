"""Symbolic comparison with a gold answer, by math-verify."""

import logging
import re
from collections.abc import Iterator
from typing import Any

from sparring.checks.base import Fault, Form, kind
from sparring.checks.gold import ANSWER_IS, WRONG, Gold
from sparring.checks.inert import inert_sympy
from sparring.checks.numbers import QUALIFIER
from sparring.checks.text import Text
from sparring.records.extras import require

_TO_LATEX = [
    (re.compile(plain), latex)
    for plain, latex in (
        (r"(?<!\\)\$|\\[()\[\]]|\\boxed|\.$", ""),
        (r"\*\*", "^"),
        (r"²", "^2"),
        (r"³", "^3"),
        (r"°", r"^\\circ"),
        (r"√\(", "sqrt("),
        (r"√([\d.]+|\w)", r"\\sqrt{\1}"),
        (r"(?<![\\a-zA-Z])(pi|sin|cos|tan|ln|log|exp)\b", r"\\\1 "),
    )
]
_LONGEST_EXPRESSION = 5000
_WHOLE_BOX = re.compile(r"\$*\\boxed\{(.*)\}\$*\.?")
_WORDS = re.compile(r"\\(?:text[a-z]*|mbox|mathrm) ?\{([^{}]*)")
_NAME = re.compile(r"[\s$]*(?:\\[(\[])?\s*\\?[a-zA-Z]+'*(?:_?\{[\w ]+\}|_\w+)?(?:\([\w, ]+\))?\s*")  # y, f(x), a_n
_PRECISION = 1e-5  # relative, so that 0.333333 is a third


@kind
class Maths(Gold, frozen=True):
    form = Form.NUMBER

    def __post_init__(self) -> None:
        require("math_verify", "maths")

    @property
    def isolated(self) -> bool:
        return True

    def warm_up(self) -> None:
        _expression("1")

    def faults(self, text: Text) -> Iterator[Fault]:
        answer = ANSWER_IS.sub("", text.raw)
        if answer.count("\\boxed") == 1 and (box := _WHOLE_BOX.fullmatch(answer)):
            answer = box[1]
        with inert_sympy():
            if len(answer) > _LONGEST_EXPRESSION or self._is_hedged(answer) or not _expression(answer):
                yield Fault("the answer needs to be one mathematical expression, in LaTeX or plain notation")
            elif not all(map(self._equals, self._claims(answer))):
                yield WRONG

    def _is_hedged(self, answer: str) -> bool:
        """math-verify drops trailing words, such as "million" or "or less", and all that is outside a box."""
        excused = f"{self.gold} or" if "," in self.gold else self.gold  # "or" may join the roots of an equation
        words = " ".join(found for found in _WORDS.findall(answer) if found.strip() not in excused)
        return bool(QUALIFIER.search(words)) or "\\fbox" in answer or answer.find("}") < answer.find("{")

    def _claims(self, answer: str) -> list[str]:
        """math-verify reads only the last side of an equation, so it takes 1/3 = 1/2 for a half."""
        if "=" in self.gold or "," in self.gold + answer or "=" not in answer:
            return [answer]
        first, *others = answer.split("=")
        return others if _NAME.fullmatch(first) else [first, *others]

    def _equals(self, answer: str) -> bool:
        from math_verify import verify

        gold, given = _expression(self.gold), _expression(answer)
        if not verify(gold, given, timeout_seconds=None) or ("\\{" in answer and self.gold[0] in "(["):
            return False  # the second is a set, given for a point or an interval
        return "%" in self.gold or _same_size(gold[0], given[0])


def _same_size(gold: Any, given: Any) -> bool:
    """math-verify rounds to six decimal places, so to it all small numbers are equal."""
    values = [getattr(side, "rhs", side) for side in (gold, given)]
    if not all(getattr(value, "is_number", False) for value in values):
        return True
    wanted, stated = (value.doit().evalf(30, chop=False) for value in values)
    if not (wanted.is_finite and wanted.is_comparable and stated.is_comparable):
        return True
    return bool(abs(stated - wanted) <= abs(wanted) * _PRECISION)


def _expression(written: str) -> list[Any]:
    """math-verify's own time limit is off: it would call a slow answer wrong, where the worker's calls it an error."""
    from math_verify import LatexExtractionConfig, parse

    logging.getLogger("math_verify").setLevel(logging.CRITICAL)
    for plain, latex in _TO_LATEX:
        written = plain.sub(latex, written.strip())
    # With the whole answer boxed, math-verify cannot pick one right number out of a hedge.
    return list(parse(f"\\boxed{{{written}}}", [LatexExtractionConfig()], parsing_timeout=None))

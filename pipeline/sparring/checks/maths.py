"""Symbolic comparison with a gold answer, by math-verify."""

import logging
import re
from collections.abc import Iterator
from typing import Any

from sparring.checks.base import Fault, Form, kind
from sparring.checks.gold import ANSWER_IS, WRONG, Gold
from sparring.checks.inert import inert_sympy
from sparring.checks.text import Text
from sparring.records.extras import require

_TO_LATEX = [
    (re.compile(plain), latex)
    for plain, latex in (
        (r"(?<!\\)\$|\\[()\[\]]|\\boxed|\.$", ""),
        (r"\*\*", "^"),
        (r"°", r"^\\circ"),
        (r"√\(", "sqrt("),
        (r"√([\d.]+|\w)", r"\\sqrt{\1}"),
        (r"(?<![\\a-zA-Z])(pi|sin|cos|tan|ln|log|exp)\b", r"\\\1 "),
    )
]
_LONGEST_EXPRESSION = 5000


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
        from math_verify import verify

        with inert_sympy():
            given = _expression(ANSWER_IS.sub("", text.raw)) if len(text.raw) <= _LONGEST_EXPRESSION else []
            if not given:
                yield Fault("the answer needs to be one mathematical expression, in LaTeX or plain notation")
            elif not verify(_expression(self.gold), given, timeout_seconds=None):
                yield WRONG


def _expression(written: str) -> list[Any]:
    """math-verify's own time limit is off: it would call a slow answer wrong, where the worker's calls it an error."""
    from math_verify import LatexExtractionConfig, parse

    logging.getLogger("math_verify").setLevel(logging.CRITICAL)
    for plain, latex in _TO_LATEX:
        written = plain.sub(latex, written.strip())
    # With the whole answer boxed, math-verify cannot pick one right number out of a hedge.
    return list(parse(f"\\boxed{{{written}}}", [LatexExtractionConfig()], parsing_timeout=None))

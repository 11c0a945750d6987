"""Comparison with a gold answer. No finding here says anything about the gold."""

import logging
import re
import unicodedata
from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property
from typing import Annotated, Any

from msgspec import Meta

from sparring.checks.answers import boxed
from sparring.checks.base import Check, Fault, Filled, Form, kind
from sparring.checks.inert import inert_sympy
from sparring.checks.numbers import plain_number, stated_number
from sparring.checks.text import Text, unwrapped
from sparring.records.extras import require

_WRONG = Fault("that is not the right answer")
_LETTER = re.compile(r"\(?([A-J])[.)]?|\(([a-j])\)")
_CHOSEN = re.compile(
    r"(?i:(?:the )?(?:correct |right |best )?(?:answer|option|choice)(?: is)?:? (?:option )?)?[*$]*"
    r"(?:\(?(?P<alone>[A-Za-z])\)?[*$]*\.?|\(?(?P<label>[A-Z])[).:][*]* (?P<option>.+))"
)
_OTHER_CHOICE = re.compile(r"(?<![\w.])\(?[A-J]\)|\b(?i:or|and|maybe|actually)\W{1,3}[A-J]\b(?! \w)|^[A-J]\W*$")
_TERM = r"(?:[\d.()]|[a-z](?![a-z]))++"
_MATHEMATICAL = re.compile(
    r"\\[a-z{]|^\$.+\$$|[\w)]\^|[√π]|\bsqrt\("  # LaTeX and symbols
    r"|^[a-z] ?=|^[(\[]-?\d[^,]*,.*[)\]]$"  # an equation; a point or an interval
    rf"|^(?=.*[\d ])(?=.*[a-z]){_TERM}(?: ?[-+*/] ?{_TERM})+$"  # 2x + 1, but not a date or x-ray
)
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
_ANSWER_IS = re.compile(r"^(?:the )?(?:final )?answer(?: is:?|:) ", re.IGNORECASE)
_ARTICLE = re.compile(r"^(?:the|an|a) (?=\w\w)")


class Gold(Check, frozen=True):
    answer: Filled  # a seed's `answer` unless the check gives its own

    @cached_property
    def gold(self) -> str:
        return final_answer(self.answer)


@kind
class Number(Gold, frozen=True):
    tolerance: Annotated[float, Meta(ge=0, le=1e300)] = 0
    form = Form.NUMBER

    def __post_init__(self) -> None:
        if plain_number(self.gold) is None:
            raise ValueError("the gold answer is not a number")

    def faults(self, text: Text) -> Iterator[Fault]:
        stated, gold = stated_number(text.raw), plain_number(self.gold)
        if stated is None or gold is None:
            yield Fault("the answer needs to be a single number, in digits")
        elif abs(stated - gold) > Fraction(str(self.tolerance)):
            yield _WRONG


@kind
class Choice(Gold, frozen=True):
    form = Form.NUMBER

    def __post_init__(self) -> None:
        if not re.fullmatch(r"\(?[A-Za-z][.)]?", self.gold):
            raise ValueError("the gold answer is not the letter of an option")

    def faults(self, text: Text) -> Iterator[Fault]:
        chosen = _CHOSEN.fullmatch(unwrapped(re.sub(r"\\(?:text|textbf|mathrm|boxed)\{|\}", "", text.raw)))
        if chosen is None or _OTHER_CHOICE.search(chosen["option"] or ""):
            yield Fault("the answer needs to be the letter of one option")
        elif (chosen["alone"] or chosen["label"]).upper() != self.gold.strip("().").upper():
            yield _WRONG


@kind
class ShortText(Gold, frozen=True):
    aliases: list[Filled] = []  # noqa: RUF012
    match_case: bool = False
    form = Form.SHORT

    def faults(self, text: Text) -> Iterator[Fault]:
        if self._normal(text.raw) not in map(self._normal, [self.gold, *self.aliases]):
            yield _WRONG

    def _normal(self, text: str) -> str:
        text = " ".join(unicodedata.normalize("NFC", unwrapped(text)).replace("’", "'").split())
        text = text if self.match_case else _ARTICLE.sub("", _ANSWER_IS.sub("", text.casefold()))
        return unwrapped(text).removesuffix(".") or text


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
            given = _expression(_ANSWER_IS.sub("", text.raw)) if len(text.raw) <= _LONGEST_EXPRESSION else []
            if not given:
                yield Fault("the answer needs to be one mathematical expression, in LaTeX or plain notation")
            elif not verify(_expression(self.gold), given, timeout_seconds=None):
                yield _WRONG


def _expression(written: str) -> list[Any]:
    """math-verify's own time limit is off: it would call a slow answer wrong, where the worker's calls it an error."""
    from math_verify import LatexExtractionConfig, parse

    logging.getLogger("math_verify").setLevel(logging.CRITICAL)
    for plain, latex in _TO_LATEX:
        written = plain.sub(latex, written.strip())
    # With the whole answer boxed, math-verify cannot pick one right number out of a hedge.
    return list(parse(f"\\boxed{{{written}}}", [LatexExtractionConfig()], parsing_timeout=None))


def final_answer(gold: str) -> str:
    """The gold answer proper, where the text is a whole worked solution."""
    if "####" in gold:
        return gold.rpartition("####")[2].strip()
    return (boxed(gold) or gold).strip()


def inferred_kind(gold: str) -> str:
    final = final_answer(gold)
    if plain_number(final) is not None and not re.match(r"0\d", final):  # 007 is a code
        return "number"
    if _LETTER.fullmatch(final):
        return "choice"
    if "\\boxed" in gold or (len(final) < 1000 and _MATHEMATICAL.search(final)):
        return "maths"
    return "short_text"

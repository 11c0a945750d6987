"""Comparison with a gold answer. No finding here says anything about the gold."""

import re
import unicodedata
from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property
from typing import Annotated

from msgspec import Meta

from sparring.checks.answers import boxed
from sparring.checks.base import Check, Fault, Filled, Form, kind
from sparring.checks.numbers import plain_number, stated_number
from sparring.checks.text import Text, unwrapped

WRONG = Fault("that is not the right answer")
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
ANSWER_IS = re.compile(r"^(?:the )?(?:final )?answer(?: is:?|:) ", re.IGNORECASE)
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
            yield WRONG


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
            yield WRONG


@kind
class ShortText(Gold, frozen=True):
    aliases: list[Filled] = []  # noqa: RUF012
    match_case: bool = False
    form = Form.SHORT

    def faults(self, text: Text) -> Iterator[Fault]:
        if self._normal(text.raw) not in map(self._normal, [self.gold, *self.aliases]):
            yield WRONG

    def _normal(self, text: str) -> str:
        text = " ".join(unicodedata.normalize("NFC", unwrapped(text)).replace("’", "'").split())
        text = text if self.match_case else _ARTICLE.sub("", ANSWER_IS.sub("", text.casefold()))
        return unwrapped(text).removesuffix(".") or text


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

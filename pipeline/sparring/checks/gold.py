"""Comparison with a gold answer. No finding here says anything about the gold."""

import re
import unicodedata
from collections.abc import Iterator
from fractions import Fraction
from typing import Annotated

from msgspec import Meta

from sparring.checks.answers import boxed
from sparring.checks.base import Check, Fault, Filled, Form, kind
from sparring.checks.numbers import DOUBT, plain_number, stated_number, units_in
from sparring.checks.once import once
from sparring.checks.text import Text, unwrapped

WRONG = Fault("that is not the right answer")
_LETTER = re.compile(r"\(?([A-J])[.)]?|\(([a-j])\)")
_CHOSEN = re.compile(
    r"(?i:(?:the )?(?:correct |right |best )?(?:answer|option|choice)(?: is)?:? (?:option )?)?"
    r"(?:[(\[]?(?P<alone>[A-Za-z])[)\]]?\.?|\(?(?P<label>[A-Z])(?:[).:] | [-–—] | (?=\())(?P<option>.+))"
)
_CHOICE_DRESSING = re.compile(r"\\(?:text|textbf|mathrm|boxed)\{|[}*$]")
_OPTION = re.compile(r"(?<!\S)\(?([A-J])[).:] ")
_OTHER_CHOICE = re.compile(
    r"(?<![\w.])\(?[A-Ja-j]\)|(?<![\w.])[A-E][.:] \w|^[A-J]\W*$|\?|\b(?i:or)\b"
    r"|(?:[,;&/]|\b(?i:is|be|it['’]s|and|but|also|option|choice))\W{1,3}(?:[B-H]\b|[AIJ]\b(?! \w))"
)
_TERM = r"(?:[\d.()]|[a-z](?![a-z]))++"
_MATHEMATICAL = re.compile(
    r"\\[a-z{]|^\$.+\$$|[\w)]\^|[√π]|\bsqrt\("  # LaTeX and symbols
    r"|^[a-z] ?=|^[(\[]-?\d[^,]*,.*[)\]]$"  # an equation; a point or an interval
    rf"|^(?=.*[\d ])(?=.*[a-z]){_TERM}(?: ?[-+*/] ?{_TERM})+$"  # 2x + 1, but not a date or x-ray
)
ANSWER_IS = re.compile(r"^(?:the )?(?:final )?answer(?: is:?|:) ", re.IGNORECASE)
_FULL_STOP = re.compile(r"(?:\.|(?<=[a-z]{2})!)\Z")
_ARTICLE = re.compile(r"^(?:the|an|a) (?=\w\w)")


class Gold(Check, frozen=True):
    answer: Filled  # a seed's `answer` unless the check gives its own

    @once
    def gold(self) -> str:
        return final_answer(self.answer)


class InContext(Gold, frozen=True):
    question: str = ""  # the prompt of a seed with an `answer`, unless the check gives its own


@kind
class Number(InContext, frozen=True):
    tolerance: Annotated[float, Meta(ge=0, le=1e300)] = 0
    form = Form.NUMBER

    def __post_init__(self) -> None:
        if plain_number(self.gold) is None:
            raise ValueError("the gold answer is not a number")

    def faults(self, text: Text) -> Iterator[Fault]:
        stated, gold = stated_number(text.raw), plain_number(self.gold)
        if stated is None or gold is None:
            yield Fault("the answer needs to be a single number, in digits")
        elif abs(stated - gold) > Fraction(str(self.tolerance)) or self._in_other_unit(text.raw):
            yield WRONG

    def _in_other_unit(self, answer: str) -> bool:
        given = units_in(answer)
        if wanted := units_in(self.gold):
            return not given <= wanted
        hundredths = given & {"percent", "cents"}
        return bool(hundredths and hundredths - units_in(self.question))


@kind
class Choice(InContext, frozen=True):
    form = Form.NUMBER

    def __post_init__(self) -> None:
        if not re.fullmatch(r"\(?[A-Za-z][.)]?", self.gold):
            raise ValueError("the gold answer is not the letter of an option")

    def faults(self, text: Text) -> Iterator[Fault]:
        chosen = _CHOSEN.fullmatch(unwrapped(_CHOICE_DRESSING.sub("", text.raw)))
        if chosen is None or (chosen["option"] and not self._belongs(chosen["option"], chosen["label"])):
            yield Fault("the answer needs to be the letter of one option")
        elif (chosen["alone"] or chosen["label"]).upper() != self.gold.strip("().").upper():
            yield WRONG

    def _belongs(self, option: str, label: str) -> bool:
        """Whether the words after a letter go with it, and neither name another option nor take it back."""
        _, *parts = _OPTION.split(self.question)
        offered = zip(parts[::2], parts[1::2], strict=True)
        labels = [letter for letter, words in offered if _bare(words.partition("\n")[0]) == _bare(option)]
        return label in labels if labels else not (_OTHER_CHOICE.search(option) or DOUBT.search(option))


def _bare(option: str) -> str:
    return _CHOICE_DRESSING.sub("", option).strip(" \r.,;()").casefold()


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
        return _FULL_STOP.sub("", unwrapped(text)) or text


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

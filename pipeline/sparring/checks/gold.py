"""A seed's gold answer, and the kind of check that suits it. No finding of such a check says anything about it."""

import re

from sparring.checks.answers import boxes
from sparring.checks.base import Check, Fault, Filled
from sparring.checks.numbers import bare_quantity
from sparring.checks.once import once
from sparring.checks.text import without_latex_text

WRONG = Fault("that is not the right answer")
ANSWER_IS = re.compile(r"^(?:the )?(?:final )?answer(?: is:?|:) ", re.IGNORECASE)
_LETTER = re.compile(r"\(?([A-J])[.)]?|\(([a-j])\)")
# Digits that are no amount: a postcode, a date, a score, a time, a version, a decade.
_CODE = re.compile(r"0\d{3,}|\d+(?:[-–:]\d+)+|\d+(?:[/.]\d+){2,}|\d{3}0s")
_NOTATION = re.compile(r"\\[a-z{]|^\$.+\$$|[\w)]\^|[√π∞]|\b(?:sqrt|sin|cos|tan|log|ln|exp)\(")
_FORMULA = re.compile(r"(?:\b(?:and|or|pi)\b|[a-zA-Z](?![a-zA-Z\d])|[\d\s.,;+*/=<>≤≥±−()\[\]{}|_!-])++")
_HAS_VALUE = re.compile(r"^(?![<>≤≥])(?!\d+(?: \d+)+$).*(?:\d|[a-z] ?[+*/=<>] ?[a-z]|[a-z] - [a-z])")
_WORDS = re.compile(r"[^\W\d_]{4,}(?:[ '-][^\W\d_]+)*|(?i:yes|no)")  # a boxed "abc" is a product


class Gold(Check, frozen=True):
    """A check against a gold answer."""

    answer: Filled  # a seed's `answer` unless the check gives its own

    @once
    def gold(self) -> str:
        return final_answer(self.answer)


class InContext(Gold, frozen=True):
    """A gold check that also reads the question."""

    question: str = ""  # the prompt of a seed with an `answer`, unless the check gives its own


def final_answer(gold: str) -> str:
    """The gold answer proper, where the text is a whole worked solution. Several boxes are the parts of one answer."""
    if "####" in gold:
        return gold.rpartition("####")[2].strip()
    return (", ".join(dict.fromkeys(box.inside.strip() for box in boxes(gold))) or gold).strip()


def inferred_kind(gold: str) -> str:
    final = final_answer(gold)
    text = without_latex_text(final)
    if _LETTER.fullmatch(text):
        return "choice"
    if _CODE.fullmatch(text) or len(final) >= 1000:
        return "short_text"
    if "frac" not in final and bare_quantity(final):
        return "number"
    if text != final or _WORDS.fullmatch(text):
        return "short_text"
    if "\\boxed" in gold or _NOTATION.search(final) or (_FORMULA.fullmatch(final) and _HAS_VALUE.match(final)):
        return "maths"
    return "short_text"

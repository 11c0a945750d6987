"""Reading the one number that an answer states."""

import re
from fractions import Fraction

_DIGITS = r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?|\.\d+"
_NUMBER = rf"(?P<sign>[-+]?)[$€£¥₹]?(?P<digits>(?:{_DIGITS})(?:[eE][-+]?\d{{1,3}})?)(?: ?/ ?(?P<under>[1-9]\d*))?"
_PLAIN = re.compile(rf"{_NUMBER}%?")
_STATED = re.compile(rf"(?P<before>[^\d]*?)(?<![\w.]){_NUMBER}(?P<after>[^\d]*)")
_SUM = re.compile(r"(?:[a-z]|[\d\s.,+*/×÷()$x-]+)=")
_LATEX_FRACTION = re.compile(r"\\[dt]?frac\{(\d+)\}\{(\d+)\}")
_DRESSING = re.compile(r"\\(?:text|textbf|mathrm|mathbf|boxed)\b|\\[,!()\[\]]|\\(?=[$% ])|\^\{?\\circ|\*\*|[{}$`]")
# Anything here could change what the number means, or take it back.
_QUALIFIER = re.compile(
    r"[\\^√π∞!<>≤≥≠±+*×²³½¼¾]|n['’]t\b|^(?:[a-z]|bn)\b|\b(?:not|no|never|or|nor|maybe|either|than|least|most|over|under|"
    r"above|below|except|wrong|incorrect|negative|minus|plus|half|halves|thirds?|quarters?|twice|double|squared|cubed|"
    r"root|sqrt|log|pi|factorial|dozens?|hundreds?|thousands?|[mb]illions?|trillions?|"
    r"zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty)\b",
    re.IGNORECASE,
)
_LONGEST = 300


def plain_number(text: str) -> Fraction | None:
    """The value of a text that is a number and nothing else."""
    found = _PLAIN.fullmatch(text.replace("−", "-")) if len(text) <= _LONGEST else None
    return _value(found) if found else None


def stated_number(answer: str) -> Fraction | None:
    """The value of an answer such as "$1,200." or "She has 18 eggs", if it commits to exactly one number."""
    if len(answer) > _LONGEST:
        return None
    text = _DRESSING.sub("", _LATEX_FRACTION.sub(r"\1/\2", answer)).replace("−", "-").replace("–", "-").strip()
    if worked := _SUM.match(text.replace(" =", "=")):
        text = text.replace(" =", "=")[worked.end() :]
    found = _STATED.fullmatch(text)
    if found is None or found["before"].rstrip().endswith("-"):
        return None
    if _QUALIFIER.search(f" {found['before']}") or _QUALIFIER.search(found["after"]):
        return None
    return _value(found)


def _value(found: re.Match[str]) -> Fraction:
    return Fraction(found["sign"] + found["digits"].replace(",", "")) / int(found["under"] or 1)

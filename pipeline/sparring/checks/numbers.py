"""Reading the one number that an answer states."""

import re
from fractions import Fraction

_DIGITS = r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?|\.\d+"
_NUMBER = rf"(?P<sign>[-+]?)[$€£¥₹]?(?P<digits>(?:{_DIGITS})(?:[eE][-+]?\d{{1,3}})?)(?: ?/ ?(?P<under>[1-9]\d*))?"
_PLAIN = re.compile(rf"{_NUMBER}%?")
_STATED = re.compile(rf"(?P<before>[^\d]*?)(?<![\w.]){_NUMBER}(?P<after>[^\d]*)")
_SUM = re.compile(r"(?:[a-z]|(?=[^=]*\d[\s)]*[+*/×÷x-])[\d\s.,+*/×÷()$x-]+)=")
_LATEX_FRACTION = re.compile(r"\\[dt]?frac\{(\d+)\}\{(\d+)\}")
_DRESSING = re.compile(r"\\(?:text|textbf|mathrm|mathbf|boxed)\b|\\[,!()\[\]]|\\(?=[$% ])|\^\{?\\circ|\*\*|[{}$`]")
_AREA = re.compile(r"\b([ckm]?m|ft|in|units?) ?(?:\^[23]|[²³])")
_MINUS_SIGNS = str.maketrans("−–—‒‐‑－﹣", "-" * 8)
# Around the number may stand one sentence in the Latin alphabet. Any other sign could change its value.
_WORDS = r"(?:[a-zA-ZÀ-ÖØ-öø-ÿ \xa0,:'’\"“”()%°€£¥₹]|(?<=[a-z])[-/](?=[a-z]))*+"
_BEFORE = re.compile(rf"{_WORDS}[=≈~]?\s*")
_AFTER = re.compile(rf"(?:[-/](?=[a-z]{{2}}))?{_WORDS}\.?")
_SUFFIX = re.compile(r"[a-z]\b|-?ish\b| ?(?:[KMBTkexi]|MM|bn|mil)\b")
_DOUBT = (
    r"maybe|perhaps|probably|possibly|might|could|guess|think|unsure|not sure|either|wait|actually|wrong|incorrect|"
    r"mistake"
)
DOUBT = re.compile(rf"\b(?:{_DOUBT})\b", re.IGNORECASE)
# Words that could change what the number means, or take it back.
QUALIFIER = re.compile(
    rf"n['’]t\b|\b(?:{_DOUBT}|not|no|never|cannot|isnt|or|nor|neither|but|except|unlike|without|if|unless|otherwise|"
    r"false|impossible|too|than|least|most|at best|up to|nearly|almost|and a|(?<!left )over|under|above|below|between|"
    r"negative|minus|plus|half|halves|thirds?|quarters?|(?:four|fif|six|seven|eigh|nin|ten|hundred|thousand)ths|"
    r"twice|double|square of|squared|cubed|power|root|sqrt|log|ln|sin|cos|tan|pi|factorial|"
    r"dozens?|hundreds?|thousands?|grand|lakhs?|crores?|(?:[mb]|tr)ill?i?on\w*|"
    r"zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|(?:thir|four|fif|six|seven|eigh|nine)teen|"
    r"(?:twen|thir|for|fif|six|seven|eigh|nine)ty)\b",
    re.IGNORECASE,
)
_UNITS = {
    unit: re.compile(written, re.IGNORECASE)
    for unit, written in {
        "percent": r"%|\bper ?cent",
        "cents": r"¢|(?<!per )(?<![a-z])cents?\b|\bpence\b|\bpennies\b",
        "dollars": r"\\\$|^[^$]*\$[^$]*$|\bdollars?\b",  # a pair of dollar signs is LaTeX
        "euros": r"€|\beuros?\b",
        "pounds": r"£",
    }.items()
}
_LONGEST = 300


def plain_number(text: str) -> Fraction | None:
    """The value of a text that is a number and nothing else."""
    found = _PLAIN.fullmatch(text.replace("−", "-")) if len(text) <= _LONGEST else None
    return _value(found) if found else None


def stated_number(answer: str) -> Fraction | None:
    """The value of an answer such as "$1,200." or "She has 18 eggs", if it commits to exactly one number."""
    if len(answer) > _LONGEST:
        return None
    text = _AREA.sub(r"\1", _DRESSING.sub("", _LATEX_FRACTION.sub(r"\1/\2", answer))).translate(_MINUS_SIGNS).strip()
    if worked := _SUM.match(text.replace(" =", "=")):
        text = text.replace(" =", "=")[worked.end() :]
    found = _STATED.fullmatch(text)
    if found is None:
        return None
    before, after = found["before"], found["after"]
    if not (_BEFORE.fullmatch(before) and _AFTER.fullmatch(after)) or _SUFFIX.match(after):
        return None
    return None if QUALIFIER.search(f"{before} {after}") else _value(found)


def units_in(text: str) -> set[str]:
    """Those units in which the same digits are most often another amount."""
    return {unit for unit, written in _UNITS.items() if written.search(text)}


def _value(found: re.Match[str]) -> Fraction:
    return Fraction(found["sign"] + found["digits"].replace(",", "")) / int(found["under"] or 1)

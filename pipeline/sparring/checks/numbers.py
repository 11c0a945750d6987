"""Reading the one number that an answer states."""

import re
import unicodedata
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from sparring.checks.units import Unit, leading_unit

_DIGITS = r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?|\.\d+"
_NUMBER = (
    r"(?P<sign>[-+]?)(?P<currency>[$€£¥₹]?)(?:(?P<whole>\d+) (?=\d+/[1-9]))?"
    rf"(?P<digits>(?:{_DIGITS})(?:[eE][-+]?\d{{1,3}})?)(?: ?/ ?(?P<under>[1-9]\d*))?"
)
_PLAIN = re.compile(rf"{_NUMBER}")
_ANY = re.compile(rf"(?<![\w.^]){_NUMBER}")
_SUM = re.compile(r"(?:[a-z]|(?=[^=]*\d[\s)]*[+*/×÷x-])[\d\s.,+*/×÷()$x-]+)=")
_TO_PLAIN = [
    (re.compile(written), plain)
    for written, plain in (
        (r"(?<!\\)\$(?=\S)((?:\\\$|[^$])+?)(?<=[^\s\\])\$(?!\d)", r"\1"),  # a pair of dollar signs is LaTeX
        (r"\\?\$(?! ?[-.]?\d)", ""),
        (r"\\?\$-", "-$"),
        (r"\\approx", "≈"),
        (r"(?<=\d),\\! ?", ","),
        (r"(?<=\d) ?(?=\\[dt]?frac)", " "),
        (r"\\[dt]?frac ?(?:\{(\d+)\}|(\d)) ?(?:\{(\d+)\}|(\d)(?!\d))", r"\1\2/\3\4"),
        (r"(?<=\d) ?(?:\\times|\\cdot|[×x*]) ?10\^\{?([-+]?\d+)\}?", r"e\1"),
        (r"\^\{?\\circ", "°"),
        (r"(?<=\d)\\,(?=\d{3})", ","),
        (r"(?<=\d)(?=\\(?:text|mbox|mathrm)\{[a-zA-Z]{2})|\\[, ]|(?<=[\d{])~", " "),
        (r"\\(?:text|textbf|mbox|mathrm|mathbf|boxed)\b|\\[!()\[\]]|\\(?=[$%])|\*\*(?!\d)|(?<!\d)\*\*|[{}`]", ""),
        (r"(?<=/[a-z])\^\d|(?<=[a-z])\^-\d", ""),  # as in m/s^2
        (r"(?<=[a-z]{2}) ?\^2(?!\d)|(?<=\bm)\^2(?!\d)", "²"),
        (r"(?<=[a-z]{2}) ?\^3(?!\d)|(?<=\bm)\^3(?!\d)", "³"),
        (r"(?<=\$) | (?= |=)", ""),
    )
]
_VULGAR = re.compile("[¼-¾⅐-⅞]")
_MINUS_SIGNS = str.maketrans("−–—‒‐‑－﹣", "-" * 8)
# Around the number may stand one sentence in the Latin alphabet. Any other sign could change its value.
_WORDS = r"(?:[a-zA-ZÀ-ÖØ-öø-ÿ \xa0,:'’\"“”()%°¢€£¥₹]|(?<=[a-z])(?:[-/](?=[a-z])|[²³]))*+"
_BEFORE = re.compile(rf"{_WORDS}[=≈~]?\s*")
_AFTER = re.compile(rf"(?:[-/](?=[a-z]{{2}}))?{_WORDS}\.?")
_SUFFIX = re.compile(r"[a-z]\b|-?ish\b| ?(?:[KMBTkexi]|MM|bn|mil)\b")
_ASIDE = re.compile(r"(?P<main>.*?\d.*?)(?: \((?P<bracketed>[^()]+)\)|,? (?P<other>or .+?))\.?")
_DOUBT = (
    r"maybe|perhaps|probably|possibly|might|could|guess|think|unsure|not sure|either|wait|actually|wrong|incorrect|"
    r"mistake"
)
DOUBT = re.compile(rf"\b(?:{_DOUBT})\b", re.IGNORECASE)
_SMALL = (
    "zero|one|two|three|four|five|six|seven|eight|nine|ten|"
    "eleven|twelve|thirteen|fourteen|fifteen|sixteen|seventeen|eighteen|nineteen|twenty"
)
NUMBER_WORDS = {word: str(number) for number, word in enumerate(_SMALL.split("|"))}
# Words that could change what the number means, or take it back.
QUALIFIER = re.compile(
    rf"n['’]t\b|\b(?:{_DOUBT}|not|no|never|cannot|isnt|or|nor|neither|but|except|unlike|without|if|unless|otherwise|"
    r"false|impossible|too|than|least|most|at best|up to|nearly|almost|and a|(?<!left )over|under|above|below|between|"
    r"negative|minus|plus|half|halves|thirds?|quarters?|(?:four|fif|six|seven|eigh|nin|ten|hundred|thousand)ths|"
    r"twice|double|square of|squared|cubed|power|root|sqrt|log|ln|sin|cos|tan|pi|factorial|"
    r"dozens?|hundreds?|thousands?|grand|lakhs?|crores?|(?:[mb]|tr)ill?i?on\w*|"
    rf"{_SMALL}|(?:thir|for|fif|six|seven|eigh|nine)ty)\b",
    re.IGNORECASE,
)
_LONGEST = 300


class Quantity(NamedTuple):
    """A number that an answer states, with its unit."""

    value: Fraction
    unit: Unit | None = None
    step: Fraction = Fraction(0)  # of its last digit, if it is a decimal and so may have been rounded

    @property
    def size(self) -> Fraction:
        return self.value * (self.unit.size**self.unit.power if self.unit else 1)


def plain_number(text: str) -> Fraction | None:
    """The value of a text that is a number and nothing else."""
    found = _PLAIN.fullmatch(text.replace("−", "-").removesuffix("%")) if len(text) <= _LONGEST else None
    return _value(found) if found else None


def bare_quantity(text: str) -> Quantity | None:
    """A text that is a number and at most a unit, such as "\\$45" or "20\\text{ cm}^2"."""
    plain = _plain(text) if len(text) <= _LONGEST else ""
    if (found := _ANY.match(plain)) is None:
        return None
    quantity, after = _quantity(found), plain[found.end() :].removesuffix(".")
    is_unit = quantity.unit and re.fullmatch(r" ?[%°¢]| (?:square |cubic )?[a-z]+[²³]?", after)
    is_label = re.search(r"\\(?:text|mbox|mathrm)", text) and stated_quantity(text)
    return quantity if not after or is_unit or is_label else None


def stated_number(answer: str) -> Fraction | None:
    quantity = stated_quantity(answer)
    return quantity.value if quantity else None


def stated_quantity(answer: str, question: str = "") -> Quantity | None:
    """What an answer such as "$1,200." or "She has 18 eggs (9 × 2)" states, if it commits to exactly one number."""
    if len(answer) > _LONGEST or answer.count("{") != answer.count("}"):
        return None
    if found := _PLAIN.fullmatch(answer):
        return _quantity(found)
    text = _plain(answer)
    text = NUMBER_WORDS.get(text.lower().removesuffix("."), text)
    if (parts := _ASIDE.fullmatch(text)) is None:
        return _in_sentence(text, question)
    stated = _in_sentence(parts["main"], question)
    return stated if stated and _only_explains(parts["bracketed"] or parts["other"], stated) else None


def quantities(text: str) -> list[Quantity]:
    """Every number in the last part of a text."""
    return [_quantity(found) for found in _ANY.finditer(_plain(text[-2000:]))]


def _plain(text: str) -> str:
    text = _VULGAR.sub(lambda sign: " " + unicodedata.normalize("NFKC", sign[0]).replace("⁄", "/"), text)
    text = text.translate(_MINUS_SIGNS)
    for written, plain in _TO_PLAIN:
        text = written.sub(plain, text)
    return text.strip()


def _in_sentence(text: str, question: str) -> Quantity | None:
    if worked := _SUM.match(text):
        text = text[worked.end() :]
    if (found := _ANY.search(text)) is None:
        return None
    before, after = text[: found.start()], text[found.end() :]
    if _ANY.search(after):  # as in "15 litres of the 24", where the question gave the 24
        given = {quantity.value for quantity in quantities(question)}
        if _value(found) not in given:
            after = _ANY.sub(lambda other: "" if _is_context(other, given) else other[0], after)
    if not (_BEFORE.fullmatch(before) and _AFTER.fullmatch(after)) or _SUFFIX.match(after):
        return None
    return None if QUALIFIER.search(f"{before} {after}") else _quantity(found)


def _is_context(found: re.Match[str], given: set[Fraction]) -> bool:
    introduced = re.search(r"\b(?:the|for|after|in|all)(?: [a-z]+)? \Z", found.string[: found.start()])
    return bool(introduced) and _value(found) in given


def _only_explains(aside: str, stated: Quantity) -> bool:
    """Whether words after the number leave it standing: they say it again, or give its working."""
    others = quantities(aside)
    rest = aside.removeprefix("or ")
    if QUALIFIER.search(rest) or "?" in rest:
        return False
    if others and abs(sum(other.size for other in others) - stated.size) <= others[-1].step / 2:
        return True
    return rest == aside and not (len(others) == 1 and len(aside.split()) <= 2)  # else it may be a second answer


def _quantity(found: re.Match[str]) -> Quantity:
    digits = found["digits"].replace(",", "")
    step = Fraction(0) if digits.isdigit() else Fraction(10) ** int(Decimal(digits).as_tuple().exponent)
    return Quantity(_value(found), leading_unit(found["currency"] or found.string[found.end() :]), step)


def _value(found: re.Match[str]) -> Fraction:
    value = int(found["whole"] or 0) + Fraction(found["digits"].replace(",", "")) / int(found["under"] or 1)
    return -value if found["sign"] == "-" else value

"""Equations between numbers, such as 12 × 7 = 86, that are false however they are read."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

from sparring.checks.claims.expressions import TOKEN, is_percentage, number, usual_value, values
from sparring.checks.claims.mistakes import Mistake
from sparring.checks.findings import word_set

_CALCULATOR = re.compile(r"<<([^<>\n]{1,300})>>")
# A line that ends with an operator, or comes before one, goes on in the next.
_LINE = re.compile(r"(?:[^\n]++|(?<=[-+×=])\n|\n(?=\s{0,20}[=+×]))++")
_IN_WORDS = re.compile(r" (?:is(?<=\d is)|equals|gives) -?\$?\d")
_OPERATION = re.compile(r"[-+×÷*/^xX][ ($€£¥₹]*+[-.√]?\d|[√²³!]|times|plus|minus| by |choose|% of")
_SYMBOL = re.compile(r"[\d.]+|[^ $]")
_RESULT = re.compile(r" *+\$?(\d[\d,]*+(?:\.\d+)?+)(?! ?[-+×*/÷^])")
_BULLET = re.compile(r"\s*(?:(?:[-*#]+|\d{1,3}[.)]) )?")
# These two match a line's shape, which has one letter for the kind of each token.
_OPERAND = "[mls]*+n[wrp]*+"
_SIDE = re.compile(f"{_OPERAND}(?:(?:[om]|(?<!w)(?=[ls])){_OPERAND})*+|[mls]++")
# In a text that shows one of these, the signs may not mean what they usually do.
_OTHER_ARITHMETIC = re.compile(
    r"\b[bp]?mod(?:ul[oua]\w*)?\b|≡|\\equiv|\bbase[ -]?(?:\d|two|eight)|\d\)?_|\d[₀-₉]|\b(?:binary|octal|xor|"
    r"hexadecimal|bitwise|boolean|carry(?:ing)? (?:the )?\d|(?:units?|last|ones) digits?|overflow\w*|GF|"
    r"finite field)\b|\\mathbb ?\{?[ZF]\}?_|\b[a-z] ?\* ?[a-z] ?= ?\S*[a-z]\b",
    re.IGNORECASE,
)
# Beside a number, these words make it stand for another.
_FUNCTIONS = word_set(
    "half halve third quarter fourth fifth twice double triple time plus minus negative percent square squared cube "
    "cubed root sqrt power factorial average mean reciprocal inverse log ln sin cos tan dozen hundred thousand million "
    "billion trillion lakh crore pi than am pm o'clock by over from off discount"
)
_NUMBERED = word_set("day week month year step word row line case page part item round number question sentence")
_LINKS = word_set("and so then since because that have as thus therefore hence but while get check")
_CHARACTERS = word_set("letter space punctuation comma period mark apostrophe hyphen full character char")
_CONVERSIONS = (7, 12, 16, 24, 60, 100, 1000, 1024, 3600, 1e6, 2**20, 1e9)
_HEDGE = re.compile(
    r"\b(?:about|approx\w*|roughly|around|round(?:ed|ing|s)|nearly|or so|estimat\w+)\b|~", re.IGNORECASE
)
_MAY_BE_ROUNDED = re.compile(r"3\.14|\d*\.\d{3,}")
_LONGEST_SIDE = 300
_LONGEST_UNIT = 4


def false_equations(text: str) -> Iterator[Mistake]:
    usual: bool | None = None
    for mistake in _mistakes(text):
        usual = usual or not _OTHER_ARITHMETIC.search(text)
        if not usual:
            return
        yield mistake


def _mistakes(text: str) -> Iterator[Mistake]:
    if "=" not in text and not _IN_WORDS.search(text):
        return
    # GSM8K's calculator notes stand inside another equation, which they mostly repeat.
    around = _CALCULATOR.sub(lambda note: " " * len(note[0]), text.replace("$<<", " <<")) if "<<" in text else text
    values_found = set()
    for line in _LINE.finditer(around):
        if _IN_WORDS.search(line[0]) or ("=" in line[0] and _OPERATION.search(line[0]) and not _plainly_true(line[0])):
            for mistake in _in_line(around, *line.span()):
                values_found.add(mistake.right)
                yield mistake
    for note in _CALCULATOR.finditer(text):
        if not _plainly_true(note[1]):
            yield from (mistake for mistake in _in_line(text, *note.span(1)) if mistake.right not in values_found)


def _plainly_true(line: str) -> bool:
    """A short cut past most lines: each equals sign has bare arithmetic before it and that value after it."""
    for left, right in pairwise(line.split("=")):
        result = _RESULT.match(right)
        symbols = _SYMBOL.findall(left[len(left.rstrip("0123456789$,. +-×x*/÷")) :].lstrip(",. ").replace(",", ""))
        if result is None or len(symbols) > _LONGEST_SIDE or usual_value(symbols) != float(result[1].replace(",", "")):
            return False
    return True


@dataclass(slots=True)
class _Side:
    """An expression with the words among and after its numbers."""

    tokens: list[re.Match[str]]
    shape: str

    @property
    def symbols(self) -> list[str]:
        return [token[kind] for token, kind in zip(self.tokens, self.shape, strict=True) if kind != "w"]

    @property
    def span(self) -> tuple[int, int]:
        first = self.tokens[0]
        return first.start(self.shape[0]), self.tokens[len(self.shape.rstrip("w")) - 1].end()

    @property
    def is_number(self) -> bool:
        return self.shape.strip("lmrw") == "n"

    def part(self, start: int, end: int | None = None) -> "_Side":
        return _Side(self.tokens[start:end], self.shape[start:end])

    def words(self) -> list[str]:
        return [_singular(token["w"]) for token in self.tokens if token["w"]]

    def units(self) -> list[set[str]]:
        """For each term of a sum, the currency or first word of each of its numbers."""
        terms: list[set[str]] = [set()]
        for token, kind, previous in zip(self.tokens, self.shape, f" {self.shape}", strict=False):
            if kind == "m" or token["o"] in ("+", "plus", "minus"):
                terms.append(set())
            elif kind == "n" and token["n"][0] in "$€£¥₹":
                terms[-1].add("dollar")
            elif kind == "w" and previous != "w":
                terms[-1].add(_singular(token["w"]))
        return terms


def _singular(word: str) -> str:
    word = word.lower().lstrip("/- ").rstrip("^23²³")
    return word if word in _FUNCTIONS or word in _LINKS else word.removesuffix("s")


def _in_line(text: str, start: int, end: int) -> Iterator[Mistake]:
    bullet = _BULLET.match(text, start, end)
    tokens = [token for token in TOKEN.finditer(text, bullet.end() if bullet else start, end) if token.lastgroup != "c"]
    line = _Side(tokens, "".join([token.lastgroup or "" for token in tokens]))
    for first, second in pairwise(_SIDE.finditer(line.shape)):
        equals = first.end()
        if second.start() != equals + 1 or line.shape[equals] != "e" or second.end() - first.start() > _LONGEST_SIDE:
            continue
        left, right = _balanced(line.part(*first.span()), line.part(*second.span()))
        if left.is_number and right.is_number:
            continue
        worked, stated = usual_value(left.symbols), usual_value(right.symbols)
        if worked is None or stated is None or abs(worked - stated) < 1e-12:
            continue
        before = line.part(max(equals - len(left.shape) - 5, 0), equals - len(left.shape))
        after = line.part(equals + 1 + len(right.shape), equals + 4 + len(right.shape))
        if not (_starts_here(before, left) and _ends_here(right, after) and _comparable(left, right)):
            continue
        if tokens[equals]["e"] != "=" and (right.shape not in ("n", "nw") or left.shape.count("n") < 2):
            continue
        if not _has_true_reading(left, right, before):
            mistake = _mistake(text, left, right, worked, stated)
            hedged = _HEDGE.search(text, max(mistake.start - 60, start), min(mistake.end + 60, end))
            if not (hedged and math.isclose(worked, stated, rel_tol=0.1)):
                yield mistake


def _balanced(left: _Side, right: _Side) -> tuple[_Side, _Side]:
    """The sides without the brackets that enclose the whole equation or open a remark after it."""
    while left.shape.startswith("l") and left.shape.count("l") > left.shape.count("r"):
        left = left.part(1)
    while right.shape.count("r") > right.shape.count("l"):
        right = right.part(0, right.shape.rindex("r"))
    while right.shape.count("l") > right.shape.count("r"):
        right = right.part(0, right.shape.rindex("l"))
    return left, right


def _starts_here(before: _Side, left: _Side) -> bool:
    """Whether the left side is whole, and not the end of some algebra, of a phrase or of a label."""
    shape, alone = before.shape.rstrip("l"), left.is_number
    if alone and (left.shape != "n" or is_percentage(left.symbols[0]) or shape.endswith("ne")):
        return False
    if left.shape[0] == "m" and (left.tokens[1][0][0] == " " or (shape[-1:] == "w" and left.tokens[0][0][0] != " ")):
        return False
    if not shape.endswith("w"):
        return shape[-1:] in ("", "b", "e")
    words = before.part(len(shape.rstrip("w"))).words()
    if words[-1] in _LINKS:
        return True
    follows_number = len(words) < 3 and shape.rstrip("w")[-1:] in ("n", "r")
    numbered = words[-1] in _NUMBERED and left.symbols[1:2] in (["+"], ["-"])  # Days 1 + 2 = 30
    return not (alone or follows_number or numbered or _FUNCTIONS.intersection(words[-2:]))


def _ends_here(right: _Side, after: _Side) -> bool:
    """Whether the right side is whole, unlike the 2 of "2x", "2 million" or "2 hours 40 minutes"."""
    words = right.part(len(right.shape.rstrip("w"))).words()
    if not words:
        return after.shape[:1] in ("", "b", "e", "r") or after.shape.startswith(("lw", "ln"))
    if words[0] in _LINKS:
        return True
    scaled = words[0] in _FUNCTIONS and words[0] not in ("time", "from", "by", "over", "square")
    if after.shape[:1] == "n":
        return not scaled and len(words) > 1 and words[-1] not in ("and", "of", "than", "plus", "minus", "time")
    return not scaled and (len(words) >= _LONGEST_UNIT or after.shape[:1] not in ("o", "m", "u", "s"))


def _comparable(left: _Side, right: _Side) -> bool:
    """Whether both sides are amounts of one thing, unlike "2 cars + 3 bikes = 14 wheels"."""
    right = right.part(0, len(right.shape.rstrip("w")) + 2)
    inner = left.words() + right.part(0, len(right.shape.rstrip("w"))).words()
    if "w" * (_LONGEST_UNIT + 1) in left.shape or not _FUNCTIONS.isdisjoint(inner) or not _LINKS.isdisjoint(inner):
        return False
    terms, result = left.units(), set(right.words()).union(*right.units())
    if len(terms) == 1 and len(right.units()) == 1:
        return True
    terms += right.units()[:-1]
    if set().union(*terms) <= _CHARACTERS:
        return True
    return all(term & result for term in terms if term) or (not result and bool(set.intersection(*terms)))


def _has_true_reading(left: _Side, right: _Side, before: _Side) -> bool:
    lefts, rights = [left], [right]
    # In a running chain, 3 + 4 = 7 × 2 = 14, a side starts with the last result, or ends with the next question.
    rights += [right.part(0, end) for end, kind in enumerate(right.shape) if end and kind in "omlp"][:1]
    if before.shape.endswith("w") and left.shape.startswith("nm") and left.shape.count("n") > 2:
        lefts.append(left.part(2))  # Shop 1 - 4 × 3 = 12
    if before.shape.endswith("e"):
        lefts += [left.part(at + 1) for at, kind in enumerate(left.shape[:20]) if kind in "om" and "w" in left.shape]
    if _is_label(left, right):
        return True
    units, result = set().union(*left.units()), set().union(*right.units())
    for side in rights:
        for stated in values(side.symbols):
            for worked in (value for each in lefts for value in values(each.symbols)):
                if _rounds_to(worked, stated, left, side) or _converts(worked, stated, units, result):
                    return True
    return False


def _is_label(left: _Side, right: _Side) -> bool:
    """Whether the left side names something: a share, as in "1/4 = 15 pupils", or a range, as in "1-5 = 20"."""
    symbols = [symbol for symbol in left.symbols if symbol not in "()"]
    if len(symbols) != 3 or not (symbols[0].isdecimal() and symbols[2].isdecimal()):
        return False
    if symbols[1] == "/" and "w" in left.shape and left.shape.index("w") > left.shape.rindex("n"):
        return True
    if int(symbols[0]) >= int(symbols[2]) or not right.shape.startswith("n"):
        return False
    stated = right.symbols[0]
    if symbols[1] == "/":
        return right.is_number and not is_percentage(stated) and (stated[0] == "$" or number(stated) >= 1)
    return symbols[1] == "-" and left.tokens[-1][0][0] != " "


def _rounds_to(worked: float, stated: float, left: _Side, right: _Side) -> bool:
    """Whether one value is the other, rounded up or down to the digits that are shown."""
    gap, symbols = abs(worked - stated), right.symbols
    if gap < 1e-12 or (worked % 1 and math.isclose(worked, stated, rel_tol=1e-9)):
        return True
    shown = symbols[symbols[0] == "-" :]
    is_scientific = right.shape.lstrip("m").startswith("no") and shown[2:4] == ["10", "^"]
    if len(shown) > 1 and not is_scientific:
        decimals = any("." in symbol for symbol in left.symbols + symbols)
        return decimals and math.isclose(worked, stated, rel_tol=0.005)
    if any(map(_MAY_BE_ROUNDED.fullmatch, left.symbols)) and "." in shown[0] and gap < abs(worked) * 0.001:
        return True  # 3.14 × 25 = 78.54
    digits = number(shown[0])
    step = 10.0 ** -len(f"{digits:.12f}".rstrip("0").partition(".")[2]) * (abs(stated) / digits if digits else 1)
    if gap < step * (1 - 1e-6) or (shown[0].endswith(".99") and math.isclose(worked - stated, step)):
        return True  # the second is a calculator's 14.999999999999998, cut short
    zeros = len(whole := f"{digits:.0f}") - len(whole.rstrip("0"))
    return bool(worked % 1) and not digits % 1 and gap <= min(10**zeros / 2, abs(worked) / 50)


def _converts(worked: float, stated: float, units: set[str], result: set[str]) -> bool:
    """Whether the two values could be one amount in two units."""
    if not (units or result) or worked * stated <= 0:
        return False
    ratio = max(worked / stated, stated / worked)
    if result - units and (ratio > 1.5 if units else worked > stated and not worked % stated and ratio != 10):
        return True  # 3 × 5 miles = 24.1 km, and 8 + 8 = 2 pizzas
    return any(math.isclose(ratio, factor, rel_tol=0.005) for factor in _CONVERSIONS)


def _mistake(text: str, left: _Side, right: _Side, worked: float, stated: float) -> Mistake:
    start, end = left.span[0], right.span[1]
    if len(left.symbols) == 1:
        left, right, worked = right, left, stated
    expression, claimed = (" ".join(text[slice(*side.span)].split()) for side in (left, right))
    if is_percentage(claimed) and len(right.symbols) == 1 and "100" not in left.symbols:
        worked, value = worked * 100, f"{_written(worked * 100)}%"
    elif "/" in claimed and worked % 1 and math.isclose(ratio := Fraction(worked).limit_denominator(10**5), worked):
        value = str(ratio)
    else:
        value = _written(worked)
    return Mistake(start, end, f"{expression} is {value}, not {claimed}", expression, worked, is_count=False)


def _written(value: float) -> str:
    return f"{value:,.6f}".rstrip("0").rstrip(".") if abs(value) >= 0.001 else f"{value:.4g}"

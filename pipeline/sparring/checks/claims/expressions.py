"""The tokens of a line of working, and the values that an expression may have."""

import math
import re

# A token's kind is one character, so that a line's shape is a string that a pattern can search.
_KINDS = {
    "n": r"[$€£¥₹]?(?<!\w)(?!0\d)(?:(?:\d{1,3}(?:,\d{3}){1,4}|\d{1,15})(?:\.\d{1,20}(?:\.\.\.|…)?)?|\.\d{1,20})"
    r"(?![,:.]?\d|[.]\\)(?: ?%| percent\b)?(?:(?![^\W²³x])|(?=x[\d$]|[kcm][gml]\b))",
    "e": r"=(?!=|>)|(?:is|equals|gives)(?= [-(]?\$?\d)",
    "o": r"[+×÷*^]|/(?! ?[a-zA-Z]{2})|(?:(?<= )[xX](?= [\d$(.])|(?<=\d)x(?=[\d$]))"
    r"|(?:times|plus|minus|divided by|multiplied by|choose|(?<=% )of)(?= [\d$(])",
    "m": r"-(?![a-zA-Z]{2}|>)",
    "c": r"(?<= )\([a-zA-Z][a-zA-Z' -]{2,40}\)",
    "l": r"\(",
    "r": r"\)",
    "s": r"√",
    "p": r"[²³]|!(?!=)",
    "w": r"(?:[/-] ?|(?<![)!]))(?:[a-zA-Z][a-zA-Z']++(?:\^[23]|[²³])?(?![\w(])|[aI](?= [a-z]{2}))|[°¢]"
    r"|(?<=\d )[mgL][²³]?(?![\w(^])",
    "b": r"""[.,;:](?<! :)(?<!\.\.)(?![^\s"])|[?"—→⇒≈≤≥≠✓✔✅✗✘❌•]|[-=]>|(?<![<>])[<>](?![<>])=?|(?<!\S)\|(?!\S)""",
    "u": r"\\?\w+|[=<>!]=|\S",
}
TOKEN = re.compile(" *+(?:" + "|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _KINDS.items()) + ")")
"""Number, equals, operator, minus, comment, left and right bracket, square root, postfix, word, break, unknown."""

_OPERATORS = {"plus": "+", "minus": "-", "divided by": "/", "÷": "/"} | dict.fromkeys(
    ("×", "x", "X", "times", "multiplied by", "of"), "*"
)
_BINDING = {"+": 1, "-": 1, "choose": 1, "*": 2, "/": 2, "^": 4}
_SIGN = 3
_LARGEST = 1e15  # whole numbers up to here are exact
_DEEPEST = 30


def number(token: str) -> float:
    return float(token.lstrip("$€£¥₹").removesuffix("percent").rstrip("%…. ").replace(",", ""))


def is_percentage(token: str) -> bool:
    return token.endswith(("%", "percent"))


def values(symbols: list[str]) -> list[float]:
    """The expression's value under each way of reading it."""
    parsers = [_Parser(symbols)]
    if "/" in symbols:
        parsers.append(_Parser(symbols, whole_fractions=True))
    if any(map(is_percentage, symbols)):
        parsers += [_Parser(symbols, percent=1), _Parser(symbols, markup=True)]
    return [value for parser in parsers if (value := parser.value()) is not None]


def usual_value(symbols: list[str]) -> float | None:
    return _Parser(symbols).value()


class _Parser:
    """Precedence climbing over floats, so that no input can take long."""

    def __init__(
        self, symbols: list[str], percent: float = 0.01, whole_fractions: bool = False, markup: bool = False
    ) -> None:
        self.rest = ["", *[_OPERATORS.get(symbol, symbol) for symbol in reversed(symbols)]]
        self.percent = percent
        self.whole_fractions = whole_fractions  # 6 ÷ 1/2 is 12, and 2(1/2) is two and a half
        self.markup = markup  # 50 + 10% is 55

    def value(self) -> float | None:
        try:
            value = self.expression(0, 0)
        except (ArithmeticError, ValueError, IndexError):
            return None
        return value if len(self.rest) == 1 else None

    def expression(self, floor: int, depth: int) -> float:
        rest, value = self.rest, self._operand(depth)
        while True:
            sign = "*" if (implied := rest[-1] in ("(", "√")) else rest[-1]
            binding = _BINDING.get(sign, 0)
            if binding <= floor:
                return value
            if not implied:
                rest.pop()
            marked_up = self.markup and binding == 1 and is_percentage(rest[-1])
            other = self.expression(binding - (sign == "^"), depth + 1)
            value = _apply(sign, value, other * value if marked_up else other)

    def _operand(self, depth: int) -> float:
        if depth > _DEEPEST:
            raise ValueError("nested too deeply")
        rest = self.rest
        token = rest.pop()
        if token == "-":
            return -self.expression(_SIGN, depth + 1)
        if token == "√":
            return math.sqrt(self._operand(depth + 1))
        if token == "(":
            value = self.expression(0, depth + 1)
            if rest.pop() != ")":
                raise ValueError("a bracket is open")
        else:
            value = number(token) * (self.percent if is_percentage(token) else 1)
            if self.whole_fractions:
                value = self._with_fraction(value)
        while rest[-1] in ("!", "²", "³"):
            sign = rest.pop()
            value = math.factorial(_whole(value, 17)) if sign == "!" else _apply("^", value, 2 if sign == "²" else 3)
        return value

    def _with_fraction(self, value: float) -> float:
        match self.rest[-5:]:
            case [")", under, "/", over, "("] if under.isdecimal() and over.isdecimal():
                del self.rest[-5:]
                return value + int(over) / int(under)
            case [*_, under, "/"] if under.isdecimal() and value < int(under):
                del self.rest[-2:]
                return value / int(under)
        return value


def _apply(sign: str, left: float, right: float) -> float:
    match sign:
        case "+":
            value = left + right
        case "-":
            value = left - right
        case "*":
            value = left * right
        case "/":
            value = left / right
        case "^":
            value = math.pow(left, right)
        case _:
            value = math.comb(_whole(left, 200), _whole(right, 200))
    if abs(value) > _LARGEST:
        raise OverflowError
    return value


def _whole(value: float, most: int) -> int:
    if value % 1 or value > most:
        raise ValueError("not a small whole number")
    return int(value)

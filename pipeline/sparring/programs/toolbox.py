"""The tools that come with sparring. A model reads their docstrings."""

import ast
import math
from collections.abc import Callable
from typing import Any

import simpleeval

from sparring.checks.text import Text, unwrapped

_LONGEST_EXPRESSION = 1000
_MOST_BITS = 10_000
_ARITHMETIC = (ast.Add, ast.Sub, ast.Mult, ast.Div, ast.FloorDiv, ast.Mod, ast.USub, ast.UAdd)
_FUNCTIONS: dict[str, Any] = {"abs": abs, "min": min, "max": max, "gcd": math.gcd} | {
    name: getattr(math, name) for name in ("sqrt", "floor", "ceil", "exp", "log", "log10", "sin", "cos", "tan")
}


def measure(text: str) -> dict[str, Any]:
    """Count a text's words, characters and sentences exactly, and give each word's position and number of letters."""
    read = Text(unwrapped(text))  # as the checker reads an answer
    numbered = enumerate(zip(read.words, read.spellings, strict=True), 1)
    return {
        "words": len(read.words),
        "characters": read.characters,
        "sentences": len(read.sentences),
        "words_in_each_sentence": [len(sentence.words) for sentence in read.sentences],
        "letters_in_each_word": [f"{place}. {word}: {len(letters)}" for place, (word, letters) in numbered],
    }


def count_letter(text: str, letter: str) -> int:
    """Count how often a letter occurs in a text, in either case."""
    if len(wanted := "".join(Text(letter).spellings)) != 1:
        raise ValueError("give exactly one letter")
    return sum(spelling.count(wanted) for spelling in Text(text).spellings)


def calculate(expression: str) -> float:
    """Work out arithmetic with + - * / // % ** and brackets, pi, e, and functions such as sqrt, round, log, min."""
    if len(expression) > _LONGEST_EXPRESSION:
        raise ValueError(f"an expression may have at most {_LONGEST_EXPRESSION} characters")
    tree = ast.parse(expression.strip().replace("^", "**"), mode="eval").body
    if any(isinstance(part, ast.Constant) and type(part.value) not in (int, float) for part in ast.walk(tree)):
        raise ValueError("only numbers are allowed")
    operators = {operator: simpleeval.DEFAULT_OPERATORS[operator] for operator in _ARITHMETIC} | {ast.Pow: _power}
    calculator = simpleeval.SimpleEval(operators, _FUNCTIONS | {"round": _round}, {"pi": math.pi, "e": math.e})
    calculator.nodes = {
        kind: calculator.nodes[kind] for kind in (ast.Constant, ast.Name, ast.UnaryOp, ast.BinOp, ast.Call)
    }
    result = calculator.eval(expression, previously_parsed=tree)
    if not isinstance(result, int | float) or (isinstance(result, float) and not math.isfinite(result)):
        raise ValueError("the result is not a real number")
    return float(f"{result:.15g}") if isinstance(result, float) else result  # 0.1 + 0.2 is 0.3


def _power(base: float, exponent: float) -> Any:
    if base and exponent * math.log2(abs(base)) > _MOST_BITS:
        raise ValueError("the power is too large")
    return base**exponent


def _round(number: float, digits: int = 0) -> float:
    return round(number, max(digits, -_MOST_BITS))  # Python works out 10 ** -digits


TOOLS: dict[str, Callable[..., Any]] = {tool.__name__: tool for tool in (measure, count_letter, calculate)}

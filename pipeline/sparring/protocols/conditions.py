"""Conditions on ratings, such as `coercion < 3 and friendliness > 6 or trust > 7`. No model or `eval` reads them."""

import ast
import math
from collections.abc import Collection, Mapping
from functools import lru_cache

import simpleeval

# No `not` and no `!=`: without them, a rating that does not apply can only make a condition false.
_ALLOWED = (
    *(ast.BoolOp, ast.And, ast.Or, ast.Compare, ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq),
    *(ast.BinOp, ast.Add, ast.Sub, ast.Mult, ast.Name, ast.Attribute, ast.Load, ast.Constant),
)
_LONGEST = 1000


def validate(condition: str, names: Collection[str]) -> None:
    """Raises ValueError unless it compares numbers and the given names."""
    tree = _parsed(condition)
    parts = list(ast.walk(tree))
    if not isinstance(tree, ast.BoolOp | ast.Compare) or not all(map(_is_allowed, parts)):
        raise ValueError(f"the condition {condition!r} may hold only numbers, names, + - *, < <= > >= ==, and, or")
    inside_a_name = [part.value for part in parts if isinstance(part, ast.Attribute)]
    for part in parts:
        if isinstance(part, ast.Name | ast.Attribute) and part not in inside_a_name and ast.unparse(part) not in names:
            known = ", ".join(names) or "there are none"
            raise ValueError(f"{ast.unparse(part)!r} in {condition!r} is not a rating or a threshold ({known})")


def holds(condition: str, values: Mapping[str, float | None]) -> bool:
    numbers = {name: math.nan if value is None else value for name, value in values.items()}
    evaluator = simpleeval.SimpleEval(names=numbers, functions={})
    evaluator.nodes[ast.Attribute] = lambda dotted: numbers[ast.unparse(dotted)]
    return bool(evaluator.eval(condition, previously_parsed=_parsed(condition)))


def _is_allowed(part: ast.AST) -> bool:
    return isinstance(part, _ALLOWED) and (not isinstance(part, ast.Constant) or type(part.value) in (int, float))


@lru_cache(maxsize=256)
def _parsed(condition: str) -> ast.expr:
    if len(condition) > _LONGEST:
        raise ValueError(f"a condition may have at most {_LONGEST} characters")
    try:
        return ast.parse(condition.strip(), mode="eval").body
    except (SyntaxError, RecursionError) as error:
        raise ValueError(f"the condition {condition!r} cannot be read") from error

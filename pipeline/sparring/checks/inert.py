"""math-verify and reasoning-gym hand text to `eval`. This lets only literals and arithmetic through."""

import ast
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from sparring.checks.findings import word_set

_NODES = (ast.Expression, ast.Constant, ast.List, ast.Tuple, ast.BinOp, ast.UnaryOp, ast.Name, ast.Call)
_PARTS = (ast.operator, ast.unaryop, ast.Load)
_FUNCTIONS = word_set(
    "Symbol Integer Float Rational Abs abs sqrt cbrt exp log ln factorial "
    "sin cos tan cot sec csc asin acos atan acot asec acsc sinh cosh tanh asinh acosh atanh"
)


def arithmetic(source: str) -> str:
    """The source, if it can do nothing but build a value. Raises ValueError or SyntaxError otherwise."""
    for node in ast.walk(ast.parse(source.strip(), mode="eval")):
        calls_other = isinstance(node, ast.Call) and getattr(node.func, "id", None) not in _FUNCTIONS
        if calls_other or not isinstance(node, _NODES + _PARTS):
            raise ValueError("not plain arithmetic")
    return source


def evaluate(source: str) -> Any:
    """Stands in for `eval`."""
    return eval(arithmetic(source), {"__builtins__": {}})


@contextmanager
def inert_sympy() -> Iterator[None]:
    """Every string that sympy evaluates, whether by `sympify` or `parse_expr`, passes through `stringify_expr`."""
    from sympy.parsing import sympy_parser

    original = sympy_parser.stringify_expr
    sympy_parser.stringify_expr = lambda *arguments: arithmetic(original(*arguments))
    try:
        yield
    finally:
        sympy_parser.stringify_expr = original

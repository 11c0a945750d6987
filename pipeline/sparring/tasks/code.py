"""A programming problem's tests, as HumanEval and MBPP give them."""

import re
from collections.abc import Callable
from typing import Any

from sparring.tasks.checks import Check
from sparring.tasks.values import Unusable, shown, structured, text_value

_CHECK_FUNCTION = re.compile(r"^def check\(", re.MULTILINE)
_ASSERTION = re.compile(r"^assert\b", re.MULTILINE)


def python_tests(tests: Any, question: str, cell: Callable[[str], Any]) -> Check:
    """`cell` gives the row's other columns, by their usual names."""
    name = text_value(cell("entry_point"))
    if name and isinstance(tests, str) and _CHECK_FUNCTION.search(tests):
        check = {"kind": "python_tests", "tests": [f"{text_value(tests)}\ncheck({name})"], "entry_point": name}
        return check | {"setup": question} if _defines(question, name) else check
    sources = _sources(tests)
    # A test that only defines a function would pass whatever the answer.
    if not sources or not all(map(_ASSERTION.search, sources)):
        raise Unusable(
            f"tests must be Python `assert` statements, or define `check` beside an `entry_point`, not {shown(tests)}. "
            "Grade others with task.checker, or set the column aside with task.ignore."
        )
    sources += _sources(cell("challenge_test_list")) + _sources(cell("test"))
    fixture = _sources(cell("test_setup_code"))  # it may use what the answer defines, so it is no `setup`
    check = {"kind": "python_tests", "tests": ["\n".join([*fixture, source]) for source in dict.fromkeys(sources)]}
    imports = _sources(cell("test_imports"))
    return check | {"setup": "\n".join(imports)} if imports else check


def posed(question: str, check: Check) -> str:
    """The question, with whatever a model needs in order to write code that the tests can call."""
    if check.get("setup") == question:
        return f"Complete this Python code.\n\n```python\n{question.strip(chr(10))}\n```"
    if "entry_point" in check:
        is_named = re.search(rf"\b{re.escape(check['entry_point'])}\b", question)
        return question if is_named else f"{question}\n\nName the function `{check['entry_point']}`."
    if check["tests"][0] in question:
        return question
    return f"{question}\n\nYour Python code must pass tests such as this one:\n\n```python\n{check['tests'][0]}\n```"


def _defines(question: str, name: str) -> bool:
    """Whether the question is the start of a program, and not prose that quotes one."""
    try:
        compile(question, "prompt", "exec", dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return f"def {name}" in question


def _sources(cell: Any) -> list[str]:
    value = structured(cell)
    items = value if isinstance(value, list) else [value]
    if any(isinstance(item, dict | list) for item in items):
        return []
    return [text.replace("\r\n", "\n").strip() for text in map(text_value, items) if text]

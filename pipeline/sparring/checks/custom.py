"""The user's own checker. It is not a registered kind, so that no seed file can name code to run."""

import inspect
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from sparring.checks.base import Check, Fault, Form
from sparring.checks.text import Text
from sparring.records import SparringError
from sparring.records.digest import digest
from sparring.records.secrets import redacted
from sparring.records.user_code import load_user_code

REJECTED = "the checker rejected it"


class UserFunction(Check, frozen=True):
    """The user's function, as a check."""

    function: str  # FILE.py:FUNCTION or MODULE:FUNCTION
    row: dict[str, Any]
    kind = "custom"
    form = Form.FREE

    @property
    def isolated(self) -> bool:
        return True

    def warm_up(self) -> None:
        load(self.function)

    def faults(self, text: Text) -> Iterator[Fault]:
        returned = load(self.function)[0](text.raw, self.row)
        passed, findings = returned if isinstance(returned, tuple) and len(returned) == 2 else (returned, None)
        findings = [findings] if isinstance(findings, str) else [] if findings is None else findings
        is_bool = type(passed).__name__ in ("bool", "bool_")  # numpy's too
        if not (is_bool and isinstance(findings, list | tuple) and all(isinstance(item, str) for item in findings)):
            shown = redacted(repr(returned))[:80]
            raise TypeError(f"it returned {shown}; it must return a bool, or a bool and findings as text")
        if not passed:
            yield from map(Fault, [redacted(item) for item in findings if item.strip()] or [REJECTED])


def fingerprint(name: str) -> str:
    return load(name)[1]


@cache
def load(name: str) -> tuple[Callable[..., object], str]:
    """The function, and a fingerprint of the file that it comes from."""
    place, _, attribute = name.rpartition(":")
    try:
        function, source = load_user_code(name)
    except SparringError as error:
        raise SparringError(f"task.checker: {error}") from error
    if not callable(function) or inspect.iscoroutinefunction(function):
        raise SparringError(
            f"task.checker: {place} has no plain function {attribute}. Define {attribute}(answer, row)."
        )
    try:
        inspect.signature(function).bind("answer", {})
    except TypeError as error:
        raise SparringError(f"task.checker: {attribute} must take two arguments, (answer, row).") from error
    return function, digest([attribute, source])[:8]

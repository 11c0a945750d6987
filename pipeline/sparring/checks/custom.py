"""The user's own checker and kinds of check. Only the config names their code: a seed file can name only a kind."""

import inspect
from collections.abc import Callable, Iterator
from functools import cache
from numbers import Real
from typing import Any

import msgspec

from sparring.checks.base import KINDS, Check, Fault, Form, build
from sparring.checks.text import Text
from sparring.records import SparringError
from sparring.records.digest import digest
from sparring.records.secrets import redacted
from sparring.records.user_code import load_function, title_of

REJECTED = "the checker rejected it"


class UserCheck(Check, frozen=True):
    """A check that calls the user's code, which only a worker ever loads."""

    function: str  # FILE.py:FUNCTION or MODULE:FUNCTION
    kind = "custom"
    form = Form.FREE

    @property
    def isolated(self) -> bool:
        return True


class UserFunction(UserCheck, frozen=True):
    """`task.checker`, which sees every seed's row."""

    row: dict[str, Any]

    def warm_up(self) -> None:
        _checker(self.function)

    def faults(self, text: Text) -> Iterator[Fault]:
        return _faults_in(_checker(self.function)[0](text.raw, self.row))


class UserKind(UserCheck, frozen=True):
    """One of `task.check_kinds`, with the arguments that a seed gives it."""

    arguments: dict[str, Any]

    @property
    def name(self) -> str:
        return title_of(self.function)

    def warm_up(self) -> None:
        self._keywords()

    def faults(self, text: Text) -> Iterator[Fault]:
        return _faults_in(_kind(self.function)[0](text.raw, **self._keywords()))

    def _keywords(self) -> dict[str, Any]:
        return msgspec.structs.asdict(build(_kind(self.function)[2], self.arguments, f"The {self.name} check"))


def fingerprint(checker: str | None, kinds: tuple[str, ...]) -> str:
    """Of all the user's code that grades."""
    titles = [title_of(name) for name in kinds]
    for title in titles:
        if title in KINDS or titles.count(title) > 1:
            raise SparringError(f"task.check_kinds: there is already a kind {title}. Rename the function.")
    parts = [*([_checker(checker)[1]] if checker else ()), *sorted(_kind(name)[1] for name in kinds)]
    return digest(parts)[:8] if kinds else parts[0]


def _faults_in(returned: object) -> Iterator[Fault]:
    score, findings = returned if isinstance(returned, tuple) and len(returned) == 2 else (returned, None)
    findings = [findings] if isinstance(findings, str) else [] if findings is None else findings
    score = bool(score) if type(score).__name__ in ("bool", "bool_") else score  # numpy's too
    is_text = isinstance(findings, list | tuple) and all(isinstance(item, str) for item in findings)
    if not (is_text and isinstance(score, Real) and 0 <= (credit := float(score)) <= 1):
        shown = redacted(repr(returned))[:80]
        raise TypeError(f"it returned {shown}; it must return a bool or a score from 0 to 1, alone or with findings")
    if credit < 1:
        usual = f"the checker scored it {min(credit, 0.999):.3g}, and it needs 1" if credit else REJECTED
        for finding in [redacted(item) for item in findings if item.strip()] or [usual]:
            yield Fault(finding, credit=credit)


@cache
def _checker(name: str) -> tuple[Callable[..., object], str]:
    """The function, and a fingerprint of the file that it comes from."""
    function, source = load_function(name, "task.checker", "answer", "row")
    return function, digest([title_of(name), source])[:8]


@cache
def _kind(name: str) -> tuple[Callable[..., object], str, type[Check]]:
    """Also its parameters after the answer, as a class, so that a seed's arguments are read as any kind's are."""
    function, source = load_function(name, "task.check_kinds", "answer", more=True)
    fields = [
        (each.name, Any if each.annotation is each.empty else each.annotation)
        + (() if each.default is each.empty else (each.default,))
        for each in list(inspect.signature(function, eval_str=True).parameters.values())[1:]
    ]
    arguments: Any = msgspec.defstruct("Arguments", fields, kw_only=True, forbid_unknown_fields=True)  # type: ignore[arg-type]
    return function, digest([title_of(name), source])[:8], arguments

"""Structured replies: what is asked for, and the one place where they are read, whether JSON or tags."""

import json
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any

_NUMBER = re.compile(r"(\d+(?:\.\d+)?|\.\d+)(?:\s*(?:/|out of)\s*([1-9]\d*))?")
_NOT_APPLICABLE = ("n/a", "na", "none", "null", "not applicable")
_WRAPPING = " \n*`\"'."
_MOST_CHOICES = 2000
_ABSENT = object()


class _Unreadable(Exception):
    pass


@dataclass(frozen=True)
class Text:
    """May be left out."""

    name: str

    def schema(self) -> dict[str, Any]:
        return {"type": "string"}

    def hint(self) -> str:
        return "text"

    def read(self, value: object) -> str:
        return value.strip() if isinstance(value, str) else ""


@dataclass(frozen=True)
class Number:
    """A field that holds a rating."""

    name: str
    top: int  # it runs from 0 to this
    may_not_apply: bool = False

    @property
    def options(self) -> tuple[str, ...]:
        return tuple(f"{self.top * step / 10:g}" if self.top > 1 else f"{step / 10:.1f}" for step in range(11))

    def schema(self) -> dict[str, Any]:
        return {"type": ["number", "null"] if self.may_not_apply else "number"}

    def hint(self) -> str:
        return f"a number from 0 to {self.top}" + (", or null if it does not apply" if self.may_not_apply else "")

    def read(self, value: object) -> float | None:
        if isinstance(value, dict):  # as in {"score": 3, "reason": "..."}
            value = next((value[key] for key in ("score", "rating", "value") if key in value), _ABSENT)
        text = str(value).strip(" \n*`\"'").removesuffix(".").lower()
        if self.may_not_apply and text in _NOT_APPLICABLE:
            return None
        if found := _NUMBER.fullmatch(text):
            number = float(found[1]) * self.top / int(found[2]) if found[2] else float(found[1])
            if number <= self.top:
                return number
        raise _Unreadable


@dataclass(frozen=True)
class Choice:
    """A field that holds one of a few words."""

    name: str
    options: tuple[str, ...]

    def schema(self) -> dict[str, Any]:
        return {"type": "string", "enum": list(self.options)}

    def hint(self) -> str:
        return " or ".join(self.options)

    def read(self, value: object) -> str:
        said = ("yes" if value else "no") if isinstance(value, bool) else str(value).strip(_WRAPPING).casefold()
        for option in self.options:
            if option.casefold() == said:
                return option
        raise _Unreadable


@dataclass(frozen=True)
class Items:
    """A list, which may be empty, of groups of fields."""

    name: str
    fields: "Form"

    def schema(self) -> dict[str, Any]:
        return {"type": "array", "items": schema_of(self.fields)}

    def read(self, value: object) -> list[dict[str, Any]]:
        if not isinstance(value, list):
            raise _Unreadable
        return [_fields(self.fields, item) for item in value]


Form = tuple[Text | Number | Choice | Items, ...]


def schema_of(form: Form) -> dict[str, Any]:
    properties = {field.name: field.schema() for field in form}
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def json_outline(form: Form) -> str:
    hints = (
        f"[{json_outline(field.fields)}, ...]" if isinstance(field, Items) else f"<{field.hint()}>" for field in form
    )
    return "{" + ", ".join(f'"{field.name}": {hint}' for field, hint in zip(form, hints, strict=True)) + "}"


def tag_outline(form: Form) -> str:
    return "\n".join(
        f"<{field.name}><item>{tag_outline(field.fields)}</item>...</{field.name}>"
        if isinstance(field, Items)
        else f"<{field.name}>{field.hint()}</{field.name}>"
        for field in form
    )


def choices_of(form: Form) -> tuple[str, ...]:
    """Every way to fill the form without its texts, for a model too small to keep to it. Empty if too many."""
    fields = [field for field in form if not isinstance(field, Text)]
    ways = [[f"<{f.name}>{option}</{f.name}>" for option in getattr(f, "options", ())] for f in fields]
    return tuple(map("\n".join, product(*ways))) if math.prod(map(len, ways)) <= _MOST_CHOICES else ()


def read_form(form: Form, reply: str) -> dict[str, Any] | None:
    """None unless every field can be read: nothing is ever given a default."""
    for reading in _readings(form, reply):
        try:
            return _fields(form, reading)
        except (_Unreadable, RecursionError):
            continue
    return None


def _readings(form: Form, reply: str) -> Iterator[object]:
    try:
        yield json.loads(reply[reply.find("{") : reply.rfind("}") + 1])
    except (ValueError, RecursionError):
        yield None
    yield _tags(form, reply)
    needed = [field for field in form if not isinstance(field, Text)]
    if len(needed) == 1:
        yield {needed[0].name: reply}


def _tags(form: Form, text: str) -> dict[str, object]:
    found: dict[str, object] = {}
    for field in form:
        before, closed, _ = text.rpartition(f"</{field.name}>")
        _, opened, inside = before.rpartition(f"<{field.name}>")
        if opened and closed:
            items = inside.split("<item>")[1:]
            found[field.name] = [_tags(field.fields, item) for item in items] if isinstance(field, Items) else inside
    return found


def _fields(form: Form, reading: object) -> dict[str, Any]:
    return {field.name: field.read(_only(list(_values(field.name, reading)))) for field in form}


def _only(values: list[object]) -> object:
    if any(value != values[0] for value in values):
        raise _Unreadable
    return values[0] if values else _ABSENT


def _values(name: str, reading: object) -> Iterator[object]:
    """A field is found at any depth. A dotted name, such as `sender.trust`, says under which key."""
    if not isinstance(reading, dict):
        return
    by_name = {key.casefold(): value for key, value in reading.items()}
    if name.casefold() in by_name:
        yield by_name[name.casefold()]
        return
    head, _, rest = name.partition(".")
    for key, value in by_name.items():
        yield from _values(rest if rest and key == head.casefold() else name, value)


SCORE: Form = (Text("critique"), Number("score", 1))

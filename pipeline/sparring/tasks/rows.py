"""From a user's row, whatever it was read from, to a seed."""

import sqlite3
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any, TypeVar

from sparring.records import Image, Seed, SparringError
from sparring.records.digest import digest
from sparring.tasks.attachments import Attachments
from sparring.tasks.columns import Layout
from sparring.tasks.images import images_in, json_without_images
from sparring.tasks.settings import Columns
from sparring.tasks.values import json_value, parse_json, shown, text_value

Row = tuple[str, Any]  # where it stands ("line 3"), and its cells by column name
Check = dict[str, Any]
T = TypeVar("T")


class RowReader:
    def __init__(self, columns: Columns, sense: bool, attachments: Attachments) -> None:
        self._layout = lru_cache(maxsize=256)(partial(Layout, columns=columns))
        self._sense = sense
        self._attachments = attachments
        # A column of images goes unseen only if the user has said which, if any, is to be seen.
        self._carry = json_value if columns.images is None else json_without_images
        # A database with no name is temporary, and moves to disk as it grows.
        self._ids = sqlite3.connect("", check_same_thread=False)
        self._ids.execute("CREATE TABLE ids (id TEXT PRIMARY KEY, place TEXT) WITHOUT ROWID")

    def close(self) -> None:
        self._ids.close()

    def seed(self, place: str, row: Any) -> Seed:
        if not isinstance(row, dict):
            raise SparringError(f'a row must be an object such as {{"prompt": "..."}}, not {shown(row)}.')
        layout = self._layout(tuple(row))
        system, prompt = _cell(row, layout.prompt, _system_and_prompt)
        system = _cell(row, layout.system, text_value) or system
        answer = _cell(row, layout.answer, text_value)
        checks = _cell(row, layout.checks, _checks)
        if layout.instructions:
            checks += _ifeval(_cell(row, layout.instructions, _list), _cell(row, layout.kwargs, _list))
        columns = {name: _cell(row, source, self._carry) for name, source in layout.carried.items()}
        if layout.context_file and (context := _cell(row, layout.context_file, self._context)):
            if columns.get("context"):
                raise SparringError("it has both a `context` and a `context_file`. Keep one.")
            columns["context"] = context
        images = _cell(row, layout.images, self._images) if layout.images else ()
        if given := _cell(row, layout.id, text_value):
            seed_id = self._claim(given.strip(), place)
        else:
            names = (*layout.folded, "context")  # last, if it came from a file and has no column of its own
            others = {name: value for name, value in zip(names, columns.values(), strict=False) if value is not None}
            seed_id = digest([prompt, checks, answer, system, others, *images])
        return Seed(seed_id, prompt, checks, answer, system, self._sense, columns, images)

    def _context(self, cell: Any) -> str | None:
        name = text_value(cell)
        return name and self._attachments.text(name.strip())

    def _images(self, cell: Any) -> tuple[Image, ...]:
        try:
            return images_in(cell, self._attachments)
        except SparringError as error:
            raise SparringError(f"{error} To make it an ordinary column, give task.columns.images=''.") from error

    def _claim(self, seed_id: str, place: str) -> str:
        if not self._ids.execute("INSERT OR IGNORE INTO ids VALUES (?, ?)", (seed_id, place)).rowcount:
            (first,) = self._ids.execute("SELECT place FROM ids WHERE id = ?", (seed_id,)).fetchone()
            raise SparringError(
                f"the id {shown(seed_id)} is also that of {first}. "
                "Give each row its own, or have ids made from the rows' content with task.columns.id=''."
            )
        return seed_id


def _cell(row: dict[str, Any], name: str | None, convert: Callable[[Any], T]) -> T:
    try:
        return convert(None if name is None else row[name])
    except SparringError as error:
        raise SparringError(f"column {shown(name)}: {error}") from error


def _system_and_prompt(value: Any) -> tuple[str | None, str]:
    system = None
    if isinstance(value, list):
        roles = [message.get("role") if isinstance(message, dict) else None for message in value]
        if roles not in (["user"], ["system", "user"]):
            raise SparringError("a list must be one user message, after at most one system message. Or give text.")
        system = text_value(value[0].get("content")) if len(value) == 2 else None
        value = value[-1].get("content")
    prompt = text_value(value)
    if prompt is None:
        raise SparringError("it is empty. Fill it in, or remove the row.")
    return system, prompt


def _list(value: Any) -> list[Any]:
    """A list, given as such or as JSON text; one object stands for a list of one."""
    if type(value) is str:
        value = parse_json(value) if value.strip() else None
    value = json_value(value)
    if value is None:
        return []
    if isinstance(value, list):
        return value
    if isinstance(value, dict):
        return [value]
    raise SparringError(f"it must be a JSON list, not {shown(value)}.")


def _checks(value: Any) -> list[Check]:
    return [_check(item) for item in _list(value)]


def _check(check: Any) -> Check:
    if not isinstance(check, dict):
        raise SparringError(f'each check must be an object such as {{"kind": "word_count"}}, not {shown(check)}.')
    given = _without_nulls(check)
    if isinstance(given.get("checks"), list):
        given["checks"] = [_check(inner) for inner in given["checks"]]
    return given


def _ifeval(instructions: list[Any], kwargs: list[Any]) -> list[Check]:
    if len(kwargs) != len(instructions) or not all(isinstance(each, dict | None) for each in kwargs):
        raise SparringError(
            f"`kwargs` needs one object for each of the {len(instructions)} instructions in `instruction_id_list`; "
            f"it is {shown(kwargs)}."
        )
    return [
        {"kind": "ifeval", "instruction": instruction, "arguments": _without_nulls(arguments or {})}
        for instruction, arguments in zip(instructions, kwargs, strict=True)
    ]


def _without_nulls(arguments: dict[str, Any]) -> dict[str, Any]:
    """Arrow gives every object in a column the keys of all the others, as nulls."""
    return {key: value for key, value in arguments.items() if value is not None}

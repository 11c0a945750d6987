"""From Python's values to the `key=value` overrides that a command takes."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from numbers import Integral, Real
from typing import Any

from sparring.api.config import quoted_text
from sparring.api.results import WithDataset
from sparring.records import SparringError
from sparring.records.from_python import name_of
from sparring.sweeps.run import SweepResult
from sparring.tasks.python_rows import store_rows
from sparring.tasks.row_reader import SURVEYED_ROWS

Setting = str | Mapping[str, Any]
Run = str | os.PathLike[str] | WithDataset | SweepResult

_PLAIN = re.compile(r"(?!(?:true|false|null|inf|nan)\Z)[a-z_][\w./:-]*", re.IGNORECASE | re.ASCII)


def overrides_of(settings: Iterable[object], *, sweeping: bool = False) -> list[str]:
    overrides = []
    for setting in settings:
        if isinstance(setting, str):
            overrides.append(setting)
        elif isinstance(setting, Mapping):
            overrides += _flattened(setting, "", sweeping)
        else:
            raise SparringError(
                f"A setting is a `key=value` text or a dict, not a {type(setting).__name__}. Pass seeds as seeds=."
            )
    return overrides


def with_task(settings: Sequence[Setting], seeds: object, checker: object, *, sweeping: bool = False) -> list[str]:
    """Seeds and a checker become files, which the task then names."""
    overrides = overrides_of(settings, sweeping=sweeping)
    given = {key.lstrip("+"): value for key, _, value in (override.partition("=") for override in overrides)}
    if checker is not None:
        if "task.checker" in given:
            raise SparringError("Give checker= or task.checker, not both.")
        overrides += _flattened({"task.checker": name_of(checker)}, "", sweeping=False)  # type: ignore[arg-type]
    if seeds is None:
        return overrides
    if given.get("task", "file") != "file" or "task.path" in given:
        raise SparringError("Give seeds= or a task of another source, not both.")
    path = seeds if isinstance(seeds, str | os.PathLike) else store_rows(seeds, _rows_needed(given))
    return [*["task=file"] * ("task" not in given), *_flattened({"task.path": path}, "", sweeping=False), *overrides]


def runs_among(arguments: Iterable[Run | Setting]) -> tuple[list[str], list[Setting]]:
    """The folders, and the settings. A text with no `=` is a folder."""
    runs: list[str] = []
    settings: list[Setting] = []
    for each in arguments:
        if isinstance(each, SweepResult):
            runs += map(str, each.folders)
        elif isinstance(each, WithDataset):
            runs.append(str(each.folder))
        elif isinstance(each, os.PathLike) or (isinstance(each, str) and "=" not in each):
            runs.append(os.fspath(each))
        else:
            settings.append(each)
    return runs, settings


def _rows_needed(given: dict[str, str]) -> int | None:
    """So that a stream is not read to its end for its first few rows."""
    if given.keys() & {"task.shuffle", "task.skip_unusable"} or not given.get("task.count", "").isdecimal():
        return None
    return max(int(given["task.count"]), SURVEYED_ROWS)


def _flattened(settings: Mapping[str, Any], prefix: str, sweeping: bool) -> Iterator[str]:
    for name, value in settings.items():
        key = f"{prefix}{name}"
        if isinstance(value, Mapping):
            yield from _flattened(value, f"{key}.", sweeping)
        else:
            values = value if sweeping and isinstance(value, list | tuple | range) else [value]
            yield f"{key}={','.join(_written(each, key) for each in values)}"


def _written(value: Any, key: str) -> str:
    """In Hydra's grammar. A text stays that text, whatever it looks like."""
    if value is None or isinstance(value, bool):
        return "null" if value is None else str(value).lower()
    if isinstance(value, Real):
        return str(int(value) if isinstance(value, Integral) else float(value))
    if isinstance(value, list | tuple | range):
        return f"[{','.join(_written(each, key) for each in value)}]"
    if isinstance(value, Mapping):
        return "{" + ",".join(f"{name}:{_written(each, key)}" for name, each in value.items()) + "}"
    if not (isinstance(value, str | os.PathLike) or callable(value)):
        raise SparringError(f"{key} cannot be a {type(value).__name__}. Give a text, a number, a list or a function.")
    text = name_of(value) if callable(value) else os.fspath(value)
    return text if _PLAIN.fullmatch(text) else quoted_text(text, escaped=key != "task.template")

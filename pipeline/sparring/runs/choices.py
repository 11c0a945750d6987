"""Which prompts and dataset settings a user chose, as against those that were merely the shipped defaults.

Users edit `conf/` in place, so it cannot say what was shipped. `shipped.yaml` does, with a fingerprint of each value.
"""

import shlex
from collections.abc import Collection, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import msgspec

from sparring.records import SparringError
from sparring.records.digest import digest
from sparring.records.files import COMMAND_FILE
from sparring.records.stored_config import read_config

CHOICES_FILE = ".chosen.json"
SHIPPED_FILE = Path(__file__).with_name("shipped.yaml")
TODAY = "today"
GROUPS = ("prompts", "dataset")

Tree = dict[str, Any]


def chosen(config: Mapping[str, Any], command: str = "", shipped: dict[str, str] | None = None) -> set[str]:
    """The dotted keys that differ from what is shipped, or that the command names."""
    given, shipped = fingerprints(config), shipped or _shipped()[TODAY]
    loaded = tuple(f"prompts.{name}." for name in config.get("prompts", ()))  # a protocol loads only its own
    loaded += ("dataset.",) * ("dataset" in config)
    keys = {key for key in given | shipped if given.get(key) != shipped.get(key)}
    keys |= {word.partition("=")[0].lstrip("+~") for word in _words(command)}
    return {key for key in keys if key.startswith(loaded)}


def chosen_in(run: Path) -> set[str]:
    """What was chosen for a stored run."""
    try:
        return msgspec.json.decode((run / CHOICES_FILE).read_bytes(), type=set[str])
    except FileNotFoundError:  # 0.1.0 and 0.2.0 did not store it; the first is listed only where it differs
        typed, config, later = command_of(run), read_config(run, Tree), _shipped()["0.2.0"]
        return chosen(config, typed, later) & chosen(config, typed, later | _shipped()["0.1.0"])
    except msgspec.DecodeError as error:
        raise SparringError(f"{run / CHOICES_FILE} is damaged ({error}). Remove it, and try again.") from error


def command_of(run: Path) -> str:
    command = run / COMMAND_FILE
    return command.read_text(encoding="utf-8", errors="replace") if command.is_file() else ""


def fingerprints(config: Mapping[str, Any]) -> dict[str, str]:
    """An empty value counts as none, so that adding a setting with an empty default changes nothing."""
    found = leaves({group: msgspec.to_builtins(config.get(group, {})) for group in GROUPS})
    return {".".join(path): digest(value)[:8] for path, value in found if value or type(value) in (int, float)}


def leaves(tree: Tree, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Any]]:
    for key, value in tree.items():
        yield from leaves(value, (*path, key)) if isinstance(value, dict) else [((*path, key), value)]


def is_among(path: tuple[str, ...], keys: Collection[str]) -> bool:
    """Whether the keys name this setting, or a group that holds it."""
    return any(".".join(path[:depth]) in keys for depth in range(1, len(path) + 1))


def put(tree: Tree, path: tuple[str, ...], value: Any) -> None:
    for key in path[:-1]:
        tree = tree.setdefault(key, {})
    tree[path[-1]] = value


def _words(command: str) -> list[str]:
    try:
        return shlex.split(command)
    except ValueError:  # edited by hand; the values still tell
        return []


@cache
def _shipped() -> dict[str, dict[str, str]]:
    return msgspec.yaml.decode(SHIPPED_FILE.read_bytes(), type=dict[str, dict[str, str]])

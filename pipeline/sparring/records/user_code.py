"""Loads what the config names as FILE.py:NAME or MODULE:NAME: a checker, a protocol, a tool or a program."""

import importlib
import sys
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from sparring.records.digest import digest
from sparring.records.errors import SparringError


class UserCode(NamedTuple):
    """An object from a user's file, and that file's content."""

    found: Any  # None if the file has no such name
    source: bytes  # of that file


def load_user_code(name: str) -> UserCode:
    place, _, attribute = name.rpartition(":")
    if not place or not attribute.isidentifier():
        raise SparringError(f"{name!r} names no code. Give it as FILE.py:FUNCTION or MODULE:FUNCTION.")
    try:
        if place.endswith(".py"):
            path = Path(place).expanduser().resolve()
            source = path.read_bytes()
            return UserCode(_run_file(path, source).get(attribute), source)
        sys.path.append(str(Path.cwd()))
        module = importlib.import_module(place)
        return UserCode(getattr(module, attribute, None), Path(str(module.__file__)).read_bytes())
    except (Exception, SystemExit) as error:  # the user's module may raise anything
        raise SparringError(f"{place} cannot be loaded: {type(error).__name__}: {error}") from error


@lru_cache(maxsize=64)
def _run_file(path: Path, source: bytes) -> dict[str, Any]:
    """Once for each content, so that the tools of one file share its state. An import could use stale bytecode."""
    sys.path.append(str(path.parent))  # for the modules beside it
    module = type(sys)(f"sparring_user_{digest(str(path))[:8]}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    exec(compile(source, path, "exec"), vars(module))
    return vars(module)

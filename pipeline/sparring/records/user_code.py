"""Loads what the config names as FILE.py:NAME or MODULE:NAME: any part that a user writes."""

import importlib
import inspect
import sys
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from sparring.records.digest import digest
from sparring.records.errors import SparringError
from sparring.records.from_python import is_pickled, unpickled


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
        if is_pickled(name):
            return UserCode(*unpickled(Path(place)))
        module = importlib.import_module(place)
        return UserCode(getattr(module, attribute, None), Path(str(module.__file__)).read_bytes())
    except (Exception, SystemExit) as error:  # the user's module may raise anything
        raise SparringError(f"{place} cannot be loaded: {type(error).__name__}: {error}") from error


def load_function(name: str, setting: str, *parameters: str, more: bool = False) -> UserCode:
    """A plain function of these parameters, and of `more` that are its own."""
    try:
        code = load_user_code(name)
    except SparringError as error:
        raise SparringError(f"{setting}: {error}") from error
    place, _, title = name.rpartition(":")
    wanted = f"{title}({', '.join([*parameters, *['...'] * more])})"
    if not callable(code.found) or inspect.iscoroutinefunction(code.found):
        raise SparringError(f"{setting}: {place} has no plain function {title}. Define {wanted}.")
    try:
        signature = inspect.signature(code.found)
        (signature.bind_partial if more else signature.bind)(*parameters)
    except (TypeError, ValueError) as error:
        raise SparringError(f"{setting}: {title} must take its arguments as {wanted}.") from error
    return code


def call_user_code(name: str, function: Callable[..., Any], *arguments: object) -> Any:
    try:
        return function(*arguments)
    except Exception as error:  # the user's function may raise anything
        raise SparringError(f"{name} raised {type(error).__name__}: {error}") from error


def title_of(name: str) -> str:
    """The function's own name, which is also that of a kind, a filter or a view."""
    return name.rpartition(":")[2]


@lru_cache(maxsize=64)
def _run_file(path: Path, source: bytes) -> dict[str, Any]:
    """Once for each content, so that the tools of one file share its state. An import could use stale bytecode."""
    sys.path.append(str(path.parent))  # for the modules beside it
    module = type(sys)(f"sparring_user_{digest(str(path))[:8]}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    exec(compile(source, path, "exec"), vars(module))
    return vars(module)

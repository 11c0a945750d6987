"""The code that this user has named. A run's folder can come from anyone, so the list is kept outside it."""

import os
from contextlib import suppress
from pathlib import Path

from sparring.records.digest import digest


def note_named(*names: str | None) -> None:
    for marker in map(_marker_file, filter(None, names)):
        with suppress(OSError):  # with no home to write in, an export must name it again
            marker.parent.mkdir(parents=True, exist_ok=True)
            marker.touch()


def was_named(name: str) -> bool:
    return _marker_file(name).exists()


def _marker_file(name: str) -> Path:
    """By where the name leads from here: a module, too, is looked for in the working directory."""
    place, _, function = name.rpartition(":")
    state = Path(os.environ.get("XDG_STATE_HOME") or "~/.local/state").expanduser()
    return state / "sparring" / "checkers" / digest((bytes(Path(place).expanduser().resolve()), function))

"""The files that a row names. They go to providers, so a row may name only those in a folder that the user chose."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from sparring.records import SparringError
from sparring.tasks.values import MAX_CHARACTERS, shown, storable

_ADDRESS = re.compile(r"[a-z][a-z0-9+.-]*://", re.IGNORECASE)
_MOST_BYTES_A_CHARACTER = 4

# The first so many bytes of a file in a remote dataset's own repository; None for any other name.
ReadRemote = Callable[[str, int], bytes | None]


@dataclass(frozen=True)
class Attachments:
    """Reads the images and documents that rows name."""

    home: Path | None  # what paths are relative to; None for a dataset that is not on this machine
    files_in: str | None
    read_remote: ReadRemote | None = None

    def read(self, name: str, most_bytes: int) -> bytes:
        try:
            content = self.read_remote(name, most_bytes + 1) if self.read_remote else None
            if content is None:
                with self._path(name).open("rb") as file:
                    content = file.read(most_bytes + 1)
        except (OSError, RuntimeError, UnicodeError) as error:  # a loop of links is a RuntimeError
            cause = getattr(error, "strerror", None) or error
            raise SparringError(f"{shown(name)} cannot be read ({cause}). Check the path.") from error
        if len(content) > most_bytes:
            raise SparringError(f"{shown(name)} is past the limit of {most_bytes:,} bytes. Make it smaller.")
        return content

    def text(self, name: str) -> str:
        try:
            text = self.read(name, MAX_CHARACTERS * _MOST_BYTES_A_CHARACTER).decode("utf-8-sig")
        except UnicodeDecodeError as error:
            raise SparringError(f"{shown(name)} is not UTF-8 text. Save it as that.") from error
        if not text.strip():
            raise SparringError(f"{shown(name)} is empty. Fill it in, or empty the cell.")
        return storable(text)

    def _path(self, name: str) -> Path:
        if _ADDRESS.match(name):
            raise SparringError(f"{shown(name)} is an address, and none is fetched. Save the file and give its path.")
        allowed = Path(self.files_in).expanduser() if self.files_in else self.home
        if allowed is None:
            raise SparringError(f"{shown(name)} is a path. Name the folder that holds it with task.files_in=FOLDER.")
        allowed, path = allowed.resolve(), ((self.home or allowed) / name).resolve()
        if not path.is_relative_to(allowed):
            raise SparringError(
                f"{shown(name)} leads outside {allowed}. If you trust the seeds, allow more with task.files_in=FOLDER."
            )
        if any(part.startswith(".") for part in path.relative_to(allowed).parts):
            raise SparringError(f"{shown(name)} is hidden, as files of keys are. Give it a name with no leading dot.")
        if not path.is_file():
            raise SparringError(f"there is no file {shown(name)} (looked for {str(path)!r}). Check the path.")
        return path

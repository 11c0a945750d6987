"""The files that a report consists of. Importing this loads neither Arrow nor pandas."""

from pathlib import Path

import msgspec

from sparring.records import SparringError

PAGE_FILE = "report.html"
FIGURES_FILE = "report.parquet"
PROGRESS_FILE = "progress.json"
UNDONE_FILE = ".undone.json"
SIGNATURE = "sparring-report"
_SIGNED_WITHIN = 1 << 14  # bytes of a file's start or end


class Standing(msgspec.Struct, frozen=True):
    """What a run knew at the end of its last session, and its transcripts do not tell."""

    done: bool
    debates_left: int
    spent_usd: float
    errors: dict[str, int]  # of that session, retries included
    unbroken: int | None = None  # where it stopped short: its finished debates before the first unfinished one
    signature: str = SIGNATURE


class UndoneJob(msgspec.Struct, frozen=True):
    """A job of a sweep that did not run, or did not get to its end."""

    name: str
    why: str
    folder: str | None = None  # its name, where it has one


def require_room(folder: Path, names: tuple[str, ...] = (PAGE_FILE, FIGURES_FILE, PROGRESS_FILE)) -> None:
    """Refuse to replace a file of the user's that happens to have one of these names."""
    for path in (folder / name for name in names):
        if path.exists() and not _is_signed(path):
            raise SparringError(f"sparring did not write {path}, and its report would replace it. Move it elsewhere.")


def _is_signed(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        start = file.read(_SIGNED_WITHIN)
        file.seek(max(0, path.stat().st_size - _SIGNED_WITHIN))
        return not start or SIGNATURE.encode() in start + file.read()

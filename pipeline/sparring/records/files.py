"""Files and folders appear whole or not at all, and have one writer at a time."""

import fcntl
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from sparring.records.errors import SparringError

TRANSCRIPTS_FOLDER, DATASET_FOLDER, COMMAND_FILE, LOCK_FILE = "transcripts", "dataset", "command.txt", ".lock"
_OUTLASTS_A_LOOK_S = 0.2  # `is_locked` holds the lock for a moment


class Locked(SparringError):
    """Another process holds the folder."""


@contextmanager
def replacing(path: Path, old_to: Path | None = None) -> Iterator[Path]:
    """Yield a scratch path at which to build a file or folder, which then takes the place of `path`.

    A folder that stands there must be empty, unless `old_to` says where it goes.
    """
    scratch = path.with_name(f".{path.name}.partial")
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir(parents=True)
    draft = scratch / "new"
    try:
        yield draft
        for file in filter(Path.is_file, [draft, *draft.rglob("*")]):
            with file.open("rb") as written:
                os.fsync(written.fileno())
        if old_to and os.path.lexists(path):
            path.rename(old_to)
        draft.replace(path)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Make the folder and hold it. The system frees the lock when the process dies, however it dies."""
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / LOCK_FILE, timeout=_OUTLASTS_A_LOOK_S)
    try:
        lock.acquire()
    except Timeout as error:
        raise Locked(f"Another sparring is at work in {folder}. Wait for it, or give another `out`.") from error
    except (OSError, NotImplementedError) as error:
        raise SparringError(
            f"{lock.lock_file} cannot be locked ({error}). Give an `out` on a writable disk that has file locks."
        ) from error
    try:
        yield
    finally:
        lock.release()


def is_locked(folder: Path) -> bool:
    """Whether a sparring is at work there. It writes nothing."""
    try:
        with (folder / LOCK_FILE).open("rb") as lock:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False

"""A model's `rpm` and `tpm` belong to an account, so the jobs of a sweep take turns at them through a file."""

import fcntl
import os
import struct
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from sparring.records.digest import digest

_TIMES = struct.Struct("dd")  # when the next call, and the next token, are due
_folder: ContextVar[Path | None] = ContextVar("shared_rates", default=None)


@contextmanager
def rates_shared_through(folder: Path) -> Iterator[None]:
    """For whatever command runs inside it."""
    token = _folder.set(folder)
    try:
        yield
    finally:
        _folder.reset(token)


class SharedRate:
    def __init__(self, path: Path) -> None:
        self._path = path

    @classmethod
    def of(cls, account: object) -> "SharedRate | None":
        folder = _folder.get()
        return cls(folder / f"rate-{digest(account)[:16]}") if folder else None

    def claim(self, call_s: float, tokens_s: float, owed_s: float) -> float:
        """Take the next turn and return 0, or return the seconds until it is due. `owed_s` corrects earlier turns."""
        try:
            file = os.open(self._path, os.O_RDWR | os.O_CREAT, 0o600)
        except FileNotFoundError:  # the sweep has ended, and this job is about to
            return 0
        try:
            fcntl.flock(file, fcntl.LOCK_EX)
            next_call, next_token = _TIMES.unpack(os.pread(file, _TIMES.size, 0) or bytes(_TIMES.size))
            now, next_token = time.time(), next_token + owed_s
            wait_s: float = max(0, next_call - now, next_token - now)
            os.pwrite(file, _TIMES.pack(*((next_call, next_token) if wait_s else (now + call_s, now + tokens_s))), 0)
            return wait_s
        finally:
            os.close(file)

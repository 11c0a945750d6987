"""Optimisers print, log and draw bars as they go. All that belongs in a file."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from pathlib import Path
from typing import Any, TextIO


@contextmanager
def output_to(path: Path) -> Iterator[None]:
    """Threads that are already running, the engine's among them, keep the terminal."""
    with (
        path.open("a", encoding="utf-8", errors="replace", buffering=1) as log,
        redirect_stdout(_Diverted(sys.stdout, log)),
        redirect_stderr(_Diverted(sys.stderr, log)),
    ):
        yield


class _Diverted:
    def __init__(self, stream: TextIO, log: TextIO) -> None:
        self._stream, self._log = stream, log
        self._ours = set(threading.enumerate())

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        if threading.current_thread() in self._ours:
            return self._stream.write(text)
        if text.strip() and not text.startswith("\r"):  # a progress bar
            with suppress(ValueError, OSError):  # the log is closed, or its disk is full
                self._log.write(text.rstrip() + "\n")
        return len(text)

"""Processes for checks that can be slow or hang. One that overruns is killed, and the next job starts another."""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing import Pipe
from typing import Any, TypeVar

import psutil

from sparring.records.secrets import protected_variables

ResultT = TypeVar("ResultT")

_MOST_GROWTH_BYTES = 1 << 30
_WEIGH_EVERY_S = 0.05


class Broke(Exception):
    """A job raised, overran or took its process down."""


class Worker:
    """One process that runs checks under a time limit."""

    def __init__(self) -> None:
        self._connection, theirs = Pipe()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-u", "-m", "sparring.checks.worker", str(theirs.fileno())],
                stdin=subprocess.PIPE,
                stdout=2,  # a checker's prints stay out of the command's own output
                pass_fds=[theirs.fileno()],
                env=os.environ
                | protected_variables()
                | {"PYTHONPATH": os.pathsep.join(sys.path), "PYTHONHASHSEED": "0"},
                start_new_session=True,  # Ctrl-C is the parent's to handle
            )
        self._usage = psutil.Process(self._process.pid)
        self._loaded_bytes: int | None = None

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def call(self, limit_s: float, function: Callable[..., ResultT], *arguments: Any, loads: bool = False) -> ResultT:
        """A job that `loads` may take any amount of memory, and the limit on the others starts from there."""
        answered = False
        try:
            if self._loaded_bytes is None and not loads:
                self._loaded_bytes = self._usage.memory_info().rss
            self._connection.send((function, arguments))
            self._await_answer(limit_s, loads)
            result: ResultT
            result, cause = self._connection.recv()
            answered = True
        except (EOFError, OSError, psutil.Error) as error:
            raise Broke("its process ended without an answer") from error
        finally:
            if not answered:  # a late answer must not be taken for the next job's
                self.kill()
        if cause is not None:
            raise Broke(cause)
        return result

    def _await_answer(self, limit_s: float, loads: bool) -> None:
        deadline = time.monotonic() + limit_s
        while not self._connection.poll(min(_WEIGH_EVERY_S, max(0, deadline - time.monotonic()))):
            if time.monotonic() >= deadline:
                raise Broke(f"it took more than {limit_s:g} s")
            if loads:
                self._loaded_bytes = None
            elif self._usage.memory_info().rss > (self._loaded_bytes or 0) + _MOST_GROWTH_BYTES:
                raise Broke(f"it took more than {_MOST_GROWTH_BYTES >> 30} GB of memory, beyond what its file loads")

    def kill(self) -> None:
        if self._process.returncode is None:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()

    def close(self) -> None:
        self.kill()
        self._process.communicate()
        self._connection.close()


class Workers:
    """Lends each calling thread a worker of its own, so that no job waits while its clock runs."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._idle: list[Worker] = []
        self._busy: set[Worker] = set()
        self._closed = False

    @contextmanager
    def lend(self) -> Iterator[Worker]:
        with self._lock:
            if self._closed:
                raise Broke("the grader was closed")
            while self._idle and not self._idle[-1].alive:
                self._idle.pop().close()
            worker = self._idle.pop() if self._idle else Worker()
            self._busy.add(worker)
        try:
            yield worker
        finally:
            with self._lock:
                self._busy.remove(worker)
                if self._closed:
                    worker.close()
                else:
                    self._idle.append(worker)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for worker in self._busy:
                worker.kill()
            while self._idle:
                self._idle.pop().close()

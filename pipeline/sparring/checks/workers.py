"""Processes for checks that can be slow or hang. One that overruns is killed, and the next job starts another."""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing import Pipe
from typing import Any, TypeVar

ResultT = TypeVar("ResultT")


class Broke(Exception):
    """A job raised, overran or took its process down."""


class Worker:
    def __init__(self) -> None:
        self._connection, theirs = Pipe()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-u", "-m", "sparring.checks.worker", str(theirs.fileno())],
                stdin=subprocess.PIPE,
                stdout=2,  # a checker's prints stay out of the command's own output
                pass_fds=[theirs.fileno()],
                env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "PYTHONHASHSEED": "0"},
                start_new_session=True,  # Ctrl-C is the parent's to handle
            )

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def call(self, limit_s: float, function: Callable[..., ResultT], *arguments: Any) -> ResultT:
        answered = False
        try:
            self._connection.send((function, arguments))
            if not self._connection.poll(limit_s):
                raise Broke(f"it took more than {limit_s:g} s")
            result: ResultT
            result, cause = self._connection.recv()
            answered = True
        except (EOFError, OSError) as error:
            raise Broke("its process ended without an answer") from error
        finally:
            if not answered:  # a late answer must not be taken for the next job's
                self.kill()
        if cause is not None:
            raise Broke(cause)
        return result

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

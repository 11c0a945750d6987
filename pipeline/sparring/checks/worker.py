"""A worker process: it runs the functions that `workers.py` sends it, one at a time."""

import os
import signal
import sys
from collections.abc import Callable
from multiprocessing.connection import Connection

from sparring.records import SparringError
from sparring.records.secrets import redacted_error


def serve(connection: Connection) -> None:
    pid = os.getpid()
    while True:
        try:
            function, arguments = connection.recv()
        except (EOFError, OSError):
            return
        try:
            connection.send((_in_this_process(pid, function, arguments), None))
        except (Exception, SystemExit) as error:
            cause = str(error) if isinstance(error, SparringError) else f"{type(error).__name__}: {error}"
            connection.send((None, redacted_error(cause)))


def _in_this_process(pid: int, function: Callable[..., object], arguments: tuple[object, ...]) -> object:
    """A copy that the function forked must not answer too, or each later job would get the answer before its own."""
    try:
        return function(*arguments)
    finally:
        if os.getpid() != pid:
            error = sys.exception()
            os._exit(error.code if isinstance(error, SystemExit) and isinstance(error.code, int) else error is not None)


def die_with_parent(connection: Connection) -> None:
    """Our standard input closes when the parent ends, however it ends.

    A process watches for that, since a thread could not run while a regular expression holds the interpreter.
    """
    if os.fork() == 0:
        connection.close()
        os.read(0, 1)
        os.killpg(0, signal.SIGKILL)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)


if __name__ == "__main__":
    channel = Connection(int(sys.argv[1]))
    os.set_inheritable(channel.fileno(), False)
    die_with_parent(channel)
    serve(channel)

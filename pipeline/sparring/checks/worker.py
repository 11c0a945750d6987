"""A worker process: it runs the functions that `workers.py` sends it, one at a time."""

import os
import signal
import sys
from multiprocessing.connection import Connection

from sparring.records import SparringError


def serve(connection: Connection) -> None:
    while True:
        try:
            function, arguments = connection.recv()
        except (EOFError, OSError):
            return
        try:
            connection.send((function(*arguments), None))
        except (Exception, SystemExit) as error:
            cause = str(error) if isinstance(error, SparringError) else f"{type(error).__name__}: {error}"
            connection.send((None, cause))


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

"""What passes between the engine and a program during one turn."""

import contextvars
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import NamedTuple, Protocol, TypeVar

from sparring.models.interface import Reply, Request
from sparring.records import Step

Result = TypeVar("Result")


class TurnInput(NamedTuple):
    """The turn that a program is to take."""

    request: Request  # as a plain seat would be asked
    seed_system: str | None  # where the seat is bound by it
    task: str
    proposal: str | None  # what the turn concerns
    context: str | None
    wants_marked_answer: bool


class Halt(BaseException):
    """Ends a program or an optimiser. DSPy swallows any Exception, and would go on."""


class ProgramHost(Protocol):
    """The engine, as seen from the program's threads. Each method may raise Halt."""

    def ask(self, request: Request) -> Reply: ...

    def use_tool(self, name: str, arguments: str, thought: str, run: Callable[[], tuple[str, bool]]) -> Step:
        """From the journal, or else from `run`, which gives the result and whether the tool failed."""

    def note(self, step: Step) -> None: ...

    def passes(self, reply: str) -> bool:
        """True also where the checker has no say in this turn."""


class ProgramOutput(NamedTuple):
    """What a program gives back for its turn."""

    reply: str
    tools: str | None  # their schemas, as JSON


def in_thread(work: Callable[[], Result]) -> Future[Result]:
    """For code that may never return. A standard pool's thread would be waited for at exit, even after Ctrl-C."""
    future: Future[Result] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=contextvars.copy_context().run, args=(run,), name="program", daemon=True).start()
    return future

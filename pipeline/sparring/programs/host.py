"""What passes between the engine and a program during one turn."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

from sparring.models.interface import Reply, Request
from sparring.records import Step


class TurnInput(NamedTuple):
    """The turn that a program is to take."""

    request: Request  # as a plain seat would be asked
    seed_system: str | None  # where the seat is bound by it
    task: str
    proposal: str | None  # what the turn concerns
    context: str | None
    wants_marked_answer: bool


class Halt(BaseException):
    """Ends the program. DSPy's modules swallow any Exception, and would go on."""


class ProgramHost(Protocol):
    """The engine, as seen from the program's threads. Each method may raise Halt."""

    def ask(self, request: Request) -> Reply: ...

    def use_tool(self, name: str, arguments: str, thought: str, run: Callable[[], tuple[str, bool]]) -> Step:
        """From the journal, or else from `run`, which gives the result and whether the tool failed."""

    def note(self, step: Step) -> None: ...

    def passes(self, reply: str) -> bool:
        """True also where the checker has no say in this turn."""


class ProgramOutput(NamedTuple):
    reply: str
    tools: str | None  # their schemas, as JSON

"""What a protocol is given: a debate, and seats to await turns from."""

from typing import Protocol

from sparring.records import Outcome, Seed, Stop, Turn


class Seat(Protocol):
    """One model with one history, in which it is the assistant and everyone else is the user.

    `cue` names the prompt that the seat hears. `about` is the proposal that the turn concerns, whose answer and
    findings the prompt may show, and `hearing` is the turn whose text it may quote.
    """

    @property
    def is_small(self) -> bool:
        """Whether its model gets the short prompts."""

    async def propose(self, cue: str, *, about: Turn | None = None, hearing: Turn | None = None) -> Turn:
        """Ask for an answer, and check it."""

    async def respond(self, cue: str, *, about: Turn, hearing: Turn) -> Turn:
        """As `propose`, but the reply may also be a remark that leaves the answer as it stands."""

    async def review(self, cue: str, *, about: Turn, hearing: Turn) -> Turn:
        """Ask for a verdict on a proposal, and grade it."""

    async def score(self, cue: str, *, about: Turn) -> Turn:
        """Ask for a mark."""

    def copy(self) -> "Seat":
        """A seat with the same history so far, which goes its own way."""


class Debate(Protocol):
    """A debate is resumed by running its protocol again, so a protocol draws chance only from here."""

    seed: Seed

    @property
    def is_checked(self) -> bool:
        """Whether the seed has a checker."""

    @property
    def turns_left(self) -> int:
        """Asking for a turn when none is left ends the debate at its turn limit."""

    def seat(self, role: str) -> Seat:
        """A seat with an empty history."""

    def chance(self, probability: float) -> bool: ...


def broken_off(turn: Turn) -> Outcome | None:
    """The outcome of a debate that ends because this reply is not whole."""
    return None if turn.stop is Stop.END else Outcome(turn.stop.value)

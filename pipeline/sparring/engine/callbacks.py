"""Whoever follows one debate as it happens. Its methods are called on the engine's thread, and must not block."""

from typing import Protocol

from sparring.models.interface import Hear
from sparring.records import Turn


class StreamCallbacks(Protocol):
    """`call` names a place in the debate. Seats that act at the same time have calls open together."""

    def call_begins(self, call: str, role: str, model: str) -> None:
        """Also for a reply that comes from the journal, of which nothing is then heard."""

    def listen(self, call: str) -> Hear:
        """Asked at each attempt. A retry starts its text again."""

    def call_ends(self, call: str, turn: Turn | None) -> None:
        """`turn` is None for a program's inner call. A turn gets its verdict, review or score soon after this."""

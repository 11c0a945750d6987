from typing import Any

import msgspec

from sparring.records.turn import Message


class Image(msgspec.Struct, frozen=True):
    """Held whole, so that a run can be exported and resumed without the files that it was read from."""

    media_type: str
    data: bytes


class Seed(msgspec.Struct, frozen=True, omit_defaults=True):
    """One task to debate. Its whole content is its identity: an edited seed is a new seed."""

    id: str
    prompt: str
    checks: list[dict[str, Any]] = []  # each {"kind": ..., arguments}; all must pass
    answer: str | None = None  # the gold answer, never shown to a debater
    system: str | None = None
    sense: bool = False  # whether answers must also pass the sense gate
    columns: dict[str, Any] = {}  # the user's other columns, as JSON values
    images: tuple[Image, ...] = ()  # shown to every seat with its first message
    history: tuple[Message, ...] = ()  # of a conversation: the user's and the assistant's turns before `prompt`

    @property
    def context(self) -> str | None:
        """A document that is not part of the prompt, for a seat to explore."""
        text = self.columns.get("context")
        return text if isinstance(text, str) and text else None

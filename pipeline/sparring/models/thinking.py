"""What a listener is told of a reply in progress: its text, without the reasoning that some models write inline."""

import re

from sparring.models.interface import Hear, encodable
from sparring.records.thinking import CLOSING, OPENING

_CLOSED_THINKING = re.compile(f"{OPENING}.*?{CLOSING}", re.DOTALL)
# A tag that is open or half written, or half of a character.
_UNSETTLED = re.compile(rf"{OPENING}|<(?:t(?:h(?:i(?:n(?:k(?:i(?:ng?)?)?)?)?)?)?)?\Z|[\ud800-\udbff]\Z")


class ThinkingFilter:
    """Passes on the pieces of a streamed reply that are not reasoning."""

    def __init__(self, hear: Hear) -> None:
        self._hear = hear
        self._told = self._held = ""

    def add(self, piece: str) -> None:
        held = self._held + piece
        if "</think" in held:
            held = _CLOSED_THINKING.sub("", held)
        if not self._told:
            held = held.lstrip()
        ready = _UNSETTLED.split(held, maxsplit=1)[0].rstrip()
        self._held = held[len(ready) :]
        self._tell(encodable(ready.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")))

    def finish(self, text: str) -> None:
        """Tell what was held back, or all of a reply that came in one piece."""
        if text.startswith(self._told):
            self._tell(text[len(self._told) :])

    def _tell(self, piece: str) -> None:
        if piece:
            self._told += piece
            self._hear(piece)

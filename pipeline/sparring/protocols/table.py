from sparring.protocols.debate import Seat
from sparring.records import Turn


class Table:
    """A discussion among many seats, each of which hears every turn once."""

    def __init__(self) -> None:
        self.said: list[Turn] = []
        self._heard: dict[str, int] = {}

    def news_for(self, seat: Seat) -> list[Turn]:
        """What the others have said since this seat last listened."""
        start, self._heard[seat.role] = self._heard.get(seat.role, 0), len(self.said)
        return [turn for turn in self.said[start:] if turn.role != seat.role]

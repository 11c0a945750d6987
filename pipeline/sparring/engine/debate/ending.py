from sparring.records import Outcome


class Ended(Exception):
    """Unwinds a protocol when a limit or a provider ends its debate."""

    def __init__(self, outcome: Outcome, detail: str | None = None) -> None:
        self.outcome, self.detail = outcome, detail

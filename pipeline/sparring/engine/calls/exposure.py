"""Bounds what a kill or an outage can cost. A call that is sent and never answered is charged at its worst case."""

from sparring.engine.calls.budget import Budget

# Shares of the cap. The first leaves room under the second for a lone call, and the second under 15% for one more.
AT_RISK, _LOST_AT_MOST = 0.12, 0.14
_LOST_CALLS_ALLOWED_ANYWAY = 4  # under a cap so small that one call is a large part of it


class Exposure:
    """The worst cases of the calls in flight, and of those that were lost and that no answer has yet made up for."""

    def __init__(self, budget: Budget) -> None:
        self.lost_usd = 0.0
        self._budget = budget
        self._in_flight_usd = 0.0
        self._calls = 0

    @property
    def cap_usd(self) -> float:
        return self._budget.cap_usd

    @property
    def limit_usd(self) -> float:
        return AT_RISK * self._budget.cap_usd

    def has_room(self, usd: float) -> bool:
        """One call may always go, or a dear one never could."""
        return not usd or not self._calls or self._in_flight_usd + self.lost_usd + usd <= self.limit_usd

    def is_used_up(self, usd: float) -> bool:
        return self.lost_usd + usd > self.limit_usd

    def can_lose(self, usd: float) -> bool:
        return self.lost_usd + usd <= max(_LOST_AT_MOST * self.cap_usd, _LOST_CALLS_ALLOWED_ANYWAY * usd)

    def add(self, usd: float) -> None:
        self._calls += bool(usd)
        self._in_flight_usd += usd

    def remove(self, usd: float) -> None:
        self._calls -= bool(usd)
        self._in_flight_usd = self._in_flight_usd - usd if self._calls else 0.0

"""A provider's rate limits, as its response headers state them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from sparring.models.providers import RateUnit

_MARGIN = 0.05  # of a limit, left for the errors in our estimates

Demand = Mapping[RateUnit, float]


class Mark(NamedTuple):
    """When a call went out, and all that had been asked for by then."""

    at: float
    taken: Demand


@dataclass
class _Bucket:
    limit: float  # a minute, refilled evenly
    level: float
    at: float

    def level_at(self, now: float) -> float:
        return min(self.limit, self.level + (now - self.at) * self.limit / 60)


class Allowances:
    """Mirrors the provider's buckets. Each reply corrects them, for our estimates and for the account's other users."""

    def __init__(self) -> None:
        self.ready_at = 0.0
        self._buckets: dict[RateUnit, _Bucket] = {}
        self._taken: dict[RateUnit, float] = {}
        self._demand: Demand = {}  # of the latest call, as a guess at the next
        self._started_at = self._told_of = 0.0

    def __bool__(self) -> bool:
        return bool(self._buckets)

    def take(self, now: float, demand: Demand) -> None:
        self._started_at, self._demand = now, demand
        self._taken = {unit: self._taken.get(unit, 0) + amount for unit, amount in demand.items()}
        for unit, bucket in self._buckets.items():
            bucket.level, bucket.at = bucket.level_at(now) - demand.get(unit, 0), now
        self._schedule()

    def mark(self, now: float) -> Mark:
        return Mark(now, self._taken)

    def learn(self, stated: Mapping[RateUnit, tuple[float, float]], sent: Mark, now: float) -> None:
        """`stated` is each limit and what was left of it when that call arrived, so later calls are not in it."""
        if not stated or sent.at < self._told_of:
            return
        self._told_of = sent.at
        for unit, (limit, left) in stated.items():
            since = self._taken.get(unit, 0) - sent.taken.get(unit, 0)
            self._buckets[unit] = _Bucket(limit, min(limit, left + (now - sent.at) * limit / 60 - since), now)
        self._schedule()

    def _schedule(self) -> None:
        self.ready_at = 0.0
        for unit, bucket in self._buckets.items():
            wanted = min(bucket.limit, self._demand.get(unit, 0) + _MARGIN * bucket.limit)
            self.ready_at = max(self.ready_at, bucket.at + (wanted - bucket.level) * 60 / bucket.limit)
        if requests := self._buckets.get("requests"):  # this one is enforced over much less than a minute
            self.ready_at = max(self.ready_at, self._started_at + 60 / requests.limit)

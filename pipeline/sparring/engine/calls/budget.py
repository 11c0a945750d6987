"""The hard cap. A call goes out only when its worst case fits beside everything spent and in flight."""

import asyncio
import heapq
import itertools
import math

from sparring.engine.stop import Stopped, StopSignal
from sparring.engine.store.journal import Journal


class Unaffordable(Stopped):
    """The call's worst case does not fit, and no call in flight can change that."""


class Oversized(Unaffordable):
    """The call's prompt is so large that it does not fit where others still may."""

    def __init__(self, worst_usd: float) -> None:
        self.worst_usd = worst_usd


class Budget:
    def __init__(self, cap_usd: float | None, journal: Journal, stop_signal: StopSignal) -> None:
        self.cap_usd = math.inf if cap_usd is None else cap_usd
        self.is_a_share = False
        self.wanted_usd = 0.0  # the most that it has turned down
        self.reservations = 0
        self._journal = journal
        self._stop_signal = stop_signal
        self._reserved_usd = 0.0
        self._queue: list[tuple[int, int, float, asyncio.Future[None]]] = []
        self._arrivals = itertools.count()

    def keep_to(self, share_usd: float | None) -> None:
        """Lower the cap to a share of some larger budget."""
        if share_usd is not None and share_usd < self.cap_usd:
            self.cap_usd, self.is_a_share = share_usd, True

    @property
    def unspent_usd(self) -> float:
        return self.cap_usd - self._journal.spent_usd

    @property
    def free_usd(self) -> float:
        return self.unspent_usd - self._journal.batched_usd - self._reserved_usd

    @property
    def is_tight(self) -> bool:
        """Whether any call is waiting for money."""
        return bool(self._queue)

    async def reserve(self, usd: float, position: int) -> None:
        """When money is short, the debate that started first goes first, so that started debates finish."""
        if not usd or (not self._queue and usd <= self.free_usd):
            self._hold(usd)
            return
        granted: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        heapq.heappush(self._queue, (position, next(self._arrivals), usd, granted))
        self._serve()
        await self._stop_signal.wait(granted)

    def release(self, usd: float) -> None:
        """Call it once the journal holds what the call really cost."""
        self.reservations -= 1
        self._reserved_usd = self._reserved_usd - usd if self.reservations else 0.0
        if self._queue:
            # Not at once: the debate that was just answered may be about to ask for its next turn.
            asyncio.get_running_loop().call_later(0.02, self._serve)

    def _hold(self, usd: float) -> None:
        self.reservations += 1
        self._reserved_usd += usd

    def _serve(self) -> None:
        while self._queue:
            _, _, usd, granted = self._queue[0]
            if granted.done():
                pass
            elif usd <= self.free_usd:
                self._hold(usd)
                granted.set_result(None)
            elif self.reservations:
                return
            else:
                self.wanted_usd = max(self.wanted_usd, usd)
                granted.set_exception(Unaffordable())
            heapq.heappop(self._queue)

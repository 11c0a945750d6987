"""Bounds what a run spends, and what a kill or an outage can cost. A lost call is charged at its worst case."""

import asyncio
import heapq
import itertools
import math
from collections import deque
from collections.abc import Iterable

from sparring.engine.stop import Stopped, StopSignal
from sparring.engine.store.journal import Journal
from sparring.models.interface import Reply
from sparring.records import Stop

# Shares of the cap. The first leaves room under the second for a lone call, and the second under 15% for one more.
AT_RISK, _LOST_AT_MOST = 0.12, 0.14
_LOST_CALLS_ALLOWED_ANYWAY = 4  # under a cap so small that one call is a large part of it
REPLIES_KEPT = 200
_REPLIES_TO_KNOW = 10
_QUANTILE, _HEADROOM = 0.98, 1.5
_STEP, _FEWEST_TOKENS = 64, 256
_CHARACTERS_A_TOKEN = 2  # fewer than is usual, for a server that gives no count


class Unaffordable(Stopped):
    """The call's worst case does not fit, and no call in flight can change that."""


class Oversized(Unaffordable):
    """The call's prompt is so large that it does not fit where others still may."""

    def __init__(self, worst_usd: float) -> None:
        self.worst_usd = worst_usd


class Budget:
    """The hard cap: a call goes out only when its worst case fits beside everything spent and in flight."""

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


class Exposure:
    """The worst cases of the calls in flight, and of those that were lost and that no answer has yet made up for."""

    def __init__(self, budget: Budget) -> None:
        self.lost_usd = 0.0
        self.budget = budget
        self._in_flight_usd = 0.0
        self._calls = 0

    @property
    def limit_usd(self) -> float:
        return AT_RISK * self.budget.cap_usd

    def has_room(self, usd: float) -> bool:
        """One call may always go, or a costly one never could."""
        return not usd or not self._calls or self._in_flight_usd + self.lost_usd + usd <= self.limit_usd

    def is_used_up(self, usd: float) -> bool:
        return self.lost_usd + usd > self.limit_usd

    def can_lose(self, usd: float) -> bool:
        return self.lost_usd + usd <= max(_LOST_AT_MOST * self.budget.cap_usd, _LOST_CALLS_ALLOWED_ANYWAY * usd)

    def add(self, usd: float) -> None:
        self._calls += bool(usd)
        self._in_flight_usd += usd

    def remove(self, usd: float) -> None:
        self._calls -= bool(usd)
        self._in_flight_usd = self._in_flight_usd - usd if self._calls else 0.0


class ReplyLengths:
    """How long a model's replies run, from which follows a `max_tokens` that lowers a call's worst case."""

    def __init__(self, earlier: Iterable[Reply], *, thinks: bool = False) -> None:
        self.enough: int | None = None  # None until there are replies to judge by
        self.longest = 0
        self._thinks = thinks
        self._recent: deque[int] = deque(maxlen=REPLIES_KEPT)
        self._count = 0
        for reply in earlier:
            self.add(reply)

    @property
    def mean(self) -> int:
        return sum(self._recent) // max(1, len(self._recent))

    def add(self, reply: Reply, max_tokens: int = 0) -> None:
        usage = reply.usage
        # Neither shows how much room an answer needs: thinking may be hidden.
        if reply.stop is Stop.REFUSAL or (usage is None and self._thinks):
            return
        tokens = usage.output_tokens if usage else (len(reply.text) + len(reply.thinking)) // _CHARACTERS_A_TOKEN
        tokens = max(tokens, max_tokens) if reply.stop is Stop.CUT_OFF else tokens
        self._recent.append(tokens)
        self._count += 1
        self.longest = max(self.longest, tokens)
        is_long = self.enough is not None and tokens * _HEADROOM > self.enough
        if is_long or self._count % _REPLIES_TO_KNOW == 0:
            long = sorted(self._recent)[int(_QUANTILE * len(self._recent))]
            self.enough = max(_FEWEST_TOKENS, math.ceil(long * _HEADROOM / _STEP) * _STEP)

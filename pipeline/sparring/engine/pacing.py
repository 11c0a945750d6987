"""When each call may go out: one queue over all models, in which a model that must wait holds nobody up."""

import asyncio
import itertools
import time
from collections import deque

from sparring.engine.latch import Latch
from sparring.models.interface import Cause, ModelError

# A refusal narrows the window by one and ten answers widen it by one. So it settles at a real limit, and stray
# refusals, up to about a tenth of all calls, do not shrink it.
_WIDENING = 0.1
_SIGNS_OF_TOO_MANY = (Cause.RATE_LIMIT, Cause.OVERLOADED, Cause.TIMEOUT)  # a user's own server just queues
_FAILURES_IN_AN_OUTAGE = 5
_PAUSE_STEP_S, _LONGEST_PAUSE_S = 0.02, 2.0


class Pace:
    """One model's limits, as given and as learnt."""

    def __init__(self, rpm: float | None, tpm: float | None, concurrency: int, *, proven: bool) -> None:
        self.proven = proven  # until it has answered once, it gets one call at a time
        self.in_flight = 0
        self.queue: deque[tuple[int, int, asyncio.Future[None]]] = deque()
        self.failures_in_a_row = 0
        self.failing_since = 0.0
        self._seconds_a_call = 60 / rpm if rpm else 0.0
        self._seconds_a_token = 60 / tpm if tpm else 0.0
        self._widest = concurrency
        self._window = float(concurrency)
        self._failures_at_narrowest = 0
        self._next_call_at = self._next_token_at = 0.0

    @property
    def has_room(self) -> bool:
        return self.in_flight < (int(self._window) if self.proven else 1)

    @property
    def ready_at(self) -> float:
        return max(self._next_call_at, self._next_token_at)

    @property
    def is_holding_back(self) -> bool:
        return (not self.has_room and self._window < self._widest) or self.ready_at > time.monotonic()

    def start(self, now: float, tokens: int) -> None:
        """Calls are spread evenly, since providers enforce a minute's limit over much less than a minute."""
        self.in_flight += 1
        self._next_call_at = now + self._seconds_a_call
        self._next_token_at = now + tokens * self._seconds_a_token

    def answered(self, unexpected_tokens: int) -> None:
        self.proven = True
        self.failures_in_a_row = self._failures_at_narrowest = 0
        self._window = min(self._widest, self._window + _WIDENING)
        self._next_token_at += unexpected_tokens * self._seconds_a_token

    def failed(self, error: ModelError, longest_wait_s: float) -> None:
        now = time.monotonic()
        if not self.failures_in_a_row:
            self.failing_since = now
        self.failures_in_a_row += 1
        if error.cause in _SIGNS_OF_TOO_MANY or self.failures_in_a_row > _FAILURES_IN_AN_OUTAGE:
            self._failures_at_narrowest += self._window < 2
            self._window = max(1, self._window - 1)
        pause = max(error.retry_after, min(self._failures_at_narrowest * _PAUSE_STEP_S, _LONGEST_PAUSE_S))
        self._next_call_at = max(self._next_call_at, now + min(pause, longest_wait_s))


class Gate:
    def __init__(self, concurrency: int, latch: Latch) -> None:
        self._free = concurrency
        self._latch = latch
        self._paces: dict[Pace, None] = {}
        self._arrivals = itertools.count()
        self._timer: asyncio.TimerHandle | None = None

    async def enter(self, pace: Pace, tokens: int) -> None:
        self._paces[pace] = None
        admitted: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        pace.queue.append((next(self._arrivals), tokens, admitted))
        self._admit()
        await self._latch.wait(admitted)

    def leave(self, pace: Pace) -> None:
        pace.in_flight -= 1
        self._free += 1
        self._admit()

    def _admit(self) -> None:
        while self._free:
            now = time.monotonic()
            waiting = [pace for pace in self._paces if pace.queue and pace.has_room]
            ready = [pace for pace in waiting if pace.ready_at <= now]
            if not ready:
                if waiting:
                    self._wake_in(min(pace.ready_at for pace in waiting) - now)
                return
            pace = min(ready, key=lambda pace: pace.queue[0][0])
            _, tokens, admitted = pace.queue.popleft()
            if not admitted.done():
                pace.start(now, tokens)
                self._free -= 1
                admitted.set_result(None)

    def _wake_in(self, seconds: float) -> None:
        if self._timer is not None:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(max(seconds, 0.001), self._admit)

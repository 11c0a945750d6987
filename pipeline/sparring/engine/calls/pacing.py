"""When each call may go out: one queue over all models, in which a model that must wait holds nobody up."""

import asyncio
import fcntl
import itertools
import logging
import os
import struct
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import NamedTuple

from sparring.engine.calls.allowances import Allowances, Demand
from sparring.engine.calls.budget import Exposure
from sparring.engine.stop import StopSignal
from sparring.models.interface import Cause, ModelError
from sparring.models.settings import ModelSettings
from sparring.records.digest import digest

log = logging.getLogger(__name__)

# A refusal narrows the window by one and ten answers widen it by one. So it settles at a real limit, and stray
# refusals, up to about a tenth of all calls, do not shrink it.
_WIDENING = 0.1
_SIGNS_OF_TOO_MANY = (Cause.RATE_LIMIT, Cause.OVERLOADED, Cause.TIMEOUT)  # a user's own server just queues
_FAILURES_IN_AN_OUTAGE = 5
_PAUSE_STEP_S, _LONGEST_PAUSE_S = 0.02, 2.0
_PATIENCE_S, _SHORT_PATIENCE_S = 7200, 120
_WAIT_WORTH_TELLING_S = 2
_TIMES = struct.Struct("dd")  # when the next call, and the next token, are due
_rates_folder: ContextVar[Path | None] = ContextVar("shared_rates", default=None)


@contextmanager
def rates_shared_through(folder: Path) -> Iterator[None]:
    """For whatever command runs inside it."""
    token = _rates_folder.set(folder)
    try:
        yield
    finally:
        _rates_folder.reset(token)


class SharedRate:
    """An account's `rpm` and `tpm`, at which the jobs of a sweep take turns through a file."""

    def __init__(self, folder: Path, settings: ModelSettings) -> None:
        self._path = folder / f"rate-{digest((settings.id, settings.base_url, settings.key_env))[:16]}"

    def claim(self, call_s: float, tokens_s: float, owed_s: float) -> float:
        """Take the next turn and return 0, or return the seconds until it is due. `owed_s` corrects earlier turns."""
        try:
            file = os.open(self._path, os.O_RDWR | os.O_CREAT, 0o600)
        except FileNotFoundError:  # the sweep has ended, and this job is about to
            return 0
        try:
            fcntl.flock(file, fcntl.LOCK_EX)
            next_call, next_token = _TIMES.unpack(os.pread(file, _TIMES.size, 0) or bytes(_TIMES.size))
            now, next_token = time.time(), next_token + owed_s
            wait_s: float = max(0, next_call - now, next_token - now)
            os.pwrite(file, _TIMES.pack(*((next_call, next_token) if wait_s else (now + call_s, now + tokens_s))), 0)
            return wait_s
        finally:
            os.close(file)


class Recalled(Exception):
    """The call was taken out of the queue unsent."""


class _Waiting(NamedTuple):
    arrival: int
    demand: Demand
    worst_usd: float
    admitted: asyncio.Future[None]


class Pace:
    """One model's limits, as given and as learnt."""

    def __init__(self, settings: ModelSettings, concurrency: int, waits: dict[str, str], *, proven: bool) -> None:
        """`waits` is where it says, by model, what the run is waiting out."""
        self.proven = proven  # until it has answered once, it gets one call at a time
        self.has_ever_answered = False  # in any session
        self.is_watched = False  # somebody is waiting to read the reply
        self.in_flight = 0
        self.allowances = Allowances()
        self.queue: deque[_Waiting] = deque()
        self.failures_in_a_row = 0
        self.failing_since = 0.0
        self._settings, self._waits = settings, waits
        self._seconds_a_call = 60 / settings.rpm if settings.rpm else 0.0
        self._seconds_a_token = 60 / settings.tpm if settings.tpm else 0.0
        folder = _rates_folder.get()
        self._shared = SharedRate(folder, settings) if folder and (settings.rpm or settings.tpm) else None
        self._widest = concurrency
        self._window = self._window_before_failures = float(concurrency)
        self._window_to_regain = 0.0
        self._failures_at_narrowest = 0
        self._next_call_at = self._next_token_at = self._owed_s = 0.0

    @property
    def patience_s(self) -> float:
        """A model that has never answered is more likely set up wrongly than down."""
        worth_waiting_for = self.has_ever_answered and not self.is_watched
        return self._settings.patience_s or (_PATIENCE_S if worth_waiting_for else _SHORT_PATIENCE_S)

    @property
    def has_room(self) -> bool:
        return self.in_flight < (int(self._window) if self.proven else 1)

    @property
    def ready_at(self) -> float:
        return max(self._next_call_at, self._next_token_at, self.allowances.ready_at)

    @property
    def is_holding_back(self) -> bool:
        return (not self.has_room and self._window < self._widest) or self.ready_at > time.monotonic()

    def start(self, now: float, demand: Demand) -> bool:
        """Calls are spread evenly, since providers enforce a minute's limit over much less than a minute.

        False when another job of the sweep has taken this turn.
        """
        tokens = demand.get("tokens", 0)
        if self._shared:
            wait_s = self._shared.claim(self._seconds_a_call, tokens * self._seconds_a_token, self._owed_s)
            self._owed_s = 0.0
            if wait_s:
                self._next_call_at = now + wait_s
                return False
        self.in_flight += 1
        if demand:
            self.allowances.take(now, demand)
        self._next_call_at = now + self._seconds_a_call
        self._next_token_at = now + tokens * self._seconds_a_token
        return True

    def answered(self, unexpected_tokens: float, *, proves: bool = True) -> None:
        if self.failures_in_a_row:
            self._end_failures()
        self.proven |= proves
        self._window = min(self._widest, self._window + (1 if self._window < self._window_to_regain else _WIDENING))
        self._next_token_at += unexpected_tokens * self._seconds_a_token
        self._owed_s += unexpected_tokens * self._seconds_a_token

    def failed(self, error: ModelError) -> None:
        now = time.monotonic()
        if not self.failures_in_a_row:
            self.failing_since, self._window_before_failures = now, max(self._window, self._window_to_regain)
        if error.cause in _SIGNS_OF_TOO_MANY:
            self._window_to_regain = 0
        self.failures_in_a_row += 1
        if error.cause in _SIGNS_OF_TOO_MANY or self.failures_in_a_row > _FAILURES_IN_AN_OUTAGE:
            self._failures_at_narrowest += self._window < 2
            self._window = max(1, self._window - 1)
            if error.cause not in _SIGNS_OF_TOO_MANY or (self._window < 2 and error.cause is not Cause.RATE_LIMIT):
                self._window_to_regain = self._window_before_failures  # an outage says nothing about its limit
        pause = max(error.retry_after, min(self._failures_at_narrowest * _PAUSE_STEP_S, _LONGEST_PAUSE_S))
        self._next_call_at = max(self._next_call_at, now + min(pause, self.patience_s))
        if max(now - self.failing_since, pause) >= _WAIT_WORTH_TELLING_S and self._settings.id not in self._waits:
            self._waits[self._settings.id] = error.label
            log.info("Waiting for %s, for up to %g s: %s", self._settings.id, self.patience_s, error.label)

    def recall(self) -> None:
        while self.queue:
            if not (admitted := self.queue.popleft().admitted).done():
                admitted.set_exception(Recalled())

    def _end_failures(self) -> None:
        if self._waits.pop(self._settings.id, None):
            seconds, failures = time.monotonic() - self.failing_since, self.failures_in_a_row
            log.info("%s answers again, after %.0f s and %d failures", self._settings.id, seconds, failures)
        self.failures_in_a_row = self._failures_at_narrowest = 0


class Gate:
    """Admits calls in their order of arrival, within the slots, each model's pace and the exposure limit."""

    def __init__(self, concurrency: int, exposure: Exposure, stop_signal: StopSignal) -> None:
        self._free = concurrency
        self._exposure = exposure
        self._stop_signal = stop_signal
        self._paces: dict[Pace, None] = {}
        self._arrivals = itertools.count()
        self._timer: asyncio.TimerHandle | None = None

    async def enter(self, pace: Pace, demand: Demand, worst_usd: float) -> None:
        self._paces[pace] = None
        admitted: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        pace.queue.append(_Waiting(next(self._arrivals), demand, worst_usd, admitted))
        self._admit()
        await self._stop_signal.wait(admitted)

    def reprice(self, was_usd: float, now_usd: float) -> None:
        """For a call that has entered, and will go out with a lower worst case."""
        self._exposure.remove(was_usd)
        self._exposure.add(now_usd)
        self._admit()

    def leave(self, pace: Pace, worst_usd: float) -> None:
        pace.in_flight -= 1
        self._free += 1
        self._exposure.remove(worst_usd)
        self._admit()

    def _admit(self) -> None:
        has_room = self._exposure.has_room
        while self._free:
            now = time.monotonic()
            waiting = [p for p in self._paces if p.queue and p.has_room and has_room(p.queue[0].worst_usd)]
            ready = [pace for pace in waiting if pace.ready_at <= now]
            if not ready:
                if waiting:
                    self._wake_in(min(pace.ready_at for pace in waiting) - now)
                return
            pace = min(ready, key=lambda pace: pace.queue[0].arrival)
            call = pace.queue[0]
            if not call.admitted.done():
                if not pace.start(now, call.demand):
                    continue
                self._free -= 1
                self._exposure.add(call.worst_usd)
                call.admitted.set_result(None)
            pace.queue.popleft()

    def _wake_in(self, seconds: float) -> None:
        if self._timer is not None:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(max(seconds, 0.001), self._admit)

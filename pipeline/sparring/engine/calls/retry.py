"""The one retry policy, and the circuit breaker for outages."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import TypeVar

import tenacity

from sparring.engine.calls.budget import Exposure
from sparring.engine.calls.pacing import Pace
from sparring.engine.stop import StopSignal
from sparring.models.interface import TRANSIENT, Cause, ModelError

Result = TypeVar("Result")

_BACKOFF = tenacity.wait_random_exponential(multiplier=0.25, max=20)
_TRIES_TO_FIRST_CONNECT = 4
_TRIES_WHILE_OTHERS_SUCCEED = 10
_TRIES_THAT_MAY_BE_BILLED = 6  # an outage uses up fewer, because probes then take the call's place
_FAILURES_THAT_OPEN = 4
_PROBES_TO_BE_SURE = 3
_SHARE_FOR_PROBES = 0.005  # of the cap, in one outage
_FEWEST_PROBES, _MOST_PROBES = 32, 300
_SHORTEST_PAUSE_S = 0.25


class Outage(ModelError):
    """The model has answered nothing for longer than the user will wait."""


async def with_retries(attempt: Callable[[], Awaitable[Result]], pace: Pace, stop_signal: StopSignal) -> Result:
    """Try until there is an answer, the model is out (Outage), or this one call seems to be the trouble."""
    try:
        return await attempt()  # tenacity costs a quarter of a call's CPU, so it waits for a first failure
    except ModelError as error:
        first = error
    own_failures = billed_failures = 0

    def worth_another_try(error: BaseException) -> bool:
        nonlocal own_failures, billed_failures
        if isinstance(error, Outage) or not isinstance(error, ModelError) or error.cause not in TRANSIENT:
            return False
        _raise_if_outage(error, pace)
        own_failures += error.cause not in (Cause.RATE_LIMIT, Cause.OVERLOADED) and pace.failures_in_a_row <= 1
        billed_failures += error.maybe_billed
        return own_failures < _TRIES_WHILE_OTHERS_SUCCEED and billed_failures < _TRIES_THAT_MAY_BE_BILLED

    policy = tenacity.AsyncRetrying(
        retry=tenacity.retry_if_exception(worth_another_try), wait=_BACKOFF, sleep=stop_signal.sleep
    )
    async for trial in policy:
        with trial:
            if trial.retry_state.attempt_number == 1:
                raise first
            result = await attempt()
    return result


def _raise_if_outage(error: ModelError, pace: Pace) -> None:
    patience_s = pace.patience_s
    if error.retry_after >= patience_s:
        raise Outage(error.cause, f"it asks for a wait of {error.retry_after:,.0f} s ({error})")
    unreachable = error.cause is Cause.CONNECTION and not error.maybe_billed
    was_reached = pace.proven or pace.has_ever_answered
    if unreachable and not was_reached and pace.failures_in_a_row >= _TRIES_TO_FIRST_CONNECT:
        raise Outage(error.cause, str(error))
    if pace.failures_in_a_row > 1 and time.monotonic() - pace.failing_since > patience_s:
        raise Outage(error.cause, f"it has answered nothing for {patience_s:g} s ({error})")


class Breaker:
    """A circuit breaker: while a model's failures may be billed, calls wait and one cheap probe goes at a time."""

    def __init__(self, pace: Pace, exposure: Exposure, stop_signal: StopSignal) -> None:
        self.is_open = False
        self.lost_usd = 0.0  # in this session
        self._made_up_usd = 0.0
        self._pace, self._exposure, self._stop_signal = pace, exposure, stop_signal
        self._one_prober = asyncio.Lock()
        self._opened_at = 0.0
        self._openings = 0  # since the last real answer
        self._last_loss = (0.0, ModelError(Cause.CONNECTION, ""))

    def opens_on(self, usd: float, error: ModelError) -> bool:
        """Count a lost call, and say whether it is the one that opens the breaker."""
        self.lost_usd += usd
        self._exposure.lost_usd += usd
        if self.is_open:
            return False
        self._last_loss = usd, error
        if self._openings or self._pace.failures_in_a_row >= _FAILURES_THAT_OPEN or self._exposure.is_used_up(usd):
            self.is_open = True
            self._opened_at = self._opened_at if self._openings else time.monotonic()
            self._openings += 1
        return self.is_open

    def answered(self, usd: float, lost_before_usd: float) -> None:
        """An answer makes up for as much as it put at risk, and only for losses from before it was asked for.

        So the calls in flight double with each round after an outage, and stay few if half of them are still lost.
        """
        self._openings = int(self.is_open)
        if (made_up := min(usd, lost_before_usd - self._made_up_usd)) > 0:
            self._made_up_usd += made_up
            self._exposure.lost_usd -= made_up

    async def close(self, probe: Callable[[], Awaitable[None]], probe_usd: float) -> None:
        """Wait until the model answers a probe. Raises Outage."""
        async with self._one_prober:
            self._stop_signal.check()
            if not self.is_open:
                return
            usd, error = self._last_loss
            if self._openings > 1 and not self._exposure.can_lose(usd):
                raise Outage(error.cause, f"it answers short probes, and keeps losing real calls ({error})")
            needed, good = _PROBES_TO_BE_SURE if self._exposure.is_used_up(usd) else 1, 0
            while good < needed:
                try:
                    await probe()
                    good += 1
                except ModelError as failure:
                    good = 0
                    _raise_if_outage(failure, self._pace)
                    await self._stop_signal.sleep(self._pause_s(probe_usd))
            self.is_open = False

    def _pause_s(self, probe_usd: float) -> float:
        """Pauses grow at the rate that spreads the probes that we can afford over the whole wait."""
        affordable = _SHARE_FOR_PROBES * self._exposure.budget.cap_usd / probe_usd if probe_usd else _MOST_PROBES
        probes = max(_FEWEST_PROBES, min(affordable, _MOST_PROBES))
        growth: float = (self._pace.patience_s / _SHORTEST_PAUSE_S) ** (1 / probes) - 1
        return max(_SHORTEST_PAUSE_S, (time.monotonic() - self._opened_at) * growth)

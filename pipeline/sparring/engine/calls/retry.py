"""The one retry policy."""

import time
from collections.abc import Awaitable, Callable
from typing import TypeVar

import tenacity

from sparring.engine.calls.pacing import Pace
from sparring.engine.stop import StopSignal
from sparring.models.interface import TRANSIENT, Cause, ModelError

Result = TypeVar("Result")

_BACKOFF = tenacity.wait_random_exponential(multiplier=0.25, max=20)
_TRIES_TO_FIRST_CONNECT = 4
_TRIES_WHILE_OTHERS_SUCCEED = 10
_TRIES_THAT_MAY_BE_BILLED = 6  # an outage uses up fewer, because probes then take the call's place


class Outage(ModelError):
    """The model has answered nothing for longer than the user will wait."""


async def persistently(attempt: Callable[[], Awaitable[Result]], pace: Pace, stop_signal: StopSignal) -> Result:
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
        raise_if_out(error, pace)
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


def raise_if_out(error: ModelError, pace: Pace) -> None:
    patience_s = pace.patience_s
    if error.retry_after >= patience_s:
        raise Outage(error.cause, f"it asks for a wait of {error.retry_after:,.0f} s ({error})")
    unreachable = error.cause is Cause.CONNECTION and not error.maybe_billed
    if (
        unreachable
        and not (pace.proven or pace.has_ever_answered)
        and pace.failures_in_a_row >= _TRIES_TO_FIRST_CONNECT
    ):
        raise Outage(error.cause, str(error))
    if pace.failures_in_a_row > 1 and time.monotonic() - pace.failing_since > patience_s:
        raise Outage(error.cause, f"it has answered nothing for {patience_s:g} s ({error})")

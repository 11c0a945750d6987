"""Provider batches. A debate whose call must wait is dropped from memory, and replayed when its round is back."""

import asyncio
import logging
import math
import time
from collections.abc import Awaitable, Callable, Iterator
from typing import TYPE_CHECKING, TypeVar, cast

from sparring.engine.calls.caller import Caller
from sparring.engine.calls.retry import with_retries
from sparring.engine.session import Session
from sparring.engine.stop import Stopped
from sparring.engine.store.batch_ledger import BatchLedger
from sparring.engine.store.journal import CallKey
from sparring.models.interface import TRANSIENT, Cause, ModelError, Request

if TYPE_CHECKING:
    from sparring.models.batches import BatchResult
    from sparring.models.hosted import HostedModel

log = logging.getLogger(__name__)

Result = TypeVar("Result")

# Well inside the providers' limits (50,000 calls, 200 MB), so that one batch's results fit in memory.
_MOST_CALLS, _MOST_BYTES = 5_000, 20 << 20
_FIRST_POLL_S, _SLOWEST_POLL_S = 0.25, 60
_TIME_TO_APPEAR_S = 10
_FIRST_WAIT_FOR_ROOM_S, _LONGEST_WAIT_FOR_ROOM_S = 30, 1800
_PATIENCE_FOR_ROOM_S = 25 * 3600  # by when any batch that held the room has ended
_SHARE_OF_ROOM, _LEAST_SHARE_OF_ROOM = 0.75, 0.2  # our count of tokens is a guess
_MOST_FAILED_ROUNDS = _DIRECT_ANSWERS_THAT_STOP_A_RUN = 3


class Parked(Exception):
    """Unwinds a debate whose next reply will come from a batch."""


class Batcher:
    """Submits one model's batches and collects them."""

    def __init__(self, caller: Caller, session: Session) -> None:
        from sparring.models.batches import BatchApi

        self._caller = caller
        self._session = session
        self._ledger = BatchLedger(session.journal, caller.role)
        self._api = BatchApi(cast("HostedModel", caller.model))
        self._room_bytes = math.inf  # for all pending batches, once the provider has turned one away
        self._share_of_room = _SHARE_OF_ROOM
        self._had_no_room = False
        self._failed_rounds = self._answered_directly = 0
        self._problem = ""
        self._looked_for: set[str] = set()  # labels of batches whose receipts were lost
        self._unsent_since: float | None = None  # while submissions fail, and leave no batch
        self._rejected: set[CallKey] = set()
        if caller.spec.settings.batch and caller.pace.has_ever_answered:
            caller.pace.proven = True

    def takes(self, key: CallKey) -> bool:
        """Not the lone first call; nor one that a batch rejected, whose exact cause a direct call gives for free."""
        pace = self._caller.pace
        lone_call_made = pace.proven or pace.in_flight > 0 or bool(pace.queue)
        return self._caller.spec.settings.batch and lone_call_made and key not in self._rejected

    async def enqueue(self, key: CallKey, request: Request, position: int) -> None:
        worst = self._caller.worst_usd(request, self._caller.seat_config.batch_pricing)
        await self._caller.reserve(request, worst, position)
        self._ledger.queue(key, worst, request)
        self._session.budget.release(worst)
        await self._session.journal.synced()

    def note_direct_reply(self, key: CallKey) -> None:
        """If direct calls answer what batches reject, the run would go on at twice the price."""
        self._answered_directly += key in self._rejected
        if self._answered_directly >= _DIRECT_ANSWERS_THAT_STOP_A_RUN:
            self._caller.stop_with(f"batches reject calls that work directly ({self._problem}). Turn `batch` off.")

    async def collect_earlier(self) -> None:
        """Wait for batches that an earlier session submitted. What it had only queued will be queued again."""
        self._ledger.forget(None)
        await self._collect()
        self._ledger.forget(None)

    async def run_round(self) -> None:
        sent = settled = 0
        waited_s = 0.0
        while True:
            knew_the_limit, self._had_no_room = self._room_bytes < math.inf, False
            if not await self._submit_what_fits():
                break
            sent, settled = sent + 1, settled + (newly := await self._collect())
            if self._had_no_room and knew_the_limit and not newly:
                waited_s += await self._wait_for_room(waited_s)
            elif not self._had_no_room:
                waited_s, self._share_of_room = 0, min(_SHARE_OF_ROOM, self._share_of_room * 1.5)
        if not sent or settled:
            self._failed_rounds = 0
            return
        if self._unsent_since is not None and time.monotonic() - self._unsent_since < self._caller.pace.patience_s:
            return
        self._failed_rounds += 1
        if self._failed_rounds >= _MOST_FAILED_ROUNDS:
            self._caller.stop_with(f"{_MOST_FAILED_ROUNDS} rounds of batches gave no reply ({self._problem}).")

    async def _submit_what_fits(self) -> bool:
        room, stop_signal = self._room_bytes * self._share_of_room, self._session.stop_signal
        while not stop_signal.reason and (label := self._ledger.seal(_MOST_CALLS, int(min(room, _MOST_BYTES)))):
            size, calls = self._ledger.bytes_in(label), await self._submit(label)
            if size >= room or (room <= _MOST_BYTES and calls < _MOST_CALLS):
                break
            room -= size
        stop_signal.check()
        return bool(self._ledger.batches())

    async def _wait_for_room(self, waited_s: float) -> float:
        """Other batches of the account hold it, or else our count of tokens is low."""
        settings, waits = self._caller.spec.settings, self._session.progress.waits
        if waited_s > (settings.patience_s or _PATIENCE_FOR_ROOM_S):
            self._caller.stop_with(f"the provider has had no room for a batch for {waited_s:,.0f} s ({self._problem}).")
            raise Stopped
        self._share_of_room = max(_LEAST_SHARE_OF_ROOM, self._share_of_room / 2)
        pause_s = min(max(_FIRST_WAIT_FOR_ROOM_S, waited_s), _LONGEST_WAIT_FOR_ROOM_S)
        log.info("Waiting %g s for room among the account's batches for %s", pause_s, settings.id)
        waits[settings.id] = "no room for a batch"
        try:
            await self._session.stop_signal.sleep(pause_s)
        finally:
            del waits[settings.id]
        return pause_s

    async def _submit(self, label: str) -> int:
        requests = [request for _, _, request in self._ledger.calls(label)]

        async def submit_once() -> str | None:
            try:
                return await self._api.submit(requests, label)
            except ModelError as error:
                if error.maybe_billed:  # the provider may have taken it, so it must not be sent again
                    self._problem = str(error)
                    return None
                raise

        try:
            provider_id = await self._call_api(submit_once)
        except Stopped:
            self._ledger.forget(label)
            raise
        self._ledger.note_id(label, provider_id)
        receipt = provider_id or "its receipt was lost"
        log.info("Waiting for a batch of %d calls to %s (%s)", len(requests), self._caller.spec.settings.id, receipt)
        return len(requests)

    async def _collect(self) -> int:
        """Wait for the submitted batches and store their replies. Returns how many calls were settled."""
        settled, delay = 0, _FIRST_POLL_S
        while True:
            for label, provider_id in self._ledger.batches():
                settled += await self._poll(label, provider_id)
            self._session.progress.in_batches = self._session.journal.batched_calls
            if not self._ledger.batches():
                return settled
            await self._session.stop_signal.sleep(delay)
            delay = min(delay * 1.5, _SLOWEST_POLL_S)

    async def _poll(self, label: str, provider_id: str | None) -> int:
        batch_id = provider_id or await self._recover(label)
        if batch_id is None:
            return 0

        async def result_or_loss() -> "BatchResult | ModelError | None":
            try:
                return await self._api.result(batch_id)
            except ModelError as error:
                if error.cause is not Cause.SETUP:
                    raise
                return error

        result = await self._call_api(result_or_loss)
        if result is None:
            return 0
        if not isinstance(result, ModelError):
            settled = self._put_back(label, result) if result.had_no_room else self._store(label, result)
            await self._api.delete(result.files)  # only now that the journal has all that was in them
            return settled
        if self._caller.spec.settings.batch:
            self._caller.stop_with(
                f"the provider does not know batch {batch_id} ({result}). Use the key that submitted it, or give "
                f"{self._caller.spec.override('batch')}=false to write it off at its worst case."
            )
            raise Stopped
        self._ledger.write_off(label)
        return 0

    async def _recover(self, label: str) -> str | None:
        """The id of a batch whose receipt was lost. One that is not found is charged, unless it was never made."""
        if label not in self._looked_for:
            self._looked_for.add(label)
            await self._session.stop_signal.sleep(_TIME_TO_APPEAR_S)
        calls, sealed_at = len(self._ledger.calls(label)), self._ledger.sealed_at(label)
        found = await self._call_api(lambda: self._api.find(label, calls, sealed_at))
        if found.id is not None:
            self._ledger.note_id(label, found.id)
        elif found.undecided:
            pass
        elif found.may_exist:
            log.info("A batch of %d calls could not be found, and is charged at its worst case", calls)
            self._ledger.write_off(label)
        else:
            self._unsent_since = self._unsent_since or time.monotonic()
            self._ledger.forget(label)
        return found.id

    def _put_back(self, label: str, result: "BatchResult") -> int:
        tokens = sum(call.request.likely_input_tokens() for call in self._ledger.calls(label))
        if result.queue_limit or self._room_bytes == math.inf:
            self._room_bytes = self._ledger.bytes_in(label) * (result.queue_limit or tokens / 2) / tokens
        self._had_no_room, self._problem = True, result.problem
        self._ledger.unseal(label)
        return 0

    def _store(self, label: str, result: "BatchResult") -> int:
        calls = self._ledger.calls(label)
        for index, (key, worst, request) in enumerate(calls):
            if reply := result.replies.get(index):
                cost = self._caller.cost_of(reply, self._caller.seat_config.batch_pricing, worst)
                self._caller.note_reply("", key, self._caller.record(key, reply, request.max_tokens, cost, seconds=0))
            elif index in result.rejected:
                self._rejected.add(key)
            else:
                self._session.progress.errors["left_out_of_batch"] += 1
                self._session.journal.unanswered_usd += worst if index in result.unreadable else 0
        self._ledger.forget(label)
        self._problem, self._unsent_since = result.problem, None
        model = self._caller.spec.settings.id
        log.info("A batch is back from %s with %d of %d replies", model, len(result.replies), len(calls))
        return len(result.replies) + len(result.rejected)

    async def _call_api(self, call: Callable[[], Awaitable[Result]]) -> Result:
        caller = self._caller

        async def attempt() -> Result:
            try:
                answer = await call()
            except ModelError as error:
                self._session.progress.errors[error.cause] += 1
                if error.cause in TRANSIENT:
                    error.maybe_billed = False  # asking about a batch is free
                    caller.pace.failed(error)
                    await self._session.stop_signal.sleep(min(max(0, error.retry_after), caller.pace.patience_s))
                raise
            caller.pace.answered(0)
            return answer

        try:
            return await with_retries(attempt, caller.pace, self._session.stop_signal)
        except ModelError as error:
            caller.stop_for(error)
            raise Stopped from error


async def all_of(waits: Iterator[Awaitable[None]]) -> None:
    """Let every model's batches reach a safe point, even when one of them stops the run."""
    for result in await asyncio.gather(*waits, return_exceptions=True):
        if isinstance(result, BaseException):
            raise result

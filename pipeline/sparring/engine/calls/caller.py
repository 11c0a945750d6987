"""Buys one model's replies: within the budget, at its pace, and into the journal before anyone sees them."""

import logging
import math
import re
import time
from contextlib import suppress
from typing import TYPE_CHECKING, cast

import msgspec

from sparring.engine.calls.allowances import Demand, Mark
from sparring.engine.calls.budget import REPLIES_KEPT, Oversized, ReplyLengths, Unaffordable
from sparring.engine.calls.pacing import Pace, Recalled
from sparring.engine.calls.rejections import Rejections
from sparring.engine.calls.retry import Breaker, Outage, with_retries
from sparring.engine.session import SeatConfig, Session
from sparring.engine.stop import Stopped
from sparring.engine.store.journal import PROBE_KEY, CallKey, CallRecord
from sparring.models.interface import FATAL, TRANSIENT, Cause, Model, ModelError, Reply, Request
from sparring.models.opening import open_model
from sparring.models.prices import Pricing
from sparring.records import Message, Stop

if TYPE_CHECKING:
    from sparring.models.hosted import HostedModel

log = logging.getLogger(__name__)

_PROBE = Request("", (Message("user", "Say OK."),), 16)
_PROBE_REASONING_TOKENS = 512  # where max_tokens may not cover them
_LARGE_PROMPT = 100_000  # bytes
_ABOUT_THE_LIMIT = re.compile(r"max_\w*tokens")


class _FitRefused(Exception):
    """The model wants a higher max_tokens than its replies need, as under a fixed budget for thinking."""


class Caller:
    """Makes one model's direct calls, for every seat that it fills."""

    def __init__(self, role: str, seat_config: SeatConfig, model: Model, session: Session) -> None:
        self.role = role
        self.seat_config = seat_config
        self.model = model
        self.spec = seat_config.spec
        self.pace = Pace(self.spec.settings, session.job.concurrency, session.progress.waits, proven=self.spec.is_local)
        self.pace.is_watched = session.callbacks is not None
        self._session = session
        self._breaker = Breaker(self.pace, session.exposure, session.stop_signal)
        self.rejections = Rejections(session.journal, self.spec.settings.id)
        latest = session.journal.latest_replies(self.spec.settings.id, REPLIES_KEPT)
        self._lengths = ReplyLengths(latest, thinks=self.spec.thinks)
        self.pace.has_ever_answered = any(reply.stop is not Stop.REFUSAL for reply in latest)
        # An account's default tier or region may cost more, and only its replies say so.
        self._surcharge = max((seat_config.pricing.surcharges.get(reply.tier, 1) for reply in latest), default=1)
        is_capped = session.budget.cap_usd < math.inf and not seat_config.pricing.is_free
        self._may_fit = is_capped and not self.spec.thinks_by_max_tokens and not session.callbacks

    async def buy(
        self, key: CallKey, request: Request, position: int, *, in_full: bool = False, seat: str = ""
    ) -> CallRecord:
        """Raises ModelError for trouble with this call alone, and Stopped for trouble with the run.

        Unless `in_full`, it may go out with a lower max_tokens. A reply that this cuts off is never returned.
        """
        session = self._session
        try:
            record = await with_retries(
                lambda: self._attempt(key, request, position, in_full, seat), self.pace, session.stop_signal
            )
        except Outage as error:
            if error.cause in (Cause.SERVER_ERROR, Cause.TIMEOUT) and not self.pace.proven:
                session.journal.add_trouble(key.debate)
            self.stop_for(error)
            raise Stopped from error
        self.note_reply(seat, key, record)
        await session.journal.synced()
        if record.is_short_of(request.max_tokens):
            return await self.buy(key, request, position, in_full=True, seat=seat)
        return record

    def note_reply(self, seat: str, key: CallKey, record: CallRecord) -> None:
        """Stops the run if the model keeps refusing: a refusal comes as a reply, and may be billed."""
        if record.reply.stop is not Stop.REFUSAL:
            self.rejections.answered(seat)
        elif count := self.rejections.trips_on(
            seat, Cause.REFUSAL, key, record, has_answered=self.pace.has_ever_answered
        ):
            self._stop_for_refusals(seat, count, record.reply.category or "it names no category")

    def worst_usd(self, request: Request, pricing: Pricing) -> float:
        output_tokens = request.max_tokens
        if uncapped := self.spec.provider.uncapped_reasoning_tokens:
            allowed = max(uncapped, 2 * self._lengths.longest)
            output_tokens += _PROBE_REASONING_TOKENS if request is _PROBE else allowed
        input_tokens = request.most_input_tokens() + len(request.images) * self.spec.accepts.extra_tokens_an_image
        return pricing.worst(input_tokens, output_tokens) * self._surcharge

    def cost_of(self, reply: Reply, pricing: Pricing, worst: float) -> float:
        """A reply that came without a count of its tokens is charged at its worst case."""
        surcharge, reserved = pricing.surcharges.get(reply.tier, 1), self._surcharge
        if surcharge > reserved:
            self._surcharge = surcharge
            log.info("%s is served as `%s`, at %g times its usual price", self.spec.settings.id, reply.tier, surcharge)
        if reply.usage is None:
            return worst * self._surcharge / reserved
        return max(pricing.cost(reply.usage) * surcharge, reply.billed_usd or 0)

    async def reserve(self, request: Request, worst: float, position: int) -> None:
        """A huge prompt that the budget cannot cover is the trouble of its own debate, and must not end the run."""
        budget = self._session.budget
        if worst > budget.unspent_usd:
            self._refuse_if_large(request, worst)
        try:
            await budget.reserve(worst, position)
        except Unaffordable:
            if worst > budget.unspent_usd:
                self._refuse_if_large(request, worst)
            raise

    def record(
        self, key: CallKey, reply: Reply, max_tokens: int, cost_usd: float, seconds: float, *, fitted: bool = False
    ) -> CallRecord:
        record = CallRecord(reply, max_tokens, cost_usd, seconds)
        self._session.journal.add_record(key, self.spec.settings.id, record)
        if key is PROBE_KEY:
            return record
        self._lengths.add(reply, max_tokens)
        progress = self._session.progress
        progress.calls += 1
        progress.calls_usd += cost_usd
        if reply.category:
            progress.errors[f"{reply.stop} ({reply.category})"] += 1
        elif reply.stop is not Stop.END:
            progress.errors["bought_again_in_full" if fitted and reply.stop is Stop.CUT_OFF else reply.stop] += 1
        return record

    def stop_for(self, error: ModelError) -> None:
        access = self.seat_config.access
        key = f"the key in {access.key_env}" if access and access.key_env else None
        key = "your sign-in to the cloud" if access and access.signs_in else key
        trouble = {
            Cause.KEY: f"{key} was refused ({error}). Fix {'the key' if access and access.key else 'that'}."
            if key
            else f"the server wants a key ({error}). Name its variable with {self.spec.override('key_env')}.",
            Cause.CREDIT: f"the account is out of credit or over its spending limit ({error}). Add credit.",
            Cause.SETUP: f"the model cannot be used as it is set up ({error}). Check its id, address and max_tokens.",
            Cause.REJECTED: f"the request was rejected ({error}). Check the model's settings.",
        }.get(error.cause, f"{error}. Check the service and the model's settings.")
        self.stop_with(trouble)

    def stop_with(self, trouble: str, seat: str = "") -> None:
        self._session.stop_signal.stop(f"{seat or self.role} ({self.spec.settings.id}): {trouble}")

    def _stop_for_refusals(self, seat: str, count: int, why: str) -> None:
        advice = "They stay unfinished, and are tried again last. Check the seeds and prompts, or use another model."
        self.stop_with(f"it refused {count} debates in a row ({why}). {advice}", seat)

    async def _attempt(self, key: CallKey, request: Request, position: int, in_full: bool, seat: str) -> CallRecord:
        while True:
            if self._breaker.is_open:
                await self._breaker.close(self._probe, self.worst_usd(_PROBE, self.seat_config.pricing))
            with suppress(Recalled, _FitRefused):
                return await self._in_turn(key, request, position, seat, self._may_fit and not in_full)

    async def _probe(self) -> None:
        try:
            await self._in_turn(PROBE_KEY, _PROBE, -1, "", may_fit=False)
        except ModelError as error:
            if error.cause in TRANSIENT:
                raise
            self.pace.answered(0)  # a model that can reject it is up

    async def _in_turn(self, key: CallKey, asked: Request, position: int, seat: str, may_fit: bool) -> CallRecord:
        session, pricing, surcharge = self._session, self.seat_config.pricing, self._surcharge
        request, worst = asked, self.worst_usd(asked, pricing)
        if may_fit and self._must_risk_less(worst):
            request, worst = self._fitted(request, worst)
        await self.reserve(request, reserved := worst, position)
        try:
            if self._breaker.is_open and key is not PROBE_KEY:
                raise Recalled
            demand = self._demand(request)
            await session.gate.enter(self.pace, demand, worst)
            try:
                if surcharge != self._surcharge:  # too little was reserved
                    raise Recalled
                if may_fit and request is asked and self._must_risk_less(worst):  # the wait may have changed that
                    request, worst = self._fitted(request, worst)
                    session.gate.reprice(reserved, worst)
                return await self._send(key, seat, request, worst, demand, fitted=request is not asked)
            finally:
                session.gate.leave(self.pace, worst)
        finally:
            session.budget.release(reserved)

    def _must_risk_less(self, worst: float) -> bool:
        """A lower max_tokens may mean buying a reply again, so it is used only where the full one has a cost."""
        session = self._session
        calls = min(session.job.concurrency, session.budget.reservations + 1)
        return (
            calls * worst > session.exposure.limit_usd
            or worst > session.budget.free_usd
            or session.journal.unanswered_usd > 0
            or self._breaker.lost_usd > 0
        )

    def _fitted(self, request: Request, worst: float) -> tuple[Request, float]:
        enough = self._lengths.enough
        if enough is None or enough >= request.max_tokens:
            return request, worst
        request = msgspec.structs.replace(request, max_tokens=enough)
        return request, self.worst_usd(request, self.seat_config.pricing)

    def _refuse_if_large(self, request: Request, worst: float) -> None:
        if request.most_input_tokens() < _LARGE_PROMPT:
            return
        tokens, context = request.likely_input_tokens(), self.spec.settings.context or self.seat_config.pricing.context
        if context and tokens > context:
            cause = f"its prompt has about {tokens:,} tokens, and the model takes {context:,}"
            raise ModelError(Cause.CONTEXT_OVERFLOW, cause)
        raise Oversized(worst)

    async def _send(
        self, key: CallKey, seat: str, request: Request, worst: float, demand: Demand, fitted: bool
    ) -> CallRecord:
        session, journal = self._session, self._session.journal
        maybe_billed, lost_before = False, self._breaker.lost_usd
        journal.add_in_flight(worst)
        sent = self.pace.allowances.mark(time.monotonic())
        try:
            await journal.synced()  # so that a process killed from here on is charged for this call
            session.stop_signal.check()
            maybe_billed, started = True, time.monotonic()
            if session.callbacks and key is not PROBE_KEY:
                reply = await self.model.reply(request, session.callbacks.listen(key.call))
            else:
                reply = await self.model.reply(request)
            maybe_billed = False
        except ModelError as error:
            maybe_billed = error.maybe_billed
            if fitted and error.cause is Cause.REJECTED and _ABOUT_THE_LIMIT.search(str(error)):
                self._may_fit = False
                raise _FitRefused from error
            if error.cause is Cause.RATE_LIMIT:
                self._learn_limits(sent)
            self._note_failure(key, seat, error, worst)
            raise
        finally:
            journal.add_in_flight(-worst)
            if maybe_billed:
                journal.unanswered_usd += worst
        self._learn_limits(sent)
        self._pace_answer(reply, demand.get("tokens", 0))
        if key is not PROBE_KEY:
            self.pace.has_ever_answered |= reply.stop is not Stop.REFUSAL
            self._breaker.answered(worst, lost_before)
        cost = self.cost_of(reply, self.seat_config.pricing, worst)
        return self.record(key, reply, request.max_tokens, cost, time.monotonic() - started, fitted=fitted)

    def _note_failure(self, key: CallKey, seat: str, error: ModelError, worst: float) -> None:
        self._session.progress.errors[error.cause] += 1
        if error.cause in TRANSIENT:
            self.pace.failed(error)
            if error.maybe_billed and self._breaker.opens_on(worst, error):
                self.pace.recall()
            return
        if error.cause not in FATAL:
            if key is PROBE_KEY:
                return
            count = self.rejections.trips_on(seat, error.cause, key, None, has_answered=self.pace.has_ever_answered)
            if not count:
                return
            if error.cause is Cause.REFUSAL:
                self._stop_for_refusals(seat, count, str(error))
                raise Stopped from error
        self.stop_for(error)  # before this call's slot passes to another
        raise Stopped from error

    def _learn_limits(self, sent: Mark) -> None:
        if self.spec.provider.rate_headers:
            self.pace.allowances.learn(cast("HostedModel", self.model).allowances(), sent, time.monotonic())

    def _pace_answer(self, reply: Reply, expected_tokens: float) -> None:
        usage = reply.usage
        unexpected_tokens = usage.input_tokens + usage.output_tokens - expected_tokens if usage else 0
        if self.spec.provider.counts_max_tokens:
            unexpected_tokens = max(0, unexpected_tokens)
        self.pace.answered(unexpected_tokens, proves=reply.stop is not Stop.REFUSAL or self.pace.has_ever_answered)

    def _demand(self, request: Request) -> Demand:
        """What the call is likely to take of each limit. It is worked out only where there may be one."""
        if self.pace.proven and not (self.spec.settings.tpm or self.pace.allowances):
            return {}
        prompt, written = request.likely_input_tokens(), self._lengths.mean
        tokens = max(prompt, request.max_tokens) if self.spec.provider.counts_max_tokens else prompt + written
        return {"requests": 1, "tokens": tokens, "input": prompt, "output": written}


def open_callers(session: Session) -> dict[str, Caller]:
    """By role. Seats with the same model share a caller, and so its pace."""
    # A later session must not draw what an earlier one drew, or new samples would repeat the old.
    seed = session.job.seed + session.journal.reply_count * 2**32
    by_alias: dict[str, Caller] = {}
    for role, seat_config in session.job.seats.items():
        if seat_config.spec.alias not in by_alias:
            model = open_model(seat_config.spec, seat_config.access, seed)
            by_alias[seat_config.spec.alias] = Caller(role, seat_config, model, session)
    return {role: by_alias[seat_config.spec.alias] for role, seat_config in session.job.seats.items()}


async def close_callers(session: Session, callers: dict[str, Caller]) -> None:
    """Store what they bought, and close their models."""
    for caller in set(callers.values()):
        caller.rejections.reopen_debates()
    with suppress(Stopped):
        session.journal.commit()
    for caller in set(callers.values()):
        await caller.model.close()

"""Buys one model's replies: within the budget, at its pace, and into the journal before anyone sees them."""

import time

import msgspec

from sparring.engine.budget import Unaffordable
from sparring.engine.job import Casting, Sitting
from sparring.engine.journal import CallKey, Purchase
from sparring.engine.latch import Stopped
from sparring.engine.pacing import Pace
from sparring.engine.retry import Outage, persistently
from sparring.models.interface import FATAL, TRANSIENT, Cause, Model, ModelError, Reply, Request
from sparring.models.opening import open_model
from sparring.models.prices import Tariff
from sparring.records import Stop

_REJECTIONS_THAT_STOP_A_RUN, _REFUSALS_BEFORE_ANY_ANSWER = 20, 5
_CALLS_TO_KNOW_REPLY_LENGTHS = 50


class Caller:
    def __init__(self, role: str, casting: Casting, model: Model, sitting: Sitting) -> None:
        self.role = role
        self.casting = casting
        self.model = model
        self.spec = casting.spec
        settings = self.spec.settings
        self.pace = Pace(settings.rpm, settings.tpm, sitting.job.concurrency, proven=self.spec.is_local)
        self._sitting = sitting
        self._calls = self._output_tokens = self._longest_output = 0
        self._refused_in_a_row: list[str] = []
        self.has_ever_answered = sitting.journal.one(
            "SELECT EXISTS (SELECT 1 FROM replies WHERE model = ?)", settings.id
        )

    @property
    def needs_lone_call(self) -> bool:
        return not self.pace.proven

    async def buy(self, key: CallKey, request: Request, position: int) -> Purchase:
        """Raises ModelError for trouble with this call alone, and Stopped for trouble with the run."""
        sitting = self._sitting
        try:
            purchase = await persistently(
                lambda: self._attempt(key, request, position), self.pace, self.spec.settings.patience_s, sitting.latch
            )
        except Outage as error:
            if error.cause in (Cause.SERVER_ERROR, Cause.TIMEOUT) and not self.pace.proven:
                sitting.journal.add_trouble(key.debate)
            self.stop_for(error)
            raise Stopped from error
        await sitting.journal.synced()
        if purchase.reply.stop is Stop.CUT_OFF and purchase.max_tokens < request.max_tokens:
            raise Unaffordable
        return purchase

    def worst_usd(self, request: Request, tariff: Tariff) -> float:
        output_tokens = request.max_tokens + self.spec.provider.uncapped_reasoning_tokens
        input_tokens = request.most_input_tokens() + len(request.images) * self.spec.extra_tokens_an_image
        return tariff.worst(input_tokens, output_tokens)

    def record(self, key: CallKey, reply: Reply, max_tokens: int, cost_usd: float, seconds: float) -> Purchase:
        purchase = Purchase(reply, max_tokens, cost_usd, seconds)
        self._sitting.journal.add_purchase(key, self.spec.settings.id, purchase)
        progress = self._sitting.progress
        progress.calls += 1
        progress.calls_usd += cost_usd
        if reply.stop is not Stop.END:
            progress.errors[reply.stop] += 1
        return purchase

    def stop_for(self, error: ModelError) -> None:
        access = self.casting.access
        key = f"the key in {access.key_env}" if access and access.key_env else None
        trouble = {
            Cause.KEY: f"{key} was refused ({error}). Fix the key."
            if key
            else f"the server wants a key ({error}). Name its variable with {self.spec.override('key_env')}.",
            Cause.CREDIT: f"the account is out of credit or over its spending limit ({error}). Add credit.",
            Cause.SETUP: f"the model cannot be used as it is set up ({error}). Check its id, address and max_tokens.",
            Cause.REJECTED: f"the request was rejected ({error}). Check the model's settings.",
        }.get(error.cause, f"{error}. Check the service and the model's settings.")
        self.stop_with(trouble)

    def stop_with(self, trouble: str) -> None:
        self._sitting.latch.stop(f"{self.role} ({self.spec.settings.id}): {trouble}")

    async def _attempt(self, key: CallKey, request: Request, position: int) -> Purchase:
        sitting = self._sitting
        worst = self.worst_usd(request, self.casting.tariff)
        try:
            await sitting.budget.reserve(worst, position)
        except Unaffordable:
            request = self._shortened(request)
            worst = self.worst_usd(request, self.casting.tariff)
            await sitting.budget.reserve(worst, position)
        try:
            expected_tokens = self._expected_tokens(request) if self.spec.settings.tpm else 0
            await sitting.gate.enter(self.pace, expected_tokens)
            try:
                return await self._send(key, request, worst, expected_tokens)
            finally:
                sitting.gate.leave(self.pace)
        finally:
            sitting.budget.release(worst)

    async def _send(self, key: CallKey, request: Request, worst: float, expected_tokens: int) -> Purchase:
        sitting, journal = self._sitting, self._sitting.journal
        maybe_billed = False
        journal.add_in_flight(worst)
        try:
            await journal.synced()  # so that a process killed from here on is charged for this call
            sitting.latch.check()
            maybe_billed, started = True, time.monotonic()
            if sitting.audience:
                reply = await self.model.reply(request, sitting.audience.listen(key.call))
            else:
                reply = await self.model.reply(request)
            maybe_billed = False
        except ModelError as error:
            maybe_billed = error.maybe_billed
            self._note_failure(key, error)
            raise
        finally:
            journal.add_in_flight(-worst)
            if maybe_billed:
                journal.unanswered_usd += worst
        self._note_answer(reply, expected_tokens)
        cost = cost_of(reply, self.casting.tariff, worst)
        return self.record(key, reply, request.max_tokens, cost, time.monotonic() - started)

    def _note_failure(self, key: CallKey, error: ModelError) -> None:
        self._sitting.progress.errors[error.cause] += 1
        if error.cause in TRANSIENT:
            self.pace.failed(error, self.spec.settings.patience_s)
            return
        if error.cause not in FATAL:
            if error.cause is not Cause.REJECTED and self.has_ever_answered:
                return  # an overflow or a refusal, of this debate alone
            self._refused_in_a_row.append(key.debate)
            usual = _REFUSALS_BEFORE_ANY_ANSWER if error.cause is not Cause.REJECTED else 1
            if len(self._refused_in_a_row) < (_REJECTIONS_THAT_STOP_A_RUN if self.has_ever_answered else usual):
                return
            for debate in self._refused_in_a_row:  # it was not their fault after all
                self._sitting.journal.add_trouble(debate)
        self.stop_for(error)  # before this call's slot passes to another
        raise Stopped from error

    def _note_answer(self, reply: Reply, expected_tokens: int) -> None:
        self.has_ever_answered = True
        self._refused_in_a_row.clear()
        unexpected_tokens = 0
        if usage := reply.usage:
            self._calls += 1
            self._output_tokens += usage.output_tokens
            self._longest_output = max(self._longest_output, usage.output_tokens)
            unexpected_tokens = usage.input_tokens + usage.output_tokens - expected_tokens
        # OpenAI counts max_tokens against the limit, however short the reply.
        self.pace.answered(max(0, unexpected_tokens) if self.spec.provider_name == "openai" else unexpected_tokens)

    def _expected_tokens(self, request: Request) -> int:
        prompt = request.likely_input_tokens()
        if self.spec.provider_name == "openai":
            return max(prompt, request.max_tokens)
        return prompt + self._output_tokens // max(1, self._calls)

    def _shortened(self, request: Request) -> Request:
        """Without this, one whole worst case could never be spent. Twice the longest reply so far is room enough."""
        enough = 2 * self._longest_output
        if self._calls < _CALLS_TO_KNOW_REPLY_LENGTHS or not 0 < enough < request.max_tokens:
            raise Unaffordable
        return msgspec.structs.replace(request, max_tokens=enough)


def open_callers(sitting: Sitting) -> dict[str, Caller]:
    """By role. Seats with the same model share a caller, and so its pace."""
    # A later sitting must not draw what an earlier one drew, or new samples would repeat the old.
    seed = sitting.job.seed + (sitting.journal.one("SELECT max(rowid) FROM replies") or 0) * 2**32
    by_alias: dict[str, Caller] = {}
    for role, casting in sitting.job.cast.items():
        if casting.spec.alias not in by_alias:
            model = open_model(casting.spec, casting.access, seed)
            by_alias[casting.spec.alias] = Caller(role, casting, model, sitting)
    return {role: by_alias[casting.spec.alias] for role, casting in sitting.job.cast.items()}


def cost_of(reply: Reply, tariff: Tariff, worst: float) -> float:
    """A reply that came without a count of its tokens is charged at its worst case."""
    if reply.usage is None:
        return worst
    return max(tariff.cost(reply.usage), reply.billed_usd or 0)

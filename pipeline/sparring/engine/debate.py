"""One debate: gives a protocol its seats, and turns what they say into a transcript."""

import random
from collections.abc import Mapping
from functools import cached_property

import msgspec

from sparring.checks import answer_form, without_command
from sparring.engine.agenda import Entry
from sparring.engine.batching import Batcher, Parked
from sparring.engine.caller import Caller
from sparring.engine.job import Sitting
from sparring.engine.journal import CallKey, Purchase
from sparring.engine.seat import LiveSeat
from sparring.models.interface import Cause, ModelError, Request
from sparring.protocols.prompts import system_text
from sparring.records import Message, Outcome, Seed, Stop, Transcript, Turn
from sparring.records.digest import digest

_ENDINGS = {Cause.CONTEXT_OVERFLOW: Outcome.CONTEXT_OVERFLOW, Cause.REFUSAL: Outcome.REFUSAL}
_decode_seed = msgspec.json.Decoder(Seed).decode


class _Ended(Exception):
    def __init__(self, outcome: Outcome, detail: str | None = None) -> None:
        self.outcome, self.detail = outcome, detail


class LiveDebate:
    def __init__(
        self, entry: Entry, sitting: Sitting, callers: Mapping[str, Caller], batchers: Mapping[Caller, Batcher]
    ) -> None:
        self.seed = _decode_seed(entry.seed_json)
        self.sitting = sitting
        self.turns: list[Turn] = []
        self.has_bought = False
        self.takes_whole_reply = answer_form(self.seed) == "whole"
        self._entry = entry
        self._callers = callers
        self._batchers = batchers
        self._max_turns = sitting.job.rules.max_turns
        self._stored = sitting.journal.purchases(entry.debate_id)

    @property
    def is_checked(self) -> bool:
        return self.sitting.grader.covers(self.seed)

    @property
    def turns_left(self) -> int:
        return self._max_turns - len(self.turns)

    def seat(self, role: str) -> LiveSeat:
        prompt = self.sitting.job.cast[role].prompt
        own_task = self.seed.system if role == "proposer" else None
        return LiveSeat(self, role, system_text(prompt, own_task, self.takes_whole_reply))

    def chance(self, probability: float) -> bool:
        return probability >= 1 or self._random.random() < probability

    async def play(self) -> Transcript:
        """Raises Stopped, Parked or ModelError when the debate cannot be finished now."""
        rules, detail = self.sitting.job.rules, None
        try:
            outcome = await rules.play(self)
        except _Ended as ending:
            outcome, detail = ending.outcome, ending.detail
        final = self._final_proposal()
        detail = detail or self._detail_of(outcome)
        if final and final.passed and self.sitting.job.judge_coherence:
            await self._judge(final)
        return Transcript(
            debate_id=self._entry.debate_id,
            seed_id=self.seed.id,
            sample=self._entry.sample,
            prompt=self.seed.prompt,
            seed=self._entry.seed_json,
            protocol=rules.name,
            outcome=outcome,
            detail=detail,
            answer=final.answer if final else None,
            answer_turn=final.index if final else None,
            verified=bool(final and final.passed) if self.is_checked else None,
            cost_usd=sum(turn.cost_usd for turn in self.turns),
            turns=self.turns,
        )

    async def reply(self, role: str, system: str, messages: tuple[Message, ...]) -> Purchase:
        """From the journal if it is there, and otherwise bought."""
        if self.turns_left <= 0:
            raise _Ended(Outcome.TURN_LIMIT)
        caller = self._callers[role]
        key = CallKey(self._entry.debate_id, str(len(self.turns)), digest((role, system, messages)))
        request = Request(system, messages, caller.spec.max_tokens, self.sitting.job.cast[role].prompt.choices)
        stored = self._stored.get(key)
        if stored and not (stored.reply.stop is Stop.CUT_OFF and stored.max_tokens < request.max_tokens):
            return stored
        if (batcher := self._batchers.get(caller)) and batcher.takes(key):
            await batcher.enqueue(key, request, self._entry.position)
            raise Parked
        try:
            purchase = await caller.buy(key, request, self._entry.position)
        except ModelError as error:
            if error.cause in _ENDINGS:
                raise _Ended(_ENDINGS[error.cause], f"{role}: {error}") from error
            raise
        self.has_bought = True
        return purchase

    @cached_property
    def _random(self) -> random.Random:
        return random.Random(self._entry.debate_id)

    def _final_proposal(self) -> Turn | None:
        """A referee keeps the first answer that passed. Without one, the last answer stands, right or wrong."""
        answered = [turn for turn in self.turns if turn.answer is not None]
        if self.sitting.job.rules.referee and (passing := [turn for turn in answered if turn.passed]):
            return passing[0]
        return answered[-1] if answered else None

    def _detail_of(self, outcome: Outcome) -> str | None:
        if outcome is Outcome.CLARIFICATION:
            return without_command(self.turns[-1].text)
        if outcome is Outcome.CHECK_ERROR and (verdict := self.turns[-1].verdict):
            return "; ".join(verdict.findings)
        return None

    async def _judge(self, proposal: Turn) -> None:
        self._max_turns = len(self.turns) + 1  # the judge is not one of the debaters
        try:
            await self.seat("judge").score("coherence", about=proposal)
        except _Ended:
            self.sitting.progress.errors["unjudged"] += 1

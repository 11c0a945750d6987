"""One debate: plays its protocol over the journal, and turns what was said into a transcript."""

import itertools
import math
from collections.abc import Mapping
from typing import cast

import msgspec

from sparring.checks import answer_form, without_command
from sparring.engine.calls.batching import Batcher, Parked
from sparring.engine.calls.caller import Caller
from sparring.engine.debate.branch import Branch
from sparring.engine.debate.ending import Ended
from sparring.engine.session import SeatConfig, Session
from sparring.engine.store.journal import CallKey, CallRecord
from sparring.engine.store.queue import WorkItem
from sparring.models.interface import Cause, ModelError, Reply, Request
from sparring.protocols import MARKER, Seat
from sparring.protocols.prompts import seed_slots, system_text, with_lessons
from sparring.records import Act, Outcome, Seed, Stop, Transcript, Turn
from sparring.records.digest import digest

_ENDINGS = {Cause.CONTEXT_OVERFLOW: Outcome.CONTEXT_OVERFLOW, Cause.REFUSAL: Outcome.REFUSAL}
_decode_seed = msgspec.json.Decoder(Seed).decode


class LiveDebate:
    def __init__(
        self, item: WorkItem, session: Session, callers: Mapping[str, Caller], batchers: Mapping[Caller, Batcher]
    ) -> None:
        self.id = item.debate_id
        self.seed = _decode_seed(item.seed_json)
        self.session = session
        self.callers = callers
        self.is_checked = session.grader.covers(self.seed)
        self.takes_whole_reply = answer_form(self.seed) == "whole"
        self.has_bought = False
        self.turn_numbers = itertools.count()
        self._item = item
        self._batchers = batchers
        self._stored = session.journal.records(item.debate_id)
        self.is_replay = bool(self._stored)

    def seed_slots(self, seat_config: SeatConfig) -> dict[str, str]:
        return seed_slots(seat_config.common, self.seed, checked=self.is_checked)

    def system_for(self, seat_config: SeatConfig) -> str:
        slots = {**self.seed_slots(seat_config), **seat_config.slots}
        system = system_text(seat_config.prompt, self.seed, slots, whole_reply=self.takes_whole_reply)
        return with_lessons(system, seat_config.lessons) if seat_config.lessons else system

    @staticmethod
    def opens_with(call: str) -> bool:
        """Whether it is the first step of the first branch, however deeply that is nested."""
        return not call.strip("0.")

    def earlier_opening(self) -> Turn | None:
        proposals = self.session.proposals
        return proposals.first(self._item.seed_json, self._item.sample) if proposals else None

    async def play(self) -> Transcript:
        """Raises Stopped, Parked or ModelError when the debate cannot be finished now."""
        job = self.session.job
        rules = job.rules
        main = Branch(self, "", rules.max_turns - len(job.marks), rules.max_seconds or math.inf, rules.referee)
        ending = await main.play(rules)
        final, turns = main.answer, main.turns
        detail = ending.detail or _detail_of(ending.outcome, turns)
        if job.marks and final and (final.passed or not self.is_checked):
            turns = turns + await self._marks(final, turns)
        _number_in_order(turns)
        return Transcript(
            debate_id=self.id,
            seed_id=self.seed.id,
            sample=self._item.sample,
            prompt=self.seed.prompt,
            seed=self._item.seed_json,
            protocol=rules.name,
            outcome=ending.outcome,
            detail=detail,
            answer=final.answer if final else None,
            answer_turn=final.index if final else None,
            verified=bool(final and final.passed) if self.is_checked else None,
            cost_usd=sum(turn.cost_usd for turn in turns if not turn.borrowed),
            summarised=any(turn.act is Act.SUMMARY for turn in turns),
            turns=turns,
        )

    def has_reply(self, call: str, role: str, request: Request) -> bool:
        return self.is_replay and self._key(call, role, request) in self._stored

    def stored_reply(self, key: CallKey) -> Reply | None:
        return self._stored[key].reply if key in self._stored else None

    async def reply(self, call: str, role: str, request: Request) -> CallRecord:
        """From the journal if it is there, and otherwise bought."""
        caller, key = self.callers[role], self._key(call, role, request)
        if callbacks := self.session.callbacks:
            callbacks.call_begins(call, role, caller.spec.settings.id)
        stored = self._stored.get(key)
        if stored and not (stored.reply.stop is Stop.CUT_OFF and stored.max_tokens < request.max_tokens):
            return stored
        try:
            if (batcher := self._batchers.get(caller)) and batcher.takes(key):
                await batcher.enqueue(key, request, self._item.position)
                raise Parked
            record = await caller.buy(key, request, self._item.position, in_full=stored is not None)
        except ModelError as error:
            if error.cause in _ENDINGS:
                raise Ended(_ENDINGS[error.cause], f"{role}: {error}") from error
            raise
        if batcher:
            batcher.note_direct_reply(key)
        self.has_bought = True
        return record

    def _key(self, call: str, role: str, request: Request) -> CallKey:
        return CallKey(self.id, call, digest((role, request.system, request.messages)))

    async def _marks(self, final: Turn, turns: list[Turn]) -> list[Turn]:
        job = self.session.job
        branch = Branch(self, "marks.", job.rules.max_turns - len(turns), math.inf, referee=False)
        criteria: dict[Seat, str] = {branch.seat(MARKER): criterion for criterion in job.marks}
        discussion = [
            turn for turn in turns if turn.act in (Act.PROPOSAL, Act.REMARK, Act.REVIEW) and turn is not final
        ]
        opinions = list({turn.role: turn for turn in turns if turn.act is Act.REMARK}.values())  # each seat's last

        async def mark(seat: Seat) -> None:
            heard = opinions if criteria[seat] == "diversity" and opinions else discussion
            await seat.score(criteria[seat], about=final, hearing=heard)
            for turn in cast(Branch, seat.debate).turns:
                turn.criterion = criteria[seat]

        try:
            await branch.each(list(criteria), mark)
        except Ended as ending:  # one mark is missing, so the others must not label the answer
            self.session.progress.errors[f"unmarked ({ending.outcome})"] += 1
            for turn in branch.turns:
                turn.score = None
        return branch.turns


def _detail_of(outcome: Outcome, turns: list[Turn]) -> str | None:
    if outcome is Outcome.CLARIFICATION and turns:
        return without_command(turns[-1].text)
    if outcome is Outcome.CHECK_ERROR:
        return next(("; ".join(turn.verdict.findings) for turn in reversed(turns) if turn.verdict), None)
    return None


def _number_in_order(turns: list[Turn]) -> None:
    """Concurrent turns were numbered as they arrived. A transcript numbers them branch by branch."""
    places = {turn.index: place for place, turn in enumerate(turns)}
    if all(index == place for index, place in places.items()):
        return
    for turn in turns:
        turn.index = places[turn.index]
        turn.parent = None if turn.parent is None else places[turn.parent]
        turn.about = None if turn.about is None else places[turn.about]
        turn.quotes = tuple(places[index] for index in turn.quotes)
        turn.told = tuple(places[index] for index in turn.told)

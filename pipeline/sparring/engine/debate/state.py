"""What the branches and seats of one debate share."""

import itertools
from collections.abc import Mapping

import msgspec

from sparring.checks import answer_form
from sparring.engine.calls.batching import Batcher
from sparring.engine.calls.caller import Caller
from sparring.engine.session import SeatConfig, Session
from sparring.engine.store.journal import CallKey
from sparring.engine.store.queue import WorkItem
from sparring.models.interface import Request
from sparring.protocols.prompts import seed_slots, system_text, with_lessons
from sparring.records import Act, Outcome, Seed, SparringError, Turn
from sparring.records.digest import digest

_decode_seed = msgspec.json.Decoder(Seed).decode


class Ended(Exception):
    """Unwinds a protocol when a limit or a provider ends its debate."""

    def __init__(self, outcome: Outcome, detail: str | None = None) -> None:
        self.outcome, self.detail = outcome, detail


class LiveDebate:
    """A debate in progress: its seed, its stored replies, and the callers that buy new ones."""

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
        self.refused_for: str | None = None  # the seat and the category of its latest refusal that named one
        self.turn_numbers = itertools.count()
        self.item = item
        self.batchers = batchers
        self.stored = session.journal.records(item.debate_id)
        self.is_replay = bool(self.stored)

    def seed_slots(self, seat_config: SeatConfig) -> dict[str, str]:
        return seed_slots(seat_config.common, self.seed, checked=self.is_checked)

    def system_for(self, seat_config: SeatConfig) -> str:
        slots = {**self.seed_slots(seat_config), **seat_config.slots}
        system = system_text(seat_config.prompt, self.seed, slots, whole_reply=self.takes_whole_reply)
        return with_lessons(system, seat_config.lessons) if seat_config.lessons else system

    def borrowed_turn(self, call: str, act: Act, heard: str) -> Turn | None:
        """The proposal of an earlier run that stands in for this call."""
        proposals = self.session.proposals
        if not proposals or call.strip("0."):  # only the first step of the first branch, however deeply it is nested
            return None
        turn = proposals.first(self.item.seed_json, self.item.sample)
        if turn and (act is not Act.PROPOSAL or turn.heard != heard):
            raise SparringError("proposals: this run's debates do not open with the request that that run's answered.")
        return turn

    def has_reply(self, call: str, role: str, request: Request) -> bool:
        return self.is_replay and self._key(call, role, request) in self.stored

    def has_call(self, call: str) -> bool:
        """Whether any reply is stored for this place in the debate. A program's calls are named under it."""
        return any(key.call.partition("/")[0] == call for key in self.stored)

    def begin_call(self, call: str, role: str, request: Request) -> CallKey:
        """Every request passes through here, whether its reply is stored or will be bought."""
        if callbacks := self.session.callbacks:
            callbacks.call_begins(call, role, self.callers[role].spec.settings.id)
        return self._key(call, role, request)

    def _key(self, call: str, role: str, request: Request) -> CallKey:
        return CallKey(self.id, call, digest((role, request.system, request.messages)))

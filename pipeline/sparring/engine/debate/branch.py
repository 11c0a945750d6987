"""The debate as a protocol sees it. Each concurrent part is a branch with its own turns, clock and call keys, so that
what happens never depends on which reply arrives first."""

import asyncio
import math
import random
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, TypeVar, cast

from sparring.engine.debate.state import Ended, LiveDebate
from sparring.protocols import Rules, Seat
from sparring.protocols.debate import broken_off
from sparring.records import Outcome, Turn
from sparring.records.transcript import disputed

Result = TypeVar("Result")
NewSeat = Callable[[LiveDebate, "Branch", str], Seat]


class Branch:
    """A protocol's `Debate`: the whole of one, or a part that runs beside others."""

    def __init__(
        self, state: LiveDebate, new_seat: NewSeat, path: str, turns: int, seconds: float, referee: bool
    ) -> None:
        self._state, self._new_seat, self.seed = state, new_seat, state.seed
        self.turns: list[Turn] = []
        self.reviews: list[tuple[Turn, Turn]] = []  # each whole one, after the proposal that it read
        self.is_refereed = referee and state.is_checked
        self.seconds = 0.0  # counted from the recorded length of each call, so that a replay reads the same
        self._seconds_allowed = seconds
        self._path = path
        self._allowed = turns
        self._steps = self._draws = 0
        self._settled: Turn | None = None

    @property
    def turns_left(self) -> int:
        return self._allowed - len(self.turns)

    @property
    def seconds_left(self) -> float:
        return self._seconds_allowed - self.seconds

    @property
    def next_call(self) -> str:
        return f"{self._path}{self._steps}"

    @property
    def answer(self) -> Turn | None:
        if self._settled is not None:
            return self._settled
        answered = [turn for turn in self.turns if turn.answer is not None]
        if self.is_refereed and (passing := [turn for turn in answered if turn.passed]):
            doubted = disputed(self.turns)
            return min(passing, key=lambda turn: turn.index in doubted)
        return answered[-1] if answered else None

    def seat(self, role: str) -> Seat:
        return self._new_seat(self._state, self, role)

    def chance(self, probability: float) -> bool:
        self._draws += 1
        return probability >= 1 or random.Random(f"{self._state.id}/{self._path}{self._draws}").random() < probability

    def limit_before(self, turns: int) -> Outcome | None:
        if self.turns_left < turns:
            return Outcome.TURN_LIMIT
        return Outcome.TIME_LIMIT if self.seconds_left <= 0 else None

    def wrap_up(self) -> None:
        self._seconds_allowed = math.inf

    def settle(self, proposal: Turn) -> Outcome | None:
        if proposal.answer is not None:
            self._settled = proposal
        if outcome := broken_off(proposal):
            return outcome
        if not self.is_refereed or proposal.passed is False:
            return None
        return Outcome.SOLVED if proposal.passed else Outcome.CHECK_ERROR

    def take_call(self) -> str:
        """The key of the next call. Raises Ended when a limit allows none."""
        if limit := self.limit_before(1):
            raise Ended(limit)
        return self.take_step()

    async def each(
        self, seats: Sequence[Seat], act: Callable[[Seat], Awaitable[Result]], *, keep: int = 0
    ) -> list[Result]:
        step, turns = self.take_step(), max(0, self.turns_left - keep)
        branches = [
            self._fork(f"{step}.{n}.", len(range(n, turns, len(seats))), self.seconds_left, self.is_refereed)
            for n in range(len(seats))
        ]
        live_seats = cast(Sequence[Any], seats)  # to a protocol, `debate` is read-only
        for seat, branch in zip(live_seats, branches, strict=True):
            seat.debate = branch
        # All are awaited to their end: a reply that is paid for must be stored, whatever became of the others.
        results = await asyncio.gather(*map(act, seats), return_exceptions=True)
        for seat in live_seats:
            seat.debate = self
        self._join(branches)
        errors = [result for result in results if isinstance(result, BaseException)]
        if errors:  # a debate has not ended while any branch of it is unfinished
            raise next((error for error in errors if not isinstance(error, Ended)), errors[0])
        return cast(list[Result], results)

    async def attempt(self, rules: Rules) -> Turn | None:
        if limit := self.limit_before(1):
            raise Ended(limit)
        turns, seconds = min(self.turns_left, rules.max_turns), min(self.seconds_left, rules.max_seconds or math.inf)
        branch = self._fork(f"{self.take_step()}.", turns, seconds, rules.referee and self.is_refereed)
        branch.reviews = self.reviews  # attempts follow one another, so each knows of those before it
        await branch.play(rules)
        self._join([branch])
        return branch.answer

    async def play(self, rules: Rules) -> Ended:
        try:
            return Ended(await rules.play(self))
        except Ended as ending:
            return ending

    def take_step(self) -> str:
        step = self.next_call
        self._steps += 1
        return step

    def _fork(self, path: str, turns: int, seconds: float, referee: bool) -> "Branch":
        return Branch(self._state, self._new_seat, path, turns, seconds, referee)

    def _join(self, branches: list["Branch"]) -> None:
        for branch in branches:
            self.turns += branch.turns
        self.seconds += max((branch.seconds for branch in branches), default=0)

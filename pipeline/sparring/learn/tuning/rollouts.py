"""Plays the debates that an optimiser asks for. The optimiser has threads of its own, and the engine an event loop.

A debate's id comes from its seed and sample, never from its prompts or from the order of asking. So a search that is
run again finds every reply in the journal, and two candidates share each reply up to the first request in which they
differ. That also spares money, and takes chance out of their comparison.
"""

import asyncio
import copy
import dataclasses
import itertools
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TypeVar, cast

import msgspec

from sparring.engine.bridge import Bridge
from sparring.engine.calls.budget import Unaffordable
from sparring.engine.calls.caller import close_callers, open_callers
from sparring.engine.debate.play import play, why_broken
from sparring.engine.debate.state import LiveDebate
from sparring.engine.session import SeatConfig, Session
from sparring.engine.store.journal import CallKey
from sparring.engine.store.queue import WorkItem
from sparring.learn.prompts_file import PromptsFile, with_tuned_prompts
from sparring.models.interface import ModelError, Reply, Request
from sparring.programs.host import Halt
from sparring.records import Seed, SparringError, Transcript
from sparring.records.digest import digest

Result = TypeVar("Result")

WRITER = "(writer)"  # no seat can have this name


class RolloutRunner:
    """Stands in for the scheduler while an optimiser decides which debates are played."""

    def __init__(self, session: Session, writer: SeatConfig | None, work: Callable[["RolloutRunner"], None]) -> None:
        """`work` runs in a thread. It, and any threads that it starts, may call every method but `run`."""
        self.session = session
        self._work = work
        self._callers = open_callers(self._with_seats({**session.job.seats, **({WRITER: writer} if writer else {})}))
        self._one_at_a_time: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._room = asyncio.Semaphore(session.job.debates_at_once)
        self._positions = itertools.count()
        self._bridge: Bridge

    async def run(self) -> None:
        self._bridge = Bridge()
        self.session.progress.start_clock()
        try:
            await self._bridge.serve(asyncio.to_thread(self._work_until_aborted))
        finally:
            await close_callers(self.session, self._callers)

    def play(self, prompts: PromptsFile, debates: Sequence[tuple[Seed, int]]) -> list[Transcript]:
        """The debates of these seeds and samples, just as `run` would play them with these prompts."""
        session = self._with_seats(with_tuned_prompts(self.session.job.seats, prompts))
        return self._awaited(lambda: [self._debate(session, *debate) for debate in debates])

    def ask(self, request: Request, draw: int) -> Reply:
        """The writer's reply. Each `draw` of the same request is a reply of its own."""
        return self._awaited(lambda: [self._writers_reply(request, draw)])[0]

    def on_engine_thread(self, act: Callable[[], None]) -> None:
        async def acting() -> None:
            act()

        self._awaited(lambda: [acting()])

    def aborted(self, reason: str) -> Halt:
        """Stop the session, and give what to raise."""
        self.on_engine_thread(lambda: self.session.stop_signal.stop(reason))
        return Halt()

    @contextmanager
    def any_error_aborts(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            reason = str(error) if isinstance(error, SparringError) else f"The optimiser broke: {error!r}"
            raise self.aborted(reason) from error

    def _work_until_aborted(self) -> None:
        with suppress(Halt), self.any_error_aborts():
            self._work(self)

    def _with_seats(self, seats: dict[str, SeatConfig]) -> Session:
        session = copy.copy(self.session)
        session.job = dataclasses.replace(session.job, seats=seats)
        return session

    def _awaited(self, jobs: Callable[[], list[Awaitable[Result]]]) -> list[Result]:
        """Run the jobs on the loop, and wait for them here."""
        results = self._bridge.on_loop(lambda: asyncio.gather(*jobs(), return_exceptions=True))
        if self.session.stop_signal.reason:  # as after any job that failed
            raise Halt
        return cast(list[Result], results)

    async def _debate(self, session: Session, seed: Seed, sample: int) -> Transcript:
        debate_id, progress = f"{digest(seed)[:20]}-{sample}", session.progress
        with self._any_failure_stops(f"seed {seed.id}"):
            async with self._one_at_a_time[debate_id], self._room:
                session.stop_signal.check()
                session.journal.index_replies()
                item = WorkItem(next(self._positions), debate_id, sample, msgspec.json.encode(seed).decode())
                transcript = await play(LiveDebate(item, session, self._callers, {}))
        progress.finished += 1
        progress.verified += bool(transcript.counts_as_verified)
        return transcript

    async def _writers_reply(self, request: Request, draw: int) -> Reply:
        caller, journal = self._callers[WRITER], self.session.journal
        asked = digest((caller.spec.identity(), request.system, request.messages))
        key = CallKey(f"writer-{asked}", str(draw), asked)
        with self._any_failure_stops(f"writer ({caller.spec.settings.id})"):
            journal.index_replies()
            stored = journal.records(key.debate).get(key)
            if stored and not stored.is_short_of(request.max_tokens):
                return stored.reply
            return (await caller.buy(key, request, next(self._positions))).reply

    @contextmanager
    def _any_failure_stops(self, subject: str) -> Iterator[None]:
        """A debate that could not be played has no score, and the search cannot go on without one."""
        try:
            yield
        except Exception as error:
            reason = why_broken(error)
            if isinstance(error, Unaffordable):
                reason = f"budget.usd={self.session.budget.cap_usd:g} does not cover the next call. Raise budget.usd."
            elif isinstance(error, ModelError):
                reason = f"{subject}: a call failed ({error}). Check the service and the model's settings."
            self.session.stop_signal.stop(reason)
            raise

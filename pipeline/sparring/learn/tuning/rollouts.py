"""Plays the debates that an optimiser asks for. The optimiser has threads of its own, and the engine an event loop.

A debate's id comes from its seed and sample, never from its prompts or from the order of asking. So a search that is
run again finds every reply in the journal, and two candidates share each reply up to the first request in which they
differ. That also spares money, and takes chance out of their comparison.
"""

import asyncio
import concurrent.futures
import copy
import dataclasses
import itertools
from collections import defaultdict
from collections.abc import Callable, Coroutine, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

import msgspec

from sparring.engine.calls.budget import Unaffordable
from sparring.engine.calls.caller import open_callers
from sparring.engine.debate.play import play
from sparring.engine.debate.state import LiveDebate
from sparring.engine.session import SeatConfig, Session
from sparring.engine.stop import Stopped
from sparring.engine.store.journal import CallKey
from sparring.engine.store.queue import WorkItem
from sparring.learn.prompts_file import PromptsFile, with_tuned_prompts
from sparring.models.interface import ModelError, Reply, Request
from sparring.records import Seed, SparringError, Transcript
from sparring.records.digest import digest

Result = TypeVar("Result")

WRITER = "(writer)"  # no seat can have this name
_DEBATES_A_SLOT = 2


class Aborted(BaseException):
    """Unwinds an optimiser once the latch is set. DSPy would catch an Exception, and score it as zero."""


class RolloutRunner:
    def __init__(self, session: Session, writer: SeatConfig | None, work: Callable[["RolloutRunner"], None]) -> None:
        """`work` runs in a thread. It, and any threads that it starts, may call every method but `run`."""
        self.session = session
        self._work = work
        self._callers = open_callers(self._with_seats({**session.job.seats, **({WRITER: writer} if writer else {})}))
        self._one_at_a_time: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._room = asyncio.Semaphore(_DEBATES_A_SLOT * session.job.concurrency)
        self._positions = itertools.count()
        self._tasks: set[asyncio.Task[Any]] = set()
        self._over: concurrent.futures.Future[Any] = concurrent.futures.Future()
        self._loop: asyncio.AbstractEventLoop

    async def run(self) -> None:
        self._loop = asyncio.get_running_loop()
        self.session.progress.start_clock()
        try:
            await asyncio.to_thread(self._work_until_aborted)
            while self._tasks:  # calls in flight are paid for, so they must land
                await asyncio.wait(self._tasks)
        finally:
            self._over.set_result(None)
            for task in self._tasks:
                task.cancel()
            await asyncio.gather(*self._tasks, return_exceptions=True)
            with suppress(Stopped):
                self.session.journal.commit()
            for caller in set(self._callers.values()):
                await caller.model.close()

    def play(self, prompts: PromptsFile, debates: Sequence[tuple[Seed, int]]) -> list[Transcript]:
        """The debates of these seeds and samples, just as `run` would play them with these prompts."""
        session = self._with_seats(with_tuned_prompts(self.session.job.seats, prompts))
        return self._awaited(lambda: [self._debate(session, seed, sample) for seed, sample in debates])

    def ask(self, request: Request, draw: int) -> Reply:
        """The writer's reply. Each `draw` of the same request is a reply of its own."""
        return self._awaited(lambda: [self._writers_reply(request, draw)])[0]

    def on_engine_thread(self, act: Callable[[], None]) -> None:
        async def acting() -> None:
            act()

        self._awaited(lambda: [acting()])

    def aborted(self, reason: str) -> Aborted:
        """Latch the stop, and give what to raise."""
        self.on_engine_thread(lambda: self.session.stop_signal.stop(reason))
        return Aborted()

    @contextmanager
    def any_error_aborts(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            reason = str(error) if isinstance(error, SparringError) else f"The optimiser broke: {error!r}"
            raise self.aborted(reason) from error

    def _work_until_aborted(self) -> None:
        with suppress(Aborted), self.any_error_aborts():
            self._work(self)

    def _with_seats(self, seats: dict[str, SeatConfig]) -> Session:
        session = copy.copy(self.session)
        session.job = dataclasses.replace(session.job, seats=seats)
        return session

    def _awaited(self, jobs: Callable[[], list[Coroutine[Any, Any, Result]]]) -> list[Result]:
        """Run the jobs on the loop, and wait for them here."""
        done: concurrent.futures.Future[list[Any]] = concurrent.futures.Future()

        def start() -> None:
            tasks = [asyncio.create_task(job) for job in jobs()]
            self._tasks.update(tasks)
            for task in tasks:
                task.add_done_callback(self._tasks.discard)
            gathered = asyncio.gather(*tasks, return_exceptions=True)
            gathered.add_done_callback(lambda _: done.set_result(gathered.result()))

        with suppress(RuntimeError):  # the loop is closed
            self._loop.call_soon_threadsafe(lambda: None if self._over.done() else start())
        concurrent.futures.wait([done, self._over], return_when=concurrent.futures.FIRST_COMPLETED)
        if self.session.stop_signal.reason or self._over.done():
            raise Aborted
        return done.result()

    async def _debate(self, session: Session, seed: Seed, sample: int) -> Transcript:
        debate_id, progress = f"{digest(seed)[:20]}-{sample}", session.progress
        with self._any_failure_stops(f"seed {seed.id}"):
            async with self._one_at_a_time[debate_id], self._room:
                session.stop_signal.check()
                session.journal.index_replies()
                item = WorkItem(next(self._positions), debate_id, sample, msgspec.json.encode(seed).decode())
                transcript = await play(LiveDebate(item, session, self._callers, {}))
        progress.finished += 1
        progress.verified += bool(transcript.verified)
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
            self.session.stop_signal.stop(self._reason(error, subject))
            raise

    def _reason(self, error: Exception, subject: str) -> str:
        match error:
            case Unaffordable():
                return f"budget.usd={self.session.budget.cap_usd:g} does not cover the next call. Raise budget.usd."
            case SparringError():
                return str(error)
            case ModelError():
                return f"{subject}: a call failed ({error}). Check the service and the model's settings."
        return f"{subject}: the debate broke: {error!r}"

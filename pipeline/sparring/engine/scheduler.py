"""Decides when each debate starts, and sees a session through to its end."""

import asyncio
import logging
from contextlib import suppress

from sparring.engine.calls.batching import Batcher, Parked, all_of
from sparring.engine.calls.budget import Oversized, Unaffordable
from sparring.engine.calls.caller import Caller, close_callers, open_callers
from sparring.engine.debate.play import play, why_broken
from sparring.engine.debate.state import LiveDebate
from sparring.engine.progress import SKIPS_NAMED
from sparring.engine.session import Session
from sparring.engine.stop import Stopped
from sparring.engine.store.queue import WorkItem, WorkQueue
from sparring.models.interface import ModelError
from sparring.records import Outcome, SparringError, Status, Stop, Transcript
from sparring.records.wording import usd

log = logging.getLogger(__name__)

_MOST_HELD_BACK = 1000
_DEBATES_TO_KNOW_COSTS = 20
_LOOK_AGAIN_S = 0.05
_FAILURES = frozenset(
    {Outcome.CONTEXT_OVERFLOW, Outcome.REFUSAL, Outcome.CUT_OFF, Outcome.EMPTY, Outcome.UNREADABLE, Outcome.CHECK_ERROR}
)


class Scheduler:
    """Starts a queue's debates in this process, as slots and money allow."""

    def __init__(self, session: Session, queue: WorkQueue) -> None:
        self._session = session
        self._queue = queue
        self._progress = session.progress
        self._callers: dict[str, Caller] = {}
        self._batchers: dict[Caller, Batcher] = {}
        self._running = self._parked = 0
        self._first_debate_over = False
        self._costliest_usd = 0.0
        self.failed: set[str] = set()
        self.oversized: dict[str, float] = {}  # debates that were passed over, each with its call's worst case
        self._changed = asyncio.Event()
        queue.count_into(self._progress)
        if not self._progress.is_done or session.journal.open_batches:
            session.journal.set_room_aside(session.job.concurrency)
            self._callers = open_callers(session)  # before the event loop, under which Ctrl-C could not end a download
            batching = (each for each in dict.fromkeys(self._callers.values()) if each.spec.provider.has_batches)
            self._batchers = {caller: Batcher(caller, session) for caller in batching}

    async def run(self) -> None:
        try:
            with suppress(Stopped):
                await self._rounds()
        finally:
            await close_callers(self._session, self._callers)
            self._queue.count_into(self._progress)  # a model that turned down every seed has had its debates reopened

    async def _rounds(self) -> None:
        """Without batches or stages there is one round."""
        await all_of(batcher.collect_earlier() for batcher in self._batchers.values())
        self._progress.start_clock()
        while True:
            await self._play_round()
            self._session.stop_signal.check()
            if self._parked:
                self._session.journal.commit()
                await all_of(batcher.run_round() for batcher in self._batchers.values())
            elif not self._queue.grow(self._progress):
                break
        if self.oversized and not self._progress.out_of_money:  # all that is left needs more money
            self._progress.out_of_money, self._session.budget.wanted_usd = True, min(self.oversized.values())

    async def _play_round(self) -> None:
        self._parked, self._progress.out_of_money = 0, False
        self._session.journal.index_replies()
        async with asyncio.TaskGroup() as debates:
            for item in self._queue.unfinished():
                while self._running and not self._has_room():
                    await self._next_change()
                if not self._has_room():
                    break
                if item.debate_id in self.failed or item.debate_id in self.oversized:
                    continue
                self._running += 1
                debates.create_task(self._play(item))

    async def _next_change(self) -> None:
        """The end of a debate is noticed at once; a first reply, or a model that is held back, by the clock."""
        self._changed.clear()
        timer = asyncio.get_running_loop().call_later(_LOOK_AGAIN_S, self._changed.set)
        await self._changed.wait()
        timer.cancel()

    def _has_room(self) -> bool:
        session, progress = self._session, self._progress
        started = self._running + self._parked
        if session.stop_signal.reason or progress.out_of_money:
            return False
        if self._running - self._held_back() >= session.job.debates_at_once:
            return False
        if progress.target is not None and progress.verified + started >= progress.target:
            return False
        if not started:
            return True
        # The first debate goes alone until each model has answered, so that a wrong key costs one call.
        if self._running and not self._first_debate_over and not all(c.pace.proven for c in self._callers.values()):
            return False
        return not session.budget.is_tight and (started + 1) * self._debate_usd(started) <= session.budget.unspent_usd

    def _debate_usd(self, started: int) -> float:
        """What to set aside for each started debate: enough to reach its turn limit, until most are known not to."""
        progress = self._progress
        to_the_limit = self._session.job.rules.max_turns * progress.calls_usd / max(1, progress.calls)
        known = progress.newly_finished >= max(_DEBATES_TO_KNOW_COSTS, 2 * started)
        return min(to_the_limit, self._costliest_usd) if known else to_the_limit

    def _held_back(self) -> int:
        """Debates that wait on a later seat's own limits, and so should not keep the opening seat idle."""
        opener, *later = self._callers.values()
        held = sum(len(caller.pace.queue) for caller in {*later} - {opener} if caller.pace.is_holding_back)
        return min(held, _MOST_HELD_BACK)

    async def _play(self, item: WorkItem) -> None:
        try:
            debate = LiveDebate(item, self._session, self._callers, self._batchers)
            self._finish(transcript := await play(debate))
            if not debate.has_bought:  # a long replay makes no call, so nothing else would commit it
                await self._session.journal.synced()
            self._first_debate_over |= debate.has_bought and all(t.stop is not Stop.REFUSAL for t in transcript.turns)
        except Parked:
            self._parked += 1
        except Oversized as error:
            self.oversized[debate.id] = error.worst_usd
            self._skip(debate.seed.id, f"its prompt is so large that one call could cost {usd(error.worst_usd)}")
        except Unaffordable:
            self._progress.out_of_money = True
        except Stopped:
            pass
        except ModelError as error:  # left unfinished, for the next session to try again
            self._progress.last_error = str(error)
            self.failed.add(item.debate_id)
            self._skip(debate.seed.id, error.label, str(error))
            self._session.journal.add_trouble(item.debate_id)
        except Exception as error:  # stop in good order, so that no reply is lost
            if not isinstance(error, SparringError):
                log.info("Debate %s broke: %s", item.debate_id, type(error).__name__)
            self._session.stop_signal.stop(why_broken(error))
        finally:
            self._running -= 1
            self._changed.set()

    def _skip(self, seed_id: str, cause: str, detail: str | None = None) -> None:
        """A provider's own words may quote the prompt, so they stay out of the log."""
        log.info("Seed %.200r was skipped: %s", seed_id, cause)
        self._progress.skipped += 1
        if len(self._progress.first_skipped) < SKIPS_NAMED:
            self._progress.first_skipped.append((seed_id, detail or cause))

    def _finish(self, transcript: Transcript) -> None:
        if transcript.outcome in _FAILURES:
            if transcript.turns:
                log.info("A debate of seed %.200r failed: %s", transcript.seed_id, transcript.outcome)
            else:
                self._skip(transcript.seed_id, transcript.outcome, transcript.detail)
        self._session.journal.add_transcript(transcript, self._good_for(transcript))
        progress = self._progress
        self._costliest_usd = max(self._costliest_usd, transcript.cost_usd)
        progress.finished += 1
        progress.verified += bool(transcript.counts_as_verified)
        progress.newly_finished += 1
        progress.newly_finished_usd += transcript.cost_usd

    def _good_for(self, transcript: Transcript) -> str | None:
        turns = transcript.turns
        if any(turn.verdict and turn.verdict.status is Status.ERROR for turn in turns):
            return self._queue.session_id  # replaying it is free, and the checker may have been mended
        hit_a_limit = transcript.outcome is Outcome.CONTEXT_OVERFLOW or any(t.stop is Stop.CUT_OFF for t in turns)
        return self._queue.limits if hit_a_limit and not transcript.verified else None

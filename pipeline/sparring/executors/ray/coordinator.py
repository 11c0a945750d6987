"""Plays a run in rounds: split what is unfinished into shards, lease the money and the rates, and merge the shards.

Most runs need one round. A dead worker, a lease that ran out, a target or a new stage calls for another.
"""

import asyncio
import itertools
import logging
import math
import os
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec
import ray
from ray.exceptions import RayError

from sparring.engine.process import ProgressReporter
from sparring.engine.progress import Progress
from sparring.engine.session import Job, Session
from sparring.engine.stop import Stopped, StopSignal
from sparring.engine.store.journal import DebateRow
from sparring.engine.store.queue import WorkItem, WorkQueue
from sparring.engine.store.shards import merge_shards, split
from sparring.executors.ray.worker import Lease, LeaseResult, Worker, WorkerConfig, fingerprint_of
from sparring.records import SparringError
from sparring.runs.settings import RunSettings

log = logging.getLogger(__name__)

_REPORT_EVERY_S = 1.0
_MOST_FAILED_ROUNDS = 3
_CALLS_IN_A_LEASE = 8  # at the least; as the money runs down, fewer workers share it
_SUMMED = ("finished", "verified", "calls", "calls_usd", "newly_finished", "newly_finished_usd")
_SUMMED_FAILURES = ("errors", "skipped", "first_skipped")
_WAIT_FOR_ANY_S, _WAIT_FOR_ALL_S, _LOOK_AGAIN_S = 300, 20, 0.1
_FAILED_STARTS_A_WORKER = 2

Actor = Any


class Coordinator:
    """Hands shards to the workers, and adds up their progress."""

    def __init__(self, settings: RunSettings, session: Session, queue: WorkQueue, reporter: ProgressReporter) -> None:
        fingerprint = fingerprint_of(settings, session.job, session.grader)
        self._config = WorkerConfig(Path.cwd(), msgspec.json.encode(settings), fingerprint, queue.session_id)
        self._pool = WorkerPool(session.job, settings.ray.workers, session.stop_signal)
        self._concurrency = settings.concurrency
        self._session, self._queue, self._reporter = session, queue, reporter
        self._failed: set[str] = set()
        self._reports: dict[Path, Progress] = {}
        self._progress, self._before_round = session.progress, Progress()
        rpms = [seat_config.spec.settings.rpm for seat_config in session.job.seats.values()]
        self._seconds_a_call = 60 / min(filter(None, rpms), default=math.inf)
        self._is_proven = all(seat_config.spec.is_local for seat_config in session.job.seats.values())

    async def run(self) -> None:
        try:
            with suppress(Stopped):
                await self._rounds()
        except SparringError as error:
            self._session.stop_signal.stop(str(error))
        finally:
            self._pool.stop_all()
            self._merge()

    async def _rounds(self) -> None:
        budget, progress = self._session.budget, self._progress
        most, failed_rounds = min(self._pool.size, self._concurrency, self._workers_within_exposure()), 0
        while seeds := self._seeds_due(most) or (self._queue.grow(progress) and self._seeds_due(most)):
            actors = await self._pool.wait_ready(seeds)
            if not progress.seconds:
                self._reporter.tell(f"Ray workers: {len(actors):,}")
                progress.start_clock()
            calls = progress.calls
            returns = await self._round(actors)
            self._session.stop_signal.check()
            failed_rounds = failed_rounds + 1 if None in returns and progress.calls == calls else 0
            if failed_rounds >= _MOST_FAILED_ROUNDS:
                raise SparringError(
                    f"Ray's workers keep dying ({progress.last_error}). Check their memory, and Ray's logs."
                )
            if wanted := [each.wanted_usd for each in returns if each and each.wanted_usd is not None]:
                budget.wanted_usd = max(wanted)
                progress.out_of_money = len(returns) == 1
                if progress.out_of_money:
                    return
                most = max(1, min(most, int(budget.free_usd / (_CALLS_IN_A_LEASE * budget.wanted_usd))))
            if self._seeds_due(1):  # each worker's next call was not due for this long
                await self._session.stop_signal.sleep(self._seconds_a_call * len(returns))

    def _workers_within_exposure(self) -> int:
        """Each may always have one call in flight, however small its lease."""
        seats, limit_usd = self._session.job.seats.values(), self._session.exposure.limit_usd
        worst = max(seat_config.pricing.worst(0, seat_config.spec.max_tokens) for seat_config in seats)
        return max(1, int(min(limit_usd / worst, self._pool.size))) if worst else self._pool.size

    def _due(self) -> Iterator[WorkItem]:
        """For a target, only as many as could all be needed, which are the debates that one process would start."""
        progress = self._progress
        items = (item for item in self._queue.unfinished() if item.debate_id not in self._failed)
        return itertools.islice(items, progress.target and max(0, progress.target - progress.verified))

    def _seeds_due(self, most: int) -> int:
        return sum(1 for _ in itertools.islice(itertools.groupby(self._due(), lambda item: item.seed_json), most))

    async def _round(self, actors: list[Actor]) -> list[LeaseResult | None]:
        """None stands for a worker that died."""
        shards = split(self._session.journal, self._due(), len(actors))
        usd, count = max(0, self._session.budget.free_usd) / len(shards), len(shards)
        self._before_round = replace(self._progress, errors=Counter(self._progress.errors))
        plays: list[asyncio.Task[LeaseResult | None]] = []
        async with asyncio.TaskGroup() as group:
            for turn, (actor, shard) in enumerate(zip(actors, shards, strict=True)):
                lease = Lease(shard, usd, (self._concurrency + turn) // count, 1 / count)
                plays.append(group.create_task(self._play(actor, lease)))
                with suppress(Stopped):
                    # The first worker goes alone until it has finished a debate, so that a wrong key costs one call.
                    while not self._is_proven and not plays[0].done():
                        await self._session.stop_signal.sleep(0.05)
                    await self._session.stop_signal.sleep(self._seconds_a_call)
                if self._session.stop_signal.reason:
                    break
        self._merge()
        return [play.result() for play in plays]

    async def _play(self, actor: Actor, lease: Lease) -> LeaseResult | None:
        stop_signal = self._session.stop_signal
        playing = asyncio.ensure_future(actor.play.remote(self._config, lease))
        try:
            over = False
            while not over:
                over = bool((await asyncio.wait([playing], timeout=_REPORT_EVERY_S / (1 if self._is_proven else 5)))[0])
                progress, rows, lines = await actor.report.remote(stop_signal.reason is not None, over)
                self._note(lease.shard, progress, rows)
                for line in lines:
                    log.info("%s", line)
            returned: LeaseResult = playing.result()
        except RayError as error:
            self._pool.stop(actor)
            cause = self._progress.last_error = _last_line(error)
            self._reporter.tell(f"A Ray worker was lost ({cause}). Its seeds go to the next round.")
            return None
        finally:
            if not playing.cancel():
                playing.exception()  # or asyncio would log it
        if returned.stopped:
            stop_signal.stop(returned.stopped)
        self._failed |= returned.failed
        self._progress.last_error = returned.last_error or self._progress.last_error
        return returned

    def _note(self, shard: Path, report: Progress, rows: list[DebateRow]) -> None:
        """Finished debates enter the run's journal at once, for those who read it while the run goes on."""
        journal, progress = self._session.journal, self._progress
        for row in rows:
            journal.add_debate(row)
        if rows:
            with suppress(Stopped):
                journal.commit()
        self._reports[shard] = report
        self._is_proven |= bool(report.newly_finished and report.calls)
        journal.in_shards_usd = sum(each.spent_usd for each in self._reports.values())
        progress.waits = {model: cause for each in self._reports.values() for model, cause in each.waits.items()}
        for name in _SUMMED + _SUMMED_FAILURES:
            parts = (getattr(each, name) for each in self._reports.values())
            setattr(progress, name, sum(parts, getattr(self._before_round, name)))

    def _merge(self) -> None:
        merge_shards(self._session.journal)
        self._reports.clear()
        self._queue.count_into(self._progress)


class WorkerPool:
    """Ray actors, each with a share of a CPU or a GPU, which are started once and replaced when they die."""

    def __init__(self, job: Job, workers: int | None, stop_signal: StopSignal) -> None:
        resources = ray.cluster_resources()
        needs_gpu = resources.get("GPU") and any(seat_config.spec.is_local for seat_config in job.seats.values())
        places = max(1, int(resources.get("GPU" if needs_gpu else "CPU", 1)))
        self.size = workers or places
        claim = {"num_gpus" if needs_gpu else "num_cpus": math.floor(100 / math.ceil(self.size / places)) / 100}
        self._actor_class = ray.remote(Worker).options(max_concurrency=2, scheduling_strategy="SPREAD", **claim)
        self._variables = _variables_of(job)
        self._stop_signal = stop_signal
        self._failed_starts = 0
        self._started: dict[Actor, asyncio.Future[None]] = {}

    async def wait_ready(self, wanted: int) -> list[Actor]:
        """As many as are ready in good time. Those that wait for room on the cluster may join a later round."""
        waiting_since, patience_s = time.monotonic(), _WAIT_FOR_ALL_S if len(self._started) < wanted else 0
        first_ready_at = math.inf
        while True:
            while len(self._started) < wanted:
                self._start_worker()
            ready, now = self._ready(), time.monotonic()
            first_ready_at = min(first_ready_at, now) if ready else math.inf
            if len(ready) >= wanted or now >= first_ready_at + patience_s:
                self._failed_starts = 0
                return ready[:wanted]
            if not ready and now > waiting_since + _WAIT_FOR_ANY_S:
                raise SparringError(f"Ray found no room for a worker in {_WAIT_FOR_ANY_S} s. See `ray status`.")
            await self._stop_signal.sleep(_LOOK_AGAIN_S)

    def stop(self, actor: Actor) -> None:
        self._started.pop(actor).cancel()
        ray.kill(actor)

    def stop_all(self) -> None:
        for actor in list(self._started):
            self.stop(actor)

    def _start_worker(self) -> None:
        actor: Actor = self._actor_class.remote()
        # Not an argument of the constructor, which Ray would store.
        self._started[actor] = asyncio.ensure_future(actor.take_environment.remote(self._variables))

    def _ready(self) -> list[Actor]:
        for actor, started in list(self._started.items()):
            if started.done() and (error := started.exception()):  # perhaps only because its node went away
                self.stop(actor)
                self._failed_starts += 1
                if self._failed_starts > _FAILED_STARTS_A_WORKER * self.size:
                    raise SparringError(
                        f"Ray's workers cannot start ({_last_line(error)}). Install sparring on every node."
                    )
        return [actor for actor, started in self._started.items() if started.done()]


def _last_line(error: BaseException) -> str:
    return str(error).strip().rpartition("\n")[2]


def _variables_of(job: Job) -> dict[str, str | None]:
    names = [
        name
        for spec in (seat_config.spec for seat_config in job.seats.values())
        for name in (*spec.provider.variables, spec.settings.key_env)
    ]
    return {name: os.environ.get(name) for name in names if name}

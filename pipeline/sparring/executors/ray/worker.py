"""What runs in each Ray actor: the engine, on one shard at a time."""

import copy
import logging
import os
import queue
from dataclasses import dataclass, replace
from logging.handlers import QueueHandler
from pathlib import Path

import msgspec

from sparring.checks import Grader
from sparring.engine.process import drive, fewer_collections
from sparring.engine.progress import Progress
from sparring.engine.scheduler import Scheduler
from sparring.engine.session import Job, SeatConfig, Session
from sparring.engine.stop import Stopped, StopSignal
from sparring.engine.store.journal import DebateRow, Journal
from sparring.engine.store.shards import ShardQueue, open_shard
from sparring.records import SparringError
from sparring.records.digest import digest
from sparring.runs.settings import RunSettings
from sparring.runs.setup import identity_of, job_of


@dataclass(frozen=True)
class WorkerConfig:
    """What a worker needs to know of the run. It holds no key, as Ray may keep a large argument on disk."""

    directory: Path  # from which the settings' paths start
    settings: bytes
    fingerprint: str
    session_id: str


@dataclass(frozen=True)
class Lease:
    """A shard, with the money, slots and rate that its worker may use."""

    shard: Path
    usd: float
    concurrency: int
    share_of_rate: float


@dataclass(frozen=True)
class LeaseResult:
    """How a worker's turn at a shard ended."""

    stopped: str | None = None
    wanted_usd: float | None = None  # where the lease ran out, the worst case of the next call
    failed: frozenset[str] = frozenset()
    last_error: str | None = None


def fingerprint_of(settings: RunSettings, job: Job, grader: Grader) -> str:
    """Differs on a node that has another copy of the checks, a checker, a protocol or a prompt file."""
    return digest((identity_of(settings, job), grader.version))


class Worker:
    """A Ray actor, whose `play` and `report` run on different threads."""

    def __init__(self) -> None:
        self.wants_to_stop = False
        self._progress = Progress()
        self._finished: queue.SimpleQueue[list[DebateRow]] = queue.SimpleQueue()
        self._logged: queue.SimpleQueue[logging.LogRecord] = queue.SimpleQueue()
        engine_log = logging.getLogger("sparring.engine")
        engine_log.setLevel(logging.INFO)
        engine_log.addHandler(QueueHandler(self._logged))
        self._last_row = 0

    def take_environment(self, variables: dict[str, str | None]) -> None:
        """The coordinator's keys and addresses replace the node's own, so that no key goes to another address."""
        for name, value in variables.items():
            os.environ.pop(name, None)
            if value is not None:
                os.environ[name] = value

    def play(self, config: WorkerConfig, lease: Lease) -> LeaseResult:
        stop_signal = StopSignal()
        try:
            return self._play(config, lease, stop_signal)
        except Stopped:
            return LeaseResult(stop_signal.reason)
        except (SparringError, OSError, msgspec.ValidationError) as error:
            return LeaseResult(f"On {os.uname().nodename}, {error}")

    def report(self, stop: bool, last: bool) -> tuple[Progress, list[DebateRow], list[str]]:
        """How far it is, with the debates finished and the lines logged since the last report."""
        self.wants_to_stop |= stop
        progress, self._progress = self._progress, Progress() if last else self._progress
        rows = [row for _ in range(self._finished.qsize()) for row in self._finished.get()]
        return progress, rows, [self._logged.get().getMessage() for _ in range(self._logged.qsize())]

    def tell(self, news: str) -> None:
        """The coordinator has said the same."""

    def watch(self, progress: Progress) -> None:
        self._progress = copy.deepcopy(progress)
        self._last_row, rows = self._journal.debates_after(self._last_row)
        self._finished.put(rows)

    def _play(self, config: WorkerConfig, lease: Lease, stop_signal: StopSignal) -> LeaseResult:
        if not (config.directory.is_dir() and lease.shard.is_dir()):
            raise SparringError(f"{config.directory} and {lease.shard.parents[1]} must be shared with the coordinator.")
        os.chdir(config.directory)
        settings = msgspec.json.decode(config.settings, type=RunSettings)
        job = job_of(msgspec.structs.replace(settings, concurrency=lease.concurrency), self.tell)
        with (
            fewer_collections(),
            Grader.for_task(settings.task) as grader,
            open_shard(lease.shard, stop_signal) as journal,
        ):
            if fingerprint_of(settings, job, grader) != config.fingerprint:
                raise SparringError("sparring or a file that the run names differs from the coordinator's copy.")
            self._journal: Journal = journal
            self._last_row = 0
            seats = {role: _slowed(seat_config, lease.share_of_rate) for role, seat_config in job.seats.items()}
            session = Session(replace(job, seats=seats, cap_usd=lease.usd, target=None), journal, grader, stop_signal)
            scheduler = Scheduler(session, ShardQueue(journal, job.limits, config.session_id))
            drive(scheduler.run, session, self)
        wanted_usd = session.budget.wanted_usd if session.progress.out_of_money else None
        return LeaseResult(stop_signal.reason, wanted_usd, frozenset(scheduler.failed), session.progress.last_error)


def _slowed(seat_config: SeatConfig, share: float) -> SeatConfig:
    given = seat_config.spec.settings
    leased = msgspec.structs.replace(given, rpm=given.rpm and given.rpm * share, tpm=given.tpm and given.tpm * share)
    return replace(seat_config, spec=replace(seat_config.spec, settings=leased))

"""One job of a sweep, in whichever process or machine the launcher chose."""

import fcntl
import logging
import os
import signal
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path

import msgspec
from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig

from sparring.api.config import typed
from sparring.api.plan import Plan, plan
from sparring.api.run import LogReporter, RunResult, public_command, run
from sparring.engine.calls.pacing import rates_shared_through
from sparring.engine.process import INTERRUPTED, ProgressReporter
from sparring.engine.progress import Progress
from sparring.executors import SHARE_SPENT
from sparring.records import SparringError
from sparring.records.files import replacing
from sparring.records.secrets import redacted_error
from sparring.runs.settings import RunSettings
from sparring.runs.setup import completed
from sparring.sweeps.jobs import SweepPlan
from sparring.tasks import Difficulty

_POLL_S = 0.25
_log = logging.getLogger("sparring")


class SweepReporter:
    """Hears how a sweep goes, and only logs it. A launcher may pickle it, and call it in a job's own process."""

    def sweep_begins(self, sweep: SweepPlan, possible_usd: float, spent_usd: float) -> None: ...

    def launch_begins(self, control: "ControlFolder") -> None: ...

    def job_begins(self, heading: str) -> None:
        _log.info("%s", heading)

    def job_progress(self, *, alone: bool) -> AbstractContextManager[ProgressReporter]:
        return nullcontext(LogReporter())

    def job_ends(self, result: RunResult | Plan) -> None: ...

    def warn(self, problem: str) -> None:
        _log.warning("%s", problem)


class JobResult(msgspec.Struct, frozen=True):
    """How one job ended."""

    problem: str | None = None
    interrupted: bool = False
    status: int = 0  # the exit status of a command that has printed its own problem
    wanted_usd: float | None = None  # where its share ran out, the worst case of its next call
    projected_usd: float | None = None  # of a plan


@dataclass(frozen=True)
class ControlFolder:
    """A scratch folder through which a sweep and its jobs talk. A launcher returns nothing once any job has died."""

    folder: Path

    @contextmanager
    def opened(self) -> Iterator[None]:
        """The sweep holds a lock, which the system frees however the sweep ends."""
        (self.folder / "open").touch()
        with (self.folder / "alive").open("w") as held:
            fcntl.flock(held, fcntl.LOCK_EX)
            yield

    def close(self) -> None:
        """Jobs at work stop in good order, and the others do not start."""
        (self.folder / "open").unlink(missing_ok=True)

    @property
    def is_open(self) -> bool:
        return (self.folder / "open").exists() and not self.is_abandoned

    @property
    def is_abandoned(self) -> bool:
        try:
            with (self.folder / "alive").open() as held:
                fcntl.flock(held, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        except FileNotFoundError:
            pass
        return True

    def write_result(self, number: int, result: JobResult) -> None:
        if self.folder.is_dir():
            with replacing(self.folder / f"{number}.json") as draft:
                draft.write_bytes(msgspec.json.encode(result))

    def read_result(self, number: int) -> JobResult | None:
        path = self.folder / f"{number}.json"
        return msgspec.json.decode(path.read_bytes(), type=JobResult) if path.exists() else None


Work = Callable[[DictConfig, ControlFolder], JobResult]


@dataclass(frozen=True)
class TaskFunction:
    """Hydra's task function. A launcher may pickle it to disk, so it holds no key."""

    control: ControlFolder
    reporter: SweepReporter
    work: dict[int, tuple[str, Work]]  # a heading and what to do, by Hydra's number for the job

    def __call__(self, config: DictConfig) -> None:
        try:
            if self.control.is_open:
                with rates_shared_through(self.control.folder):
                    self._do(config)
        finally:
            if self.control.is_abandoned:  # a launcher's worker would wait for more work from a sweep that is dead
                os._exit(1)

    def _do(self, config: DictConfig) -> None:
        number = HydraConfig.get().job.num
        heading, work = self.work[number]
        self.reporter.job_begins(heading)
        try:
            result = work(config, self.control)
        except (SparringError, OSError) as error:
            result = JobResult(str(error))
        except KeyboardInterrupt:
            result = JobResult(interrupted=True)
        except Exception as error:  # a bug in one job must not end the others
            self.reporter.warn(redacted_error(traceback.format_exc()))
            result = JobResult(redacted_error(repr(error)))
        if result.interrupted:
            self.control.close()
        elif result.problem:
            self.reporter.warn(result.problem)
        self.control.write_result(number, result)


def any_command(perform: Callable[[DictConfig], int], config: DictConfig, control: ControlFolder) -> JobResult:
    """Such a command does not watch the control folder, so the death of the sweep reaches it as a signal."""
    over = threading.Event()

    def end_with_the_sweep() -> None:
        while not over.wait(_POLL_S):
            if control.is_abandoned:
                os.kill(os.getpid(), signal.SIGTERM)
                return

    threading.Thread(target=end_with_the_sweep, daemon=True).start()
    try:
        status = perform(config)
        return JobResult(interrupted=status == 128 + signal.SIGINT, status=status)
    finally:
        over.set()


def run_or_plan(
    command: str,
    folder: Path,
    hosted: bool,
    difficulty: Difficulty,
    reporter: SweepReporter,
    config: DictConfig,
    control: ControlFolder,
) -> JobResult:
    given = typed(config, RunSettings)
    settings = msgspec.structs.replace(completed(given, hosted_sweep=hosted, difficulty=difficulty), out=str(folder))
    # The sweep chose the seeds, so the command that repeats this job alone must name them.
    alone, swept = (msgspec.structs.asdict(each.task) for each in (completed(given), settings))
    chosen = [f"task.{key}={value}" for key, value in swept.items() if value != alone[key]]
    line = public_command([*HydraConfig.get().overrides.task, *chosen])
    with reporter.job_progress(alone=HydraConfig.get().runtime.choices["hydra/launcher"] == "basic") as inner:
        job = _JobReporter(inner, control)
        if command == "run":
            done: RunResult | Plan = run(settings, job, line, in_sweep=True)
        else:
            try:
                done = plan(settings, job, line, in_sweep=True)
            except SparringError as error:
                return job.result(str(error))
    reporter.job_ends(done)
    return JobResult(projected_usd=done.usd) if isinstance(done, Plan) else job.result(done.stopped)


class _JobReporter:
    """Passes a job's progress on, and stops the job when the sweep stops."""

    def __init__(self, inner: ProgressReporter, control: ControlFolder) -> None:
        self.wants_to_stop = False
        self._inner, self._control, self._progress = inner, control, Progress()

    def tell(self, news: str) -> None:
        self._inner.tell(news)

    def watch(self, progress: Progress) -> None:
        self._inner.watch(progress)
        self._progress = progress
        self.wants_to_stop = self._inner.wants_to_stop or not self._control.is_open

    def result(self, stopped: str | None) -> JobResult:
        if stopped == INTERRUPTED:
            return JobResult(interrupted=True)
        return JobResult(stopped, wanted_usd=self._progress.wanted_usd if stopped == SHARE_SPENT else None)

"""One job of a sweep, in whichever process or machine the launcher chose."""

import fcntl
import os
import signal
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import msgspec
from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig

from sparring.api.config import typed
from sparring.api.plan import plan
from sparring.api.run import SHARE_SPENT, public_command, run
from sparring.cli.display import Display
from sparring.cli.plan_summary import show_plan
from sparring.cli.run_summary import show_skipped, show_statistics
from sparring.cli.terminal import EXIT_INTERRUPTED, say, warn
from sparring.engine.calls.shared_rates import rates_shared_through
from sparring.engine.process import INTERRUPTED
from sparring.engine.progress import Progress
from sparring.records import SparringError
from sparring.records.files import replacing
from sparring.records.secrets import redacted_error
from sparring.runs.settings import RunSettings
from sparring.runs.setup import completed

_LOOK_EVERY_S = 0.25


class Ending(msgspec.Struct, frozen=True):
    status: int
    problem: str | None = None
    wanted_usd: float | None = None  # where its share ran out, the worst case of its next call
    projected_usd: float | None = None  # of a plan


@dataclass(frozen=True)
class Desk:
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

    def leave(self, number: int, ending: Ending) -> None:
        if self.folder.is_dir():
            with replacing(self.folder / f"{number}.json") as draft:
                draft.write_bytes(msgspec.json.encode(ending))

    def collect(self, number: int) -> Ending | None:
        path = self.folder / f"{number}.json"
        return msgspec.json.decode(path.read_bytes(), type=Ending) if path.exists() else None


Work = Callable[[DictConfig, Desk], Ending]


@dataclass(frozen=True)
class Errands:
    """Hydra's task function. A launcher may pickle it to disk, so it holds no key."""

    desk: Desk
    work: dict[int, tuple[str, Work]]  # a heading and what to do, by Hydra's number for the job

    def __call__(self, config: DictConfig) -> None:
        try:
            if self.desk.is_open:
                with rates_shared_through(self.desk.folder):
                    self._do(config)
        finally:
            if self.desk.is_abandoned:  # a launcher's worker would wait for more work from a sweep that is dead
                os._exit(1)

    def _do(self, config: DictConfig) -> None:
        number = HydraConfig.get().job.num
        heading, work = self.work[number]
        warn(f"\n{heading}", style="bold")
        try:
            ending = work(config, self.desk)
        except (SparringError, OSError) as error:
            ending = Ending(1, str(error))
        except KeyboardInterrupt:
            ending = Ending(EXIT_INTERRUPTED)
        except Exception as error:  # a bug in one job must not end the others
            warn(redacted_error(traceback.format_exc()), style="")
            ending = Ending(1, redacted_error(repr(error)))
        if ending.status == EXIT_INTERRUPTED:
            self.desk.close()
        elif ending.problem:
            warn(ending.problem)
        self.desk.leave(number, ending)


def any_command(perform: Callable[[DictConfig], int], config: DictConfig, desk: Desk) -> Ending:
    """Such a command does not watch the desk, so the death of the sweep reaches it as a signal."""
    over = threading.Event()

    def end_with_the_sweep() -> None:
        while not over.wait(_LOOK_EVERY_S):
            if desk.is_abandoned:
                os.kill(os.getpid(), signal.SIGTERM)
                return

    threading.Thread(target=end_with_the_sweep, daemon=True).start()
    try:
        return Ending(perform(config))
    finally:
        over.set()


def run_or_plan(command: str, folder: Path, hosted: bool, config: DictConfig, desk: Desk) -> Ending:
    given = typed(config, RunSettings)
    settings = msgspec.structs.replace(completed(given, hosted_sweep=hosted), out=str(folder))
    # The sweep chose the seeds, so the command that repeats this job alone must name them.
    alone, swept = (msgspec.structs.asdict(each.task) for each in (completed(given), settings))
    chosen = [f"task.{key}={value}" for key, value in swept.items() if value != alone[key]]
    line = public_command([*HydraConfig.get().overrides.task, *chosen])
    with _Display(desk) as display:
        if command == "run":
            result = run(settings, display, line, in_sweep=True)
        else:
            try:
                projection = plan(settings, display, line, in_sweep=True)
            except SparringError as error:
                return display.ending(str(error))
    if command == "plan":
        show_plan(projection)
        return Ending(0, projected_usd=projection.usd)
    if result.dataset is not None:
        say(f"\n{folder}", style="bold")
        show_statistics(result.statistics)
        for warning in result.dataset.warnings:
            warn(warning)
    show_skipped(result.progress)
    return display.ending(result.stopped)


class _Display(Display):
    def __init__(self, desk: Desk) -> None:
        super().__init__(live=HydraConfig.get().runtime.choices["hydra/launcher"] == "basic")
        self._desk = desk
        self._progress = Progress()

    def watch(self, progress: Progress) -> None:
        super().watch(progress)
        self._progress = progress
        self.wants_to_stop = not self._desk.is_open

    def ending(self, stopped: str | None) -> Ending:
        if stopped == INTERRUPTED:
            return Ending(EXIT_INTERRUPTED)
        return Ending(int(bool(stopped)), stopped, self._progress.wanted_usd if stopped == SHARE_SPENT else None)

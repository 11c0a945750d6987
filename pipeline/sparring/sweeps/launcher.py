"""Hands a sweep's jobs to Hydra's launcher, and learns how each one ended."""

import signal
import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path

from filelock import FileLock
from hydra._internal.callbacks import Callbacks  # a launcher needs one, and Hydra has no public way to it
from hydra.core.plugins import Plugins
from hydra.types import HydraContext

from sparring.records.files import LOCK_FILE
from sparring.sweeps.grid import Cell, Grid
from sparring.sweeps.worker import ControlFolder, JobResult, SweepReporter, TaskFunction, Work


class JobLauncher:
    """Runs some of a sweep's jobs at a time, and keeps the latest result of each."""

    def __init__(self, grid: Grid, cells: Sequence[Cell], control: ControlFolder, reporter: SweepReporter) -> None:
        self.control = control
        self.results: dict[str, tuple[Cell, JobResult]] = {}
        self._config, self._reporter = grid.config, reporter
        self._context = HydraContext(grid.loader, Callbacks(grid.config))
        self._places = {id(cell): f"{place} of {len(cells)}" for place, cell in enumerate(cells, 1)}
        self._launched = 0

    def launch(self, jobs: Sequence[tuple[Cell, Work]], folders: Sequence[Path] = ()) -> list[JobResult | None]:
        """A result is None where an interrupt came before the job's turn."""
        first, self._launched = self._launched, self._launched + len(jobs)
        work = {
            number: (f"Job {self._places[id(cell)]}: {cell.label}", job)
            for number, (cell, job) in enumerate(jobs, first)
        }
        function = TaskFunction(self.control, self._reporter, work)
        launcher = Plugins.instance().instantiate_launcher(self._context, function, self._config)
        if hasattr(launcher, "joblib"):  # an idle worker that died of Ctrl-C would take the busy ones with it
            launcher.joblib["initializer"] = partial(signal.signal, signal.SIGINT, signal.SIG_IGN)
        lost = None
        in_this_process = self._config.hydra.runtime.choices["hydra/launcher"] == "basic"
        takes_signals = not in_this_process and threading.current_thread() is threading.main_thread()
        with _closing_on_interrupt(self.control, self._reporter) if takes_signals else nullcontext():
            try:
                launcher.launch([cell.overrides for cell, _ in jobs], initial_job_idx=first)
            except Exception as error:  # each launcher has errors of its own
                cause = " ".join(str(error).split())[:400]
                lost = JobResult(f"The launcher lost this job ({type(error).__name__}: {cause})")
                for folder in folders:  # the other jobs may have outlived it
                    with FileLock(folder / LOCK_FILE):
                        pass
        results = [self.control.read_result(number) or lost for number in work]
        for (cell, _), result in zip(jobs, results, strict=True):
            if result is not None:
                self.results[self._places[id(cell)]] = cell, result
        return results


@contextmanager
def launching(grid: Grid, cells: Sequence[Cell], parent: Path, reporter: SweepReporter) -> Iterator[JobLauncher]:
    parent.mkdir(parents=True, exist_ok=True)
    grid.config.hydra.sweep.dir = str(parent).replace("${", "\\${")  # where submitit keeps its logs
    with tempfile.TemporaryDirectory(prefix=".control-", dir=parent, ignore_cleanup_errors=True) as folder:
        control = ControlFolder(Path(folder).resolve())
        with control.opened():
            reporter.launch_begins(control)
            yield JobLauncher(grid, cells, control, reporter)


@contextmanager
def _closing_on_interrupt(control: ControlFolder, reporter: SweepReporter) -> Iterator[None]:
    """Left alone, a launcher would kill its jobs with calls in flight, or leave them running."""

    def on_signal(*_: object) -> None:
        if not control.is_open:
            raise KeyboardInterrupt
        control.close()
        reporter.warn("Stopping the jobs. Interrupt again to leave at once.")

    handlers = {number: signal.signal(number, on_signal) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)

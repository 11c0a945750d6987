"""Hands a sweep's jobs to Hydra's launcher, and learns how each one ended."""

import signal
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path

from filelock import FileLock
from hydra._internal.callbacks import Callbacks
from hydra.core.config_loader import ConfigLoader
from hydra.core.plugins import Plugins
from hydra.types import HydraContext
from omegaconf import DictConfig

from sparring.cli.sweep_job import Desk, Ending, Errands, Work
from sparring.cli.terminal import warn
from sparring.sweep.grid import Cell


class Launchpad:
    def __init__(self, config: DictConfig, loader: ConfigLoader, cells: Sequence[Cell], desk: Desk) -> None:
        self.desk = desk
        self.endings: dict[str, tuple[Cell, Ending]] = {}  # the latest of each job that has one
        self.size = len(cells)
        self._config = config
        self._context = HydraContext(loader, Callbacks(config))
        self._places = {id(cell): f"{place} of {len(cells)}" for place, cell in enumerate(cells, 1)}
        self._launched = 0

    def launch(self, jobs: Sequence[tuple[Cell, Work]], folders: Sequence[Path] = ()) -> list[Ending | None]:
        """An ending is None where an interrupt came before the job's turn."""
        first, self._launched = self._launched, self._launched + len(jobs)
        work = {
            number: (f"Job {self._places[id(cell)]}: {cell.label}", job)
            for number, (cell, job) in enumerate(jobs, first)
        }
        launcher = Plugins.instance().instantiate_launcher(self._context, Errands(self.desk, work), self._config)
        if hasattr(launcher, "joblib"):  # an idle worker that died of Ctrl-C would take the busy ones with it
            launcher.joblib["initializer"] = partial(signal.signal, signal.SIGINT, signal.SIG_IGN)
        lost = None
        in_this_process = self._config.hydra.runtime.choices["hydra/launcher"] == "basic"
        with nullcontext() if in_this_process else _closing_on_interrupt(self.desk):
            try:
                launcher.launch([cell.overrides for cell, _ in jobs], initial_job_idx=first)
            except Exception as error:  # each launcher has errors of its own
                cause = " ".join(str(error).split())[:400]
                lost = Ending(1, f"The launcher lost this job ({type(error).__name__}: {cause})")
                for folder in folders:  # the other jobs may have outlived it
                    with FileLock(folder / ".lock"):
                        pass
        endings = [self.desk.collect(number) or lost for number in work]
        for (cell, _), ending in zip(jobs, endings, strict=True):
            if ending is not None:
                self.endings[self._places[id(cell)]] = cell, ending
        return endings


@contextmanager
def launchpad(config: DictConfig, loader: ConfigLoader, cells: Sequence[Cell], parent: Path) -> Iterator[Launchpad]:
    parent.mkdir(parents=True, exist_ok=True)
    config.hydra.sweep.dir = str(parent).replace("${", "\\${")  # where submitit keeps its logs
    with tempfile.TemporaryDirectory(prefix=".desk-", dir=parent, ignore_cleanup_errors=True) as folder:
        desk = Desk(Path(folder).resolve())
        with desk.opened():
            yield Launchpad(config, loader, cells, desk)


@contextmanager
def _closing_on_interrupt(desk: Desk) -> Iterator[None]:
    """Left alone, a launcher would kill its jobs with calls in flight, or leave them running."""

    def on_signal(*_: object) -> None:
        if not desk.is_open:
            raise KeyboardInterrupt
        desk.close()
        warn("Stopping the jobs. Interrupt again to leave at once.")

    handlers = {number: signal.signal(number, on_signal) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)

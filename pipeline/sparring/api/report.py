"""`sparring report`: compare stored runs, with no model call. Every run and sweep also writes its own."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from sparring.engine.store.files import has_transcripts
from sparring.records import Settings, SparringError
from sparring.records.digest import digest
from sparring.records.files import locked
from sparring.report.files import FIGURES_FILE, PAGE_FILE, require_room
from sparring.report.statistics import Statistics
from sparring.runs.stored import runs_in

if TYPE_CHECKING:
    from sparring.report.contents import Contents

_log = logging.getLogger(__name__)


class ReportSettings(Settings, frozen=True):
    """The settings of `report`."""

    runs: list[str]
    out: str | None


@dataclass(frozen=True)
class Report:
    """The written page, and the figures on it."""

    page: Path
    contents: "Contents"

    @property
    def statistics(self) -> Statistics:
        """Of its first run."""
        return next(iter(self.contents.runs.values())).counts.statistics


def report(settings: ReportSettings, tell: Callable[[str], None] = _log.warning) -> Report:
    runs = runs_in(settings.runs, tell)
    usual = f"outputs/report-{digest([bytes(run.resolve()) for run in runs])[:8]}"
    out = Path(settings.out or (settings.runs[0] if len(settings.runs) == 1 else usual)).expanduser()
    if out.is_file():
        raise SparringError(f"{out} is a file. Give a folder as out=.")
    if has_transcripts(out) and [run.resolve() for run in runs] != [out.resolve()]:
        raise SparringError(f"{out} is a run, and its report must be of its own debates only. Give another out=.")
    with locked(out):
        return write_report(runs, out)


def write_report(runs: Sequence[Path], folder: Path) -> Report:
    """Write `report.html` and `report.parquet` in `folder`. Each of `runs` must hold some transcripts."""
    from sparring.report.contents import Contents
    from sparring.report.output import write

    require_room(folder, (PAGE_FILE, FIGURES_FILE))
    contents = Contents(list({run.resolve(): run for run in runs}.values()))
    write(contents, folder)
    return Report(folder / PAGE_FILE, contents)

"""`sparring report`: compare stored runs, with no model call. Every run and sweep also writes its own."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from sparring.api.stored import has_transcripts, runs_in
from sparring.engine.progress import Progress
from sparring.records import Settings, SparringError
from sparring.records.digest import digest
from sparring.records.files import locked, replacing
from sparring.report.files import FIGURES_FILE, PAGE_FILE, PROGRESS_FILE, Standing, require_room
from sparring.report.statistics import Statistics

if TYPE_CHECKING:
    from sparring.report.contents import Contents


class ReportSettings(Settings, frozen=True):
    runs: list[str]
    out: str | None


@dataclass(frozen=True)
class Report:
    page: Path
    contents: "Contents"

    @property
    def statistics(self) -> Statistics:
        """Of its first run."""
        return next(iter(self.contents.runs.values())).counts.statistics


def report(settings: ReportSettings) -> Report:
    runs = runs_in(settings.runs)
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
    from sparring.report.writer import write

    require_room(folder, (PAGE_FILE, FIGURES_FILE))
    contents = Contents(list({run.resolve(): run for run in runs}.values()))
    write(contents, folder)
    return Report(folder / PAGE_FILE, contents)


def report_run(folder: Path, progress: Progress, unbroken: int | None = None) -> Report:
    """A run's own report, at the end of a sitting. What its transcripts do not tell is kept for later reports."""
    require_room(folder)
    left = progress.debates - progress.finished if progress.target is None else 0
    errors = {str(cause): count for cause, count in progress.errors.most_common() if count}
    standing = Standing(progress.is_done, left, progress.spent_usd, errors, unbroken)
    with replacing(folder / PROGRESS_FILE) as draft:
        draft.write_bytes(msgspec.json.encode(standing))
    return write_report([folder], folder)

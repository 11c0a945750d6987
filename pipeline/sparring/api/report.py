"""`sparring report`: compare stored runs, with no model call. Every run and sweep also writes its own."""

import logging
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from sparring.engine.store.files import has_transcripts
from sparring.records import Settings, SparringError
from sparring.records.digest import digest
from sparring.records.files import locked, replacing
from sparring.report.files import FIGURES_FILE, PAGE_FILE, UNDONE_FILE, UndoneJob, require_room
from sparring.report.statistics import Statistics
from sparring.runs.state import state_of
from sparring.runs.stored import runs_in, runs_under

if TYPE_CHECKING:
    from sparring.report.contents import Contents

_log = logging.getLogger(__name__)
_ADDRESS = re.compile(r"\w+://\S+")  # a report gets passed around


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
    undone = [job for name in settings.runs for job in _undone_in(Path(name).expanduser())]
    with locked(out):
        return write_report(runs, out, undone, tell)


def undone_job(name: str, problem: str | None, folder: Path | None) -> UndoneJob:
    """The log's reason comes before the error itself, in which a provider may quote a seed."""
    why = (folder and state_of(folder).why) or (problem or "It has not run to its end.").partition("\n")[0]
    return UndoneJob(_ADDRESS.sub("…", name), _ADDRESS.sub("…", why), folder.name if folder else None)


def note_undone(folder: Path, jobs: Sequence[UndoneJob]) -> None:
    """For later reports of this sweep. A job that was refused leaves no other trace."""
    with replacing(folder / UNDONE_FILE) as draft:
        draft.write_bytes(msgspec.json.encode(jobs))


def _undone_in(sweep: Path) -> list[UndoneJob]:
    noted: list[UndoneJob] = []
    with suppress(FileNotFoundError, msgspec.DecodeError):
        noted = msgspec.json.decode((sweep / UNDONE_FILE).read_bytes(), type=list[UndoneJob])
    names = {job.folder: job.name for job in noted}
    jobs = [run for run in runs_under(sweep, depth=1) if run != sweep]
    undone = [undone_job(names.get(run.name, run.name), None, run) for run in jobs if state_of(run).name != "done"]
    return [*(job for job in noted if job.folder not in {run.name for run in jobs}), *undone]


def write_report(
    runs: Sequence[Path], folder: Path, undone: Sequence[UndoneJob] = (), tell: Callable[[str], None] = _log.warning
) -> Report:
    """Write `report.html` and `report.parquet` in `folder`. Each of `runs` must hold some transcripts."""
    from sparring.report.contents import Contents
    from sparring.report.output import write

    require_room(folder, (PAGE_FILE, FIGURES_FILE))
    contents = Contents(list({run.resolve(): run for run in runs}.values()), undone)
    write(contents, folder, tell)
    return Report(folder / PAGE_FILE, contents)

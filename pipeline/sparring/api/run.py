"""A whole run: seeds, debates, transcripts, dataset."""

import math
import re
import shlex
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from sparring.api.cluster.entry import check_executor, coordinating
from sparring.api.finding import as_stored, folder_of
from sparring.api.folder import opened
from sparring.api.report import write_report
from sparring.api.results import write_results
from sparring.api.run_log import SittingLog
from sparring.api.settings import RunSettings
from sparring.api.setup import completed, job_of
from sparring.api.sweep.record import read_record
from sparring.curate import DatasetSummary, build_dataset
from sparring.curate.build import needs_regrading
from sparring.engine.agenda import Agenda
from sparring.engine.audience import Audience
from sparring.engine.job import Job, Sitting
from sparring.engine.process import Watcher, drive, fewer_collections
from sparring.engine.progress import Progress
from sparring.engine.scheduler import Scheduler
from sparring.records import Transcript
from sparring.records.parquet import checker_versions
from sparring.records.wording import usd
from sparring.report.statistics import Statistics

if TYPE_CHECKING:
    from sparring.api.cluster.coordinator import Coordinator

SHARE_SPENT = "Its share of budget.sweep_usd is spent. Raise budget.sweep_usd."
_PRIVATE = re.compile(r"\+?(out|[^=]*\.base_url)=")
decode_transcript: Callable[[bytes], Transcript] = msgspec.json.Decoder(Transcript).decode


@dataclass(frozen=True)
class RunResult:
    folder: Path
    job: Job
    progress: Progress
    statistics: Statistics
    dataset: DatasetSummary | None  # None when no debate is finished
    unanswered_usd: float
    stopped: str | None  # why some of the work is not done, and what to do about it


def run(
    settings: RunSettings,
    watcher: Watcher,
    command: str,
    *,
    in_sweep: bool = False,
    audience: Audience | None = None,
) -> RunResult:
    """`command` is recorded as the way to reproduce the run. In a sweep, it keeps to its share of the money."""
    settings = completed(settings)
    job = job_of(settings, watcher.tell)
    check_executor(settings, job)
    folder = folder_of(settings, job)
    settings, job = as_stored(folder, settings, job, watcher.tell)
    with fewer_collections(), opened(folder, settings, job, command, watcher) as (sitting, agenda):
        sitting.audience = audience
        if in_sweep:
            sitting.budget.keep_to(read_record(folder).share_usd)
        announce(sitting, agenda, folder, watcher)
        with agenda.on_record():
            with coordinating(settings, sitting, agenda, watcher) as coordinator:
                stopped = debate(sitting, agenda, watcher, coordinator)
            any_finished = write_results(folder, sitting.journal, sitting.progress, watcher.tell)
        statistics, dataset = Statistics(), None
        if any_finished:
            transcripts = map(decode_transcript, agenda.transcripts())
            regrade = needs_regrading(checker_versions(folder), sitting.grader)
            dataset = build_dataset(
                transcripts, folder / "dataset", settings.dataset, sitting.grader, command, regrade=regrade
            )
            statistics = write_report([folder], folder).statistics
        return RunResult(folder, job, sitting.progress, statistics, dataset, sitting.journal.unanswered_usd, stopped)


def public_command(overrides: Iterable[str]) -> str:
    """The command for a job. It goes on the dataset's card, so it leaves out what may be private."""
    given = (override.removeprefix("++") for override in overrides)
    return shlex.join(["sparring", "run", *(item for item in given if not _PRIVATE.match(item))])


def is_free(job: Job) -> bool:
    return all(casting.tariff.is_free for casting in job.cast.values())


def announce(sitting: Sitting, agenda: Agenda, folder: Path, watcher: Watcher) -> None:
    job = sitting.job if sitting.budget.cap_usd == math.inf else replace(sitting.job, cap_usd=sitting.budget.cap_usd)
    roles = defaultdict(list)
    for role, casting in job.cast.items():
        roles[casting.spec.settings.id].append(role)
    players = "; ".join(f"{model} as {', '.join(seats)}" for model, seats in roles.items())
    debates = "1 debate" if agenda.size == 1 else f"{agenda.size:,} debates"
    size = debates if job.target is None else f"Debates until {job.target:,} are verified"
    cap = f", at most {usd(job.cap_usd)}" if not is_free(job) and job.cap_usd is not None else ""
    watcher.tell(f"{size}{cap}: {players}\nFolder: {folder}")
    if agenda.repeats:
        watcher.tell(f"{agenda.repeats:,} rows repeat an earlier one and are skipped. `samples` repeats a seed.")
    if batches := batch_rounds(job, agenda.size - agenda.finished()[0]):
        watcher.tell(batches)


def debate(sitting: Sitting, agenda: Agenda, watcher: Watcher, coordinator: "Coordinator | None" = None) -> str | None:
    """Play what is unfinished. Returns why it stopped short, if it did."""
    scheduler, progress = coordinator or Scheduler(sitting, agenda), sitting.progress
    log = SittingLog(sitting, watcher)
    drive(scheduler, sitting, log)
    progress.wanted_usd = sitting.budget.wanted_usd
    stopped = _why_stopped(sitting, scheduler)
    log.stopped(stopped)
    return stopped


def _why_stopped(sitting: Sitting, scheduler: "Scheduler | Coordinator") -> str | None:
    progress = sitting.progress
    if sitting.latch.reason or progress.is_done:
        return sitting.latch.reason
    if scheduler.out_of_money and sitting.budget.is_a_share:
        return SHARE_SPENT
    if scheduler.out_of_money:
        return (
            f"budget.usd={sitting.budget.cap_usd:g} leaves ${max(0, sitting.budget.unspent_usd):,.4f}, "
            "which is less than the next call could cost. Raise budget.usd."
        )
    if scheduler.last_error:
        return f"Some debates could not be finished. The last error was: {scheduler.last_error}"
    return f"The seeds ran out with {progress.verified:,} debates verified. Raise task.count or samples."


def batch_rounds(job: Job, debates: int) -> str | None:
    batched = [casting for casting in job.cast.values() if casting.spec.settings.batch]
    if not batched or not debates:
        return None
    turns = job.rules.max_turns
    news = f"Batches take up to {turns} rounds, one a turn, and a provider may take 24 hours over each."
    worst = max(casting.batch_tariff.worst(0, casting.spec.max_tokens) for casting in batched)
    if job.cap_usd is not None and worst * debates > job.cap_usd:
        at_once = max(1, int(job.cap_usd / worst))
        news += (
            f" The budget covers the worst case of only about {at_once:,} calls a round, so expect up to "
            f"{turns * -(-debates // at_once):,} rounds, or more as it runs down. A lower max_tokens gives fewer."
        )
    return news

"""A whole run: seeds, debates, transcripts, dataset."""

import logging
import math
import re
import shlex
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from sparring.api.config import as_typed
from sparring.api.report import write_report
from sparring.api.results import Facts, WithDataset, dataset_facts
from sparring.curate import DatasetSummary, build_dataset
from sparring.curate.build import needs_regrading
from sparring.engine.process import ProgressReporter, fewer_collections
from sparring.engine.progress import Progress
from sparring.engine.session import Job, Session, StreamCallbacks
from sparring.engine.store.queue import PendingResults, Stages, WorkQueue
from sparring.executors import executor_of
from sparring.records.files import DATASET_FOLDER
from sparring.records.parquet import checker_versions
from sparring.records.wording import tally, usd
from sparring.report.files import PAGE_FILE
from sparring.report.statistics import Statistics
from sparring.runs.finding import find_run
from sparring.runs.folder import opened
from sparring.runs.settings import RunSettings
from sparring.runs.stored import write_results
from sparring.runs.sweep_record import read_record

_PRIVATE = re.compile(r"\+?(out|[^=]*\.base_url)=")


class LogReporter:
    """Sends a job's news to the `sparring` logger."""

    wants_to_stop = False

    def tell(self, news: str) -> None:
        logging.getLogger("sparring").info("%s", news)

    def watch(self, progress: Progress) -> None:
        pass


@dataclass(frozen=True, repr=False)
class RunResult(WithDataset):
    """What a run did, and where it wrote it."""

    folder: Path
    job: Job
    progress: Progress
    statistics: Statistics
    dataset: DatasetSummary | None  # None when no debate is finished
    unanswered_usd: float
    stopped: str | None  # why some of the work is not done, and what to do about it

    def facts(self) -> Facts:
        counts, progress = self.statistics, self.progress
        verified = f"{counts.verified:,}, and {counts.passed_at_once:,} at the first try"
        if self.dataset and self.dataset.flips:
            verified = f"{self.dataset.verified:,} by today's checks, and {counts.verified:,} when they were debated"
        return [
            ("Stopped", self.stopped),
            ("Debates", counts.debates and f"{counts.debates:,}: {tally(counts.outcomes)}"),
            ("Verified", counts.checked and verified),
            ("Disputed", counts.ended_disputed and f"{counts.ended_disputed:,} more passed, but the critic objects"),
            ("Skipped", progress.skipped and f"{progress.skipped:,}, which run.log names"),
            ("Spent", f"{usd(progress.spent_usd)} in all; calls this time: {progress.calls:,}"),
            *dataset_facts(self.dataset),
            ("Folder", self.folder),
            ("Report", self.dataset and self.folder / PAGE_FILE),
        ]


def run(
    settings: RunSettings,
    reporter: ProgressReporter,
    command: str,
    *,
    in_sweep: bool = False,
    callbacks: StreamCallbacks | None = None,
) -> RunResult:
    """`command` is recorded as the way to reproduce the run. In a sweep, it keeps to its share of the money."""
    folder, settings, job = find_run(settings, reporter.tell)
    executor = executor_of(settings, job)
    with fewer_collections(), opened(folder, settings, job, command, reporter) as (session, queue):
        session.callbacks = callbacks
        if in_sweep:
            session.budget.keep_to(read_record(folder).share_usd)
        announce(session, queue, folder, reporter)
        with PendingResults(session.journal).listing_queue():
            stopped = executor.play(session, queue, reporter)
            any_finished = write_results(folder, session.journal, session.progress, reporter.tell)
        statistics, dataset = Statistics(), None
        if any_finished:
            regrade = needs_regrading(checker_versions(folder), session.grader)
            dataset = build_dataset(
                queue.transcripts(), folder / DATASET_FOLDER, settings.dataset, session.grader, command, regrade=regrade
            )
            statistics = write_report([folder], folder, tell=reporter.tell).statistics
        return RunResult(folder, job, session.progress, statistics, dataset, session.journal.unanswered_usd, stopped)


def public_command(overrides: Iterable[str]) -> str:
    """The command for a job. It goes on the dataset's card, so it leaves out what may be private."""
    return shlex.join(["sparring", "run", *(item for item in map(as_typed, overrides) if not _PRIVATE.match(item))])


def is_free(job: Job) -> bool:
    return all(seat_config.pricing.is_free for seat_config in job.seats.values())


def announce(session: Session, queue: WorkQueue, folder: Path, reporter: ProgressReporter) -> None:
    job = session.job if session.budget.cap_usd == math.inf else replace(session.job, cap_usd=session.budget.cap_usd)
    roles = defaultdict(list)
    for role, seat_config in job.seats.items():
        roles[seat_config.spec.settings.id].append(role)
    models = "; ".join(f"{model} as {', '.join(seats)}" for model, seats in roles.items())
    debates = "1 debate" if queue.size == 1 else f"{queue.size:,} debates"
    size = debates if job.target is None else f"Debates until {job.target:,} are verified"
    cap = f", at most {usd(job.cap_usd)}" if not is_free(job) and job.cap_usd is not None else ""
    reporter.tell(f"{size}{cap}: {models}\nFolder: {folder}")
    if queue.repeats:
        reporter.tell(f"{queue.repeats:,} rows repeat an earlier one and are skipped. `samples` repeats a seed.")
    if batches := batch_rounds(job, queue.size - queue.finished()[0], queue.stages):
        reporter.tell(batches)


def batch_rounds(job: Job, debates: int, stages: Stages | None) -> str | None:
    batched = [seat_config for seat_config in job.seats.values() if seat_config.spec.settings.batch]
    if not batched or not debates:
        return None
    turns = job.rules.max_turns
    news = f"Batches take up to {turns} rounds, one a turn, and a provider may take 24 hours over each."
    worst = max(seat_config.batch_pricing.worst(0, seat_config.spec.max_tokens) for seat_config in batched)
    if job.cap_usd is not None and worst * debates > job.cap_usd:
        at_once = max(1, int(job.cap_usd / worst))
        news += (
            f" The budget covers the worst case of only about {at_once:,} calls a round, so expect up to "
            f"{turns * -(-debates // at_once):,} rounds, or more as it runs down. A lower max_tokens gives fewer."
        )
    if stages and stages.stages_left:
        news += (
            f" task.difficulty=auto plays its seeds in {stages.stages_left + 1} stages, each with rounds of its own; "
            "a fixed difficulty needs one."
        )
    return news

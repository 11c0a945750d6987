"""Opens a run's folder for one session."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import msgspec

from sparring.checks import Grader
from sparring.curate import check_settings
from sparring.engine.process import ProgressReporter
from sparring.engine.session import Job, Session
from sparring.engine.stop import StopSignal
from sparring.engine.store.files import JOURNAL_FILE
from sparring.engine.store.journal import Journal, explained, owed_usd
from sparring.engine.store.queue import WorkQueue
from sparring.engine.store.seed_keys import paid_seeds
from sparring.engine.store.shards import merge_shards, shards_in
from sparring.learn.prompts_file import suited_by
from sparring.models.vision import refusing_blind_seats
from sparring.protocols import SeatPrompts
from sparring.protocols.custom import Custom
from sparring.records import Seed, SparringError
from sparring.records.digest import digest
from sparring.records.files import COMMAND_FILE, DATASET_FOLDER, TRANSCRIPTS_FOLDER, locked
from sparring.records.folders import rewriting
from sparring.records.stored_config import CONFIG_FILE, read_config
from sparring.records.wording import counted
from sparring.report.files import require_room
from sparring.runs.choices import CHOICES_FILE, chosen, chosen_in
from sparring.runs.finding import identity_in
from sparring.runs.log import logging_to
from sparring.runs.named_code import note_named
from sparring.runs.rebuying import rebuying_notice
from sparring.runs.settings import RunSettings
from sparring.runs.stages import SteeredSeeds
from sparring.tasks import Sentences, read_seeds

_WRITTEN_BY_A_RUN = (CONFIG_FILE, COMMAND_FILE, TRANSCRIPTS_FOLDER, DATASET_FOLDER)


class _Prompts(msgspec.Struct):
    prompts: dict[str, SeatPrompts]


@contextmanager
def open_session(folder: Path, identity: dict[str, Any], job: Job, grader: Grader) -> Iterator[Session]:
    """Lock the folder, and make sure that it holds this run. Every command that buys replies starts here."""
    stop_signal = StopSignal()
    with explained(folder, stop_signal), locked(folder), closing(Journal(folder, stop_signal)) as journal:
        merge_shards(journal)
        journal.claim(identity)
        with logging_to(folder):
            yield Session(job, journal, grader, stop_signal)


@contextmanager
def opened(
    folder: Path, settings: RunSettings, job: Job, command: str, reporter: ProgressReporter
) -> Iterator[tuple[Session, WorkQueue]]:
    """Open a session, and read every seed into its queue: all before any call."""
    overlap = check_settings(settings.dataset)
    _refuse_to_overwrite(folder)
    identity, task = identity_in(folder, settings, job), settings.task
    with Grader.for_task(task) as grader, open_session(folder, identity, job, grader) as session:
        journal = session.journal
        note_named(task.checker, *task.check_kinds, *settings.dataset.user_code)
        is_paid_for = paid_seeds(journal, digest(identity)) if overlap else None

        def vetted(seeds: Iterator[Seed]) -> Iterator[Seed]:
            if overlap and is_paid_for:
                seeds = overlap.clear_of(seeds, is_paid_for, reporter.tell)
            seeds = _checked_for_job(seeds, grader, job, reporter, "context" in getattr(task, "ignore", ()))
            seeds = refusing_blind_seats(seeds, {role: (seat.spec, seat.access) for role, seat in job.seats.items()})
            return suited_by(settings.prompts_file, seeds, grader) if settings.prompts_file else seeds

        stages = None
        if isinstance(task, Sentences) and task.difficulty == "auto":
            stages = SteeredSeeds(folder, task, settings.seed, job.proposals, vetted)
            if strays := stages.strays():
                reporter.tell(f"{strays[0]} was steered apart from this job, so their seeds differ. Give a new `out`.")
        seeds = stages.more(()) if stages else vetted(read_seeds(task, settings.seed, grader.validate, reporter.tell))
        own_code = bool(task.checker) or isinstance(getattr(job.rules, "inner", job.rules), Custom)
        queue = WorkQueue(
            journal, seeds, settings.samples, digest(identity), job.limits, columns_are_read=own_code, stages=stages
        )
        journal.commit()
        if notice := rebuying_notice(folder, identity, task, queue):
            reporter.tell(notice)
        store_settings(folder, settings, reporter.tell, command)
        if session.proposals:
            session.proposals.require(((item.seed_json, item.sample) for item in queue.unfinished()), queue.unlisted)
        yield session, queue


def store_settings(
    folder: Path, settings: RunSettings, tell: Callable[[str], None], command: str | None = None
) -> None:
    config = msgspec.to_builtins(settings)
    choices = chosen(config, command or "")
    with suppress(SparringError):  # a new run has nothing stored
        if read_config(folder, _Prompts).prompts == settings.prompts:  # they may be an earlier version's
            kept = {key for key in chosen_in(folder) if key.startswith("prompts.")}
            choices = kept | {key for key in choices if not key.startswith("prompts.")}
    files = {CHOICES_FILE: msgspec.json.encode(sorted(choices)), CONFIG_FILE: msgspec.yaml.encode(config)}
    for name, content in (files | ({} if command is None else {COMMAND_FILE: command.encode()})).items():
        with rewriting(folder / name, tell) as draft:
            draft.write_bytes(content)


def committed_usd(folder: Path) -> float:
    """What the run here has spent, with the worst case of whatever it has not heard back from."""
    with explained(folder, StopSignal()):
        return sum(owed_usd(part) for part in (folder, *shards_in(folder)))


def settle(folder: Path) -> None:
    """With the folder locked, make sure that no worker of an earlier session is still spending."""
    if shards_in(folder):
        with journal_of(folder) as journal:
            merge_shards(journal)


@contextmanager
def journal_of(folder: Path) -> Iterator[Journal]:
    stop_signal = StopSignal()
    with explained(folder, stop_signal), closing(Journal(folder, stop_signal)) as journal:
        yield journal


def _checked_for_job(
    seeds: Iterator[Seed], grader: Grader, job: Job, reporter: ProgressReporter, may_go_unread: bool
) -> Iterator[Seed]:
    total = unchecked = 0
    for seed in seeds:
        total += 1
        unchecked += not grader.covers(seed)
        if seed.context and not (job.reads_context or may_go_unread):
            raise SparringError(
                f"No seat reads the context of seed {seed.id}. Put it in the prompt with task.columns.passage=context, "
                "have it explored with programs.proposer.module=RLM, or set it aside with task.ignore=[context]."
            )
        if unchecked and job.target is not None:
            raise SparringError(f"target.verified needs seeds with a checker, and seed {seed.id} has none.")
        yield seed
    if unchecked and total > 1 and "quality" not in job.marks:  # a lone question is asked to be read
        reporter.tell(
            f"No checker covers {counted(unchecked, 'seed')}. "
            "Such seeds give training rows only with judge_marks=[quality]."
        )


def _refuse_to_overwrite(folder: Path) -> None:
    require_room(folder)
    if not (folder / JOURNAL_FILE).exists() and not (folder / CHOICES_FILE).exists():
        for name in _WRITTEN_BY_A_RUN:
            if (folder / name).exists():
                raise SparringError(f"{folder} is not a run, and a run would replace its {name}. Give another `out`.")

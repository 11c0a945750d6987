"""Opens a run's folder for one sitting."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

import msgspec

from sparring.api.choices import CHOICES_FILE, chosen, chosen_in
from sparring.api.finding import identity_in
from sparring.api.named_checkers import note_named
from sparring.api.rebuying import rebuying_notice
from sparring.api.run_log import logging_to
from sparring.api.settings import RunSettings
from sparring.checks import Grader
from sparring.curate import check_settings
from sparring.engine.agenda import Agenda
from sparring.engine.job import Job, Sitting
from sparring.engine.journal import FILE_NAME, Journal, owed_usd
from sparring.engine.latch import Latch, Stopped
from sparring.engine.process import Watcher
from sparring.engine.seed_keys import paid_seeds
from sparring.engine.shards import shards_in, take_back
from sparring.learn.prompts_file import suited_by
from sparring.models.vision import refusing_blind_seats
from sparring.protocols import SeatPrompts
from sparring.protocols.custom import Custom
from sparring.records import Seed, SparringError
from sparring.records.digest import digest
from sparring.records.files import locked, replacing
from sparring.records.stored_config import CONFIG_FILE, read_config
from sparring.records.wording import counted
from sparring.report.files import require_room
from sparring.tasks import read_seeds

_WRITTEN_BY_A_RUN = (CONFIG_FILE, "command.txt", "transcripts", "dataset")


class _Prompts(msgspec.Struct):
    prompts: dict[str, SeatPrompts]


@contextmanager
def opened(
    folder: Path, settings: RunSettings, job: Job, command: str, watcher: Watcher
) -> Iterator[tuple[Sitting, Agenda]]:
    """Lock the folder, make sure that it holds this run, and read every seed: all before any call."""
    overlap = check_settings(settings.dataset)
    _refuse_to_overwrite(folder)
    identity, latch, task = identity_in(folder, settings, job), Latch(), settings.task
    with explained(folder, latch), ExitStack() as stack:
        grader = stack.enter_context(Grader(task.checker, task.checker_timeout_s))
        stack.enter_context(locked(folder))
        journal = stack.enter_context(closing(Journal(folder, latch)))
        take_back(journal)
        journal.claim(identity)
        stack.enter_context(logging_to(folder))
        if task.checker:
            note_named(task.checker)
        seeds = read_seeds(task, settings.seed, grader.validate, watcher.tell)
        if overlap:
            seeds = overlap.clear_of(seeds, paid_seeds(journal, digest(identity)), watcher.tell)
        seeds = _with_remarks(seeds, grader, job, watcher, may_go_unread="context" in getattr(task, "ignore", ()))
        seeds = refusing_blind_seats(seeds, {role: (seat.spec, seat.access) for role, seat in job.cast.items()})
        if settings.prompts_file:
            seeds = suited_by(settings.prompts_file, seeds, grader)
        own_code = bool(task.checker) or isinstance(getattr(job.rules, "inner", job.rules), Custom)
        agenda = Agenda(journal, seeds, settings.samples, digest(identity), job.limits, columns_are_read=own_code)
        journal.commit()
        if notice := rebuying_notice(folder, identity, task, agenda):
            watcher.tell(notice)
        store_settings(folder, settings, command)
        sitting = Sitting(job, journal, grader, latch)
        if sitting.proposals:
            sitting.proposals.require((entry.seed_json, entry.sample) for entry in agenda.unfinished())
        yield sitting, agenda


def store_settings(folder: Path, settings: RunSettings, command: str | None = None) -> None:
    config = msgspec.to_builtins(settings)
    choices = chosen(config, command or "")
    with suppress(SparringError):  # a new run has nothing stored
        if read_config(folder, _Prompts).prompts == settings.prompts:  # they may be an earlier version's
            kept = {key for key in chosen_in(folder) if key.startswith("prompts.")}
            choices = kept | {key for key in choices if not key.startswith("prompts.")}
    files = {CHOICES_FILE: msgspec.json.encode(sorted(choices)), CONFIG_FILE: msgspec.yaml.encode(config)}
    for name, content in (files | ({} if command is None else {"command.txt": command.encode()})).items():
        with replacing(folder / name) as draft:
            draft.write_bytes(content)


def committed_usd(folder: Path) -> float:
    """What the run here has spent, with the worst case of whatever it has not heard back from."""
    with explained(folder, Latch()):
        return sum(owed_usd(part / FILE_NAME) for part in (folder, *shards_in(folder)))


def settle(folder: Path) -> None:
    """With the folder locked, make sure that no worker of an earlier sitting is still spending."""
    if shards_in(folder):
        with journal_of(folder) as journal:
            take_back(journal)


@contextmanager
def journal_of(folder: Path) -> Iterator[Journal]:
    latch = Latch()
    with explained(folder, latch), closing(Journal(folder, latch)) as journal:
        yield journal


@contextmanager
def explained(folder: Path, latch: Latch) -> Iterator[None]:
    """Turn trouble with the journal into words for the user."""
    try:
        yield
    except Stopped as error:
        raise SparringError(str(latch.reason)) from error
    except sqlite3.DatabaseError as error:
        raise SparringError(f"{folder / FILE_NAME} cannot be used ({error}). Check the file and its disk.") from error


def _with_remarks(
    seeds: Iterator[Seed], grader: Grader, job: Job, watcher: Watcher, may_go_unread: bool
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
        watcher.tell(
            f"No checker covers {counted(unchecked, 'seed')}. "
            "Such seeds give training rows only with judge_marks=[quality]."
        )


def _refuse_to_overwrite(folder: Path) -> None:
    require_room(folder)
    if not (folder / FILE_NAME).exists() and not (folder / CHOICES_FILE).exists():
        for name in _WRITTEN_BY_A_RUN:
            if (folder / name).exists():
                raise SparringError(f"{folder} is not a run, and a run would replace its {name}. Give another `out`.")

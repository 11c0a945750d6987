"""Opens a run's folder for one sitting."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import msgspec

from sparring.api.settings import RunSettings
from sparring.api.setup import identity_of
from sparring.checks import Grader
from sparring.curate import check_settings
from sparring.curate.summary import foreign_files
from sparring.engine.agenda import Agenda
from sparring.engine.job import Job, Sitting
from sparring.engine.journal import FILE_NAME, Journal, owed_usd
from sparring.engine.latch import Latch, Stopped
from sparring.engine.process import Watcher
from sparring.learn.prompts_file import suited_by
from sparring.records import Seed, SparringError
from sparring.records.digest import digest
from sparring.records.files import locked, replacing
from sparring.tasks import read_seeds

_WRITTEN_BY_A_RUN = ("config.yaml", "command.txt", "transcripts", "dataset")


@contextmanager
def opened(
    folder: Path, settings: RunSettings, job: Job, command: str, watcher: Watcher
) -> Iterator[tuple[Sitting, Agenda]]:
    """Lock the folder, make sure that it holds this run, and read every seed: all before any call."""
    check_settings(settings.dataset)
    _refuse_to_overwrite(folder)
    identity, latch, task = identity_of(settings, job), Latch(), settings.task
    try:
        with ExitStack() as stack:
            grader = stack.enter_context(Grader(task.checker, task.checker_timeout_s))
            stack.enter_context(locked(folder))
            journal = stack.enter_context(closing(Journal(folder, latch)))
            journal.claim(identity)
            seeds = _watching_for_unchecked(read_seeds(task, settings.seed, grader.validate), grader, job, watcher)
            if settings.prompts_file:
                seeds = suited_by(settings.prompts_file, seeds, grader)
            agenda = Agenda(journal, seeds, settings.samples, digest(identity), job.limits)
            journal.commit()
            for name, content in (("config.yaml", msgspec.yaml.encode(settings)), ("command.txt", command.encode())):
                with replacing(folder / name) as draft:
                    draft.write_bytes(content)
            yield Sitting(job, journal, grader, latch), agenda
    except Stopped as error:
        raise SparringError(str(latch.reason)) from error
    except sqlite3.DatabaseError as error:
        raise _unusable(folder, error) from error


def committed_usd(folder: Path) -> float:
    """What the run here has spent, with the worst case of whatever it has not heard back from."""
    try:
        return owed_usd(folder / FILE_NAME)
    except sqlite3.DatabaseError as error:
        raise _unusable(folder, error) from error


def _unusable(folder: Path, error: sqlite3.DatabaseError) -> SparringError:
    return SparringError(f"{folder / FILE_NAME} cannot be used ({error}). Check the file and its disk.")


def _watching_for_unchecked(seeds: Iterator[Seed], grader: Grader, job: Job, watcher: Watcher) -> Iterator[Seed]:
    unchecked = 0
    for seed in seeds:
        unchecked += not grader.covers(seed)
        if unchecked and job.target is not None:
            raise SparringError(f"target.verified needs seeds with a checker, and seed {seed.id} has none.")
        yield seed
    if unchecked and "quality" not in job.marks:
        watcher.tell(f"{unchecked:,} seeds have no checker. They give training rows only with judge_marks=[quality].")


def _refuse_to_overwrite(folder: Path) -> None:
    if not (folder / FILE_NAME).exists():
        for name in _WRITTEN_BY_A_RUN:
            if (folder / name).exists():
                raise SparringError(f"{folder} is not a run, and a run would replace its {name}. Give another `out`.")
    if foreign := foreign_files(folder / "dataset"):
        raise SparringError(f"sparring did not write {foreign[0]}, and the run would remove it. Move it elsewhere.")

"""From a task's settings to its seeds."""

import logging
import sqlite3
from collections import Counter
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import msgspec

from sparring.records import Image, Seed, SparringError
from sparring.records.digest import digest
from sparring.records.wording import MOST_NAMED, counted, some_of
from sparring.tasks.attachments import Attachments
from sparring.tasks.checks import lacking_instructions
from sparring.tasks.files import file_rows, files_of
from sparring.tasks.gym import gym_seeds
from sparring.tasks.hub import hub_attachments, hub_rows
from sparring.tasks.long_context import ledger_seeds
from sparring.tasks.python_rows import function_rows, stored_rows
from sparring.tasks.questions import question_seeds
from sparring.tasks.row_reader import ParsedRow, Row, RowReader
from sparring.tasks.settings import Custom, File, Hub, LongContext, OpenQuestions, ReasoningGym, Sentences, Task
from sparring.tasks.values import Unusable, shown

Validate = Callable[[Seed], None]
Tell = Callable[[str], None]

_log = logging.getLogger(__name__)


class _Source(NamedTuple):
    name: str
    rows: Callable[[], Generator[Row, None, None]]
    attachments: Attachments


def read_seeds(task: Task, seed: int, validate: Validate | None = None, tell: Tell | None = None) -> Iterator[Seed]:
    """Stream at most `task.count` seeds. `validate` sees each one that comes from outside sparring, and `tell` hears
    how rows were read. Read to the end before spending: rows that cannot be used are counted first, then refused."""
    match task:
        case Sentences():
            from sparring.tasks.sentences import sentence_seeds  # it loads every kind of check

            seeds = sentence_seeds(task, seed)
        case OpenQuestions():
            seeds = question_seeds(task, seed)
        case LongContext():
            seeds = ledger_seeds(task.lines, seed)
        case ReasoningGym():
            seeds = gym_seeds(task, seed, validate)
        case File() | Hub() | Custom():
            seeds = _SeedStream(task, seed, validate, tell or (lambda news: None)).seeds()
            if task.shuffle is False:
                return seeds
            seeds = _shuffled(seeds, seed if task.shuffle is True else task.shuffle)
    return islice(seeds, task.count)


def read_wordings(task: File | Hub) -> Iterator[tuple[str, int, list[str], tuple[Image, ...]]]:
    """For an evaluation set: each row's file and number, what it asks, and its images. Its gold need not be usable."""
    for source in _sources(task):
        reader = RowReader(task, source.rows, source.attachments)
        with _naming(source.name):
            number = 0
            for number, (place, row) in enumerate(source.rows(), 1):
                with _naming(place):
                    yield source.name, number, *ParsedRow(reader, row).wordings()
            if not number:
                raise SparringError("there are no seeds in it.")


def _sources(task: File | Hub | Custom, seed: int = 0) -> list[_Source]:
    if isinstance(task, Custom):
        return [_Source(task.label(), partial(function_rows, task, seed), Attachments(None, task.files_in))]
    if isinstance(task, File) and task.is_from_python:
        return [_Source(task.label(), partial(stored_rows, Path(task.paths[0])), Attachments(None, task.files_in))]
    if isinstance(task, Hub):
        return [_Source(task.repo, partial(hub_rows, task), hub_attachments(task))]
    paths = {name: Path(name).expanduser() for name in files_of(task)}
    return [
        _Source(
            name, partial(file_rows, path, task), Attachments(path if path.is_dir() else path.parent, task.files_in)
        )
        for name, path in paths.items()
    ]


@contextmanager
def _naming(place: str) -> Iterator[None]:
    try:
        yield
    except SparringError as error:
        raise SparringError(f"{place}: {error}") from error


class _SeedStream:
    """The seeds of a user's rows, with an account of those rows that gave none."""

    def __init__(self, task: File | Hub | Custom, seed: int, validate: Validate | None, tell: Tell) -> None:
        self._task, self._validate, self._tell = task, validate, tell
        self._said: set[str] = set()
        self._usable = self._unusable = self._left_to_checker = 0
        self._first_unusable = ""
        self._skipped: list[str] = []
        self._lacking: Counter[str] = Counter()
        self._sources = _sources(task, seed)

    def seeds(self) -> Iterator[Seed]:
        task = self._task
        wanted = task.count if task.shuffle is False else None
        with closing(_temporary("ids (id TEXT PRIMARY KEY, place TEXT) WITHOUT ROWID")) as self._ids:
            for seed in (seed for source in self._sources for seed in self._seeds_of(source)):
                self._usable += seed is not None
                if seed is not None and (task.skip_unusable or not self._unusable):
                    yield seed
                if self._usable + (0 if task.skip_unusable else self._unusable) == wanted:
                    break
        self._account()

    def _seeds_of(self, source: _Source) -> Iterator[Seed | None]:
        """None for a row that cannot be used."""
        reader, is_first = RowReader(self._task, source.rows, source.attachments), True
        with _naming(source.name):
            for place, row in source.rows():
                full_place = place if len(self._sources) == 1 else f"{place} of {source.name}"
                parsed = seed = None
                try:
                    parsed = ParsedRow(reader, row)
                    seed = self._accepted(parsed, full_place)
                except Unusable as error:
                    self._set_aside(f"{source.name}: {place}: {error}", full_place, parsed.own_id if parsed else None)
                except SparringError as error:
                    raise SparringError(f"{place}: {error}") from error
                if is_first and parsed and seed:
                    is_first = False
                    if (reading := parsed.recognised(seed)) and reading not in self._said:
                        self._said.add(reading)
                        self._tell(f"Recognised in {source.name}: {reading}.")
                yield seed

    def _accepted(self, parsed: ParsedRow, place: str) -> Seed:
        seed = parsed.seed()
        if seed.checks and (lacking := lacking_instructions(seed.checks)):
            self._lacking.update(lacking)
            if not self._task.checker:
                raise Unusable(
                    f"sparring has no rule for the instruction {shown(lacking[0])}. "
                    "docs/checks.md lists those that it has, and task.checker can judge the others."
                )
            self._left_to_checker += 1
        if parsed.own_id is not None:
            self._claim(seed.id, place)
        if self._validate:
            self._validate(seed)
        return seed

    def _claim(self, seed_id: str, place: str) -> None:
        if not self._ids.execute("INSERT OR IGNORE INTO ids VALUES (?, ?)", (seed_id, place)).rowcount:
            (first,) = self._ids.execute("SELECT place FROM ids WHERE id = ?", (seed_id,)).fetchone()
            raise SparringError(
                f"the id {shown(seed_id)} is also that of {first}. "
                "Give each row its own, or have ids made from the rows' content with task.columns.id=''."
            )

    def _set_aside(self, cause: str, place: str, own_id: str | None) -> None:
        self._unusable += 1
        self._first_unusable = self._first_unusable or cause
        name = f"{shown(own_id)} ({place})" if own_id else place
        if len(self._skipped) < MOST_NAMED:
            self._skipped.append(name)
        if self._task.skip_unusable:
            _log.info("Skipped %s, which cannot be used.", name)

    def _account(self) -> None:
        lacking = some_of([shown(name) for name, _ in self._lacking.most_common()], len(self._lacking))
        share = f"{self._unusable:,} of {counted(self._usable + self._unusable, 'row')}"
        if self._unusable and not (self._task.skip_unusable and self._usable):
            among = f" The instructions with no rule are {lacking}." if len(self._lacking) > 1 else ""
            offer = "To skip such rows, give task.skip_unusable=true."
            offer += "" if self._usable else " Here that leaves no seeds."
            raise SparringError(f"{self._first_unusable} {share} cannot be used.{among} {offer}")
        if not self._usable:
            names = some_of([source.name for source in self._sources], len(self._sources))
            raise SparringError(f"{names}: there are no seeds in it. Each needs at least a `prompt`.")
        if self._unusable:
            self._tell(f"Skipped {share} that cannot be used: {some_of(self._skipped, self._unusable)}.")
        if self._left_to_checker:
            seeds = counted(self._left_to_checker, "seed")
            self._tell(f"In {seeds}, only your checker judges these instructions, on the whole reply: {lacking}.")


def _temporary(table: str) -> sqlite3.Connection:
    """A database with no name is temporary, and moves to disk as it grows."""
    database = sqlite3.connect("", check_same_thread=False)
    database.execute(f"CREATE TABLE {table}")
    return database


def _shuffled(seeds: Iterator[Seed], key: int) -> Iterator[Seed]:
    """A seed's rank depends on that seed alone, so a larger count or a longer file keeps the order of the others."""
    with closing(_temporary("seeds (rank TEXT, seed BLOB)")) as spool:
        ranked = ((digest([key, seed.id]), msgspec.json.encode(seed)) for seed in seeds)
        spool.executemany("INSERT INTO seeds VALUES (?, ?)", ranked)
        spool.execute("CREATE INDEX ranks ON seeds (rank)")
        for (encoded,) in spool.execute("SELECT seed FROM seeds ORDER BY rank"):
            yield msgspec.json.decode(encoded, type=Seed)

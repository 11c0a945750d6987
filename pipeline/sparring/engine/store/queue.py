"""The debates that this session wants, in order. They are listed on disk first, so that memory stays flat and a bad
seed is found before any money is spent."""

import random
import sqlite3
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple, Protocol

import msgspec

from sparring.engine.progress import Progress
from sparring.engine.store.journal import Journal
from sparring.engine.store.seed_keys import SeedKeys
from sparring.records import Seed, Transcript

QUEUE_COLUMNS = "position INTEGER PRIMARY KEY, debate TEXT UNIQUE, sample INTEGER, seed TEXT"
_PAGE, _PAGE_BYTES = 256, 16 << 20  # a seed may hold images or a long document
_FINISHED = "debates.debate IS NOT NULL AND (good_for IS NULL OR good_for IN (?, ?))"


class WorkItem(NamedTuple):
    """One debate to play."""

    position: int
    debate_id: str
    sample: int
    seed_json: str


class Stages(Protocol):
    """Seeds that are chosen a stage at a time, from the debates of those before them."""

    unlisted: int  # seeds

    @property
    def stages_left(self) -> int: ...

    def more(self, finished: Iterable[Transcript]) -> Iterable[Seed]: ...


class WorkQueue:
    """This session's debates, and which of them are finished."""

    stages: Stages | None = None

    def __init__(
        self,
        journal: Journal,
        seeds: Iterable[Seed],
        samples: int,
        run_id: str,
        limits: str,
        *,
        columns_are_read: bool,
        stages: Stages | None = None,
    ) -> None:
        """`columns_are_read` says that the user's own code gets each seed's id and other columns."""
        self.limits = limits
        self.session_id = uuid.uuid4().hex
        self.repeats = 0
        self.stages = stages
        self._journal, self._samples, self._columns_are_read = journal, samples, columns_are_read
        self._pilot: int | None = None
        self._db = journal.db
        self._db.execute(f"CREATE TEMP TABLE agenda ({QUEUE_COLUMNS})")
        self.keys = SeedKeys(self._db, run_id)
        self._list(seeds)

    def _list(self, seeds: Iterable[Seed]) -> None:
        with self._db:
            for seed in seeds:
                if key := self.keys.add(seed):
                    text = msgspec.json.encode(seed).decode()
                    rows = [(f"{key}-{sample}", sample, text) for sample in range(self._samples)]
                    self._db.executemany("INSERT INTO agenda VALUES (NULL, ?, ?, ?)", rows)
                self.repeats += not key
            self.replaced = self.keys.match(columns_are_read=self._columns_are_read)
        self.size: int = self._listed() + self._samples * (self.stages.unlisted if self.stages else 0)

    @property
    def unlisted(self) -> int:
        """How many of its debates belong to stages that are still to be chosen."""
        return self.size - self._listed()

    def _listed(self) -> int:
        return int(self._journal.one("SELECT count(*) FROM agenda"))

    def grow(self, progress: Progress) -> bool:
        """Once every listed debate has been tried, list the next stage if one is wanted. Returns whether it did."""
        if self.stages is None or progress.is_done or progress.out_of_money or not self.unlisted:
            return False
        self._journal.commit()
        if 2 * self.finished()[0] < self._listed():  # the choice is for good, so it waits for enough answers
            return False
        self._list(self.stages.more(self.transcripts()))
        if self._pilot:
            self.keep_sample(self._pilot, self._pilot)
        PendingResults(self._journal).catch_up()
        self.count_into(progress)
        return True

    def first(self) -> WorkItem:
        return WorkItem._make(self._db.execute("SELECT * FROM agenda ORDER BY position LIMIT 1").fetchone())

    def keep_sample(self, size: int, among_first: int) -> None:
        """Cut it down to a pilot: always the same debates, spread over the list. Stages must go in order."""
        self._pilot, among_first = size, size if self.stages else among_first
        population = range(1, min(self.size, among_first) + 1)
        kept = random.Random(0).sample(population, min(size, len(population)))
        with self._db:
            query = "DELETE FROM agenda WHERE position NOT IN (SELECT value FROM json_each(?))"
            self._db.execute(query, (str(kept),))
        self.size = len(kept)

    def finished(self) -> tuple[int, int]:
        """How many are finished, and how many of those are verified."""
        query = f"SELECT count(*), total(verified) FROM agenda JOIN debates USING (debate) WHERE {_FINISHED}"
        count, verified = self._db.execute(query, (self.limits, self.session_id)).fetchone()
        return count, int(verified)

    def count_into(self, progress: Progress) -> None:
        progress.debates = self.size
        progress.finished, progress.verified = self.finished()

    def unfinished(self) -> Iterator[WorkItem]:
        """In order, but with those last that a provider would not answer."""
        query = f"""SELECT agenda.* FROM agenda LEFT JOIN debates USING (debate)
                    WHERE position > ? AND NOT ({_FINISHED}) AND (agenda.debate IN troubled) = ?
                    ORDER BY position LIMIT {_PAGE}"""
        for troubled in (False, True):
            position = 0
            while page := _page_of(self._db.execute(query, (position, self.limits, self.session_id, troubled))):
                yield from page
                position = page[-1].position

    def transcripts(self) -> Iterator[Transcript]:
        query = "SELECT transcript FROM agenda CROSS JOIN debates USING (debate) ORDER BY position"
        return (msgspec.json.decode(row[0], type=Transcript) for row in self._db.execute(query))

    def seconds_by_model(self) -> dict[str, float]:
        """How long each model took over these debates' calls, added up."""
        query = """SELECT model, total(seconds) FROM agenda JOIN replies USING (debate)
                   WHERE model NOT LIKE 'tool/%' GROUP BY 1"""
        return dict(self._db.execute(query))


class PendingResults:
    """The debates whose transcripts are still to be written, listed in the journal in case the process dies first."""

    _FINISHED = "FROM unwritten CROSS JOIN debates USING (debate)"

    def __init__(self, journal: Journal) -> None:
        self._db, self._one = journal.db, journal.one

    @contextmanager
    def listing_queue(self) -> Iterator[None]:
        self._db.executescript(
            "BEGIN; DROP TABLE IF EXISTS unwritten; "
            "CREATE TABLE unwritten AS SELECT debate FROM agenda ORDER BY position; COMMIT;"
        )
        yield
        with suppress(sqlite3.OperationalError):  # a full disk; the list does no harm
            self.clear()

    def catch_up(self) -> None:
        """With a queue that has grown."""
        if self.exist():
            with self._db:
                self._db.execute(
                    "INSERT INTO unwritten SELECT debate FROM agenda WHERE debate NOT IN unwritten ORDER BY position"
                )

    def exist(self) -> bool:
        return bool(self._one("SELECT count(*) FROM sqlite_schema WHERE name = 'unwritten'"))

    def clear(self) -> None:
        self._db.execute("DROP TABLE unwritten")

    def progress(self) -> Progress:
        debates, finished = (self._one(f"SELECT count(*) {rows}") for rows in ("FROM unwritten", self._FINISHED))
        return Progress(debates=debates, finished=finished)

    def transcripts(self) -> Iterator[bytes]:
        return (row[0] for row in self._db.execute(f"SELECT transcript {self._FINISHED} ORDER BY unwritten.rowid"))

    def finished_before_gap(self) -> int:
        """How many finished debates come before the first that a stop left unfinished."""
        gap = """SELECT min(rowid) FROM unwritten
                 WHERE debate NOT IN (SELECT debate FROM debates) AND debate NOT IN troubled"""
        return int(self._one(f"SELECT count(*) {self._FINISHED} WHERE unwritten.rowid < coalesce(({gap}), 1 << 62)"))


def _page_of(rows: sqlite3.Cursor) -> list[WorkItem]:
    page, size = [], 0
    for item in map(WorkItem._make, rows):
        page.append(item)
        if (size := size + len(item.seed_json)) >= _PAGE_BYTES:
            break
    rows.close()
    return page

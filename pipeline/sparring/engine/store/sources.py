"""Where a run's debates are read from: its journal, which is always up to date, or else its transcripts.

Nothing here writes to a run or takes its lock.
"""

import sqlite3
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq

from sparring.engine.store.files import JOURNAL_FILE, WAL_FILE, has_journal
from sparring.records import SparringError
from sparring.records.files import TRANSCRIPTS_FOLDER
from sparring.records.parquet import parts_in, read_transcripts, require_known_format

Stored = tuple[int, bytes]  # a debate's place in the order of writing, and its transcript

_BATCH = 250


def written_at(run: Path) -> float:
    for name in (WAL_FILE, JOURNAL_FILE, TRANSCRIPTS_FOLDER):
        with suppress(FileNotFoundError):
            return (run / name).stat().st_mtime
    return 0


class Bought(NamedTuple):
    """What a run has paid for."""

    replies: int = 0
    spent_usd: float = 0.0  # with the worst case of calls never answered
    is_final: bool = False  # it has finished debates, none of which other limits would play again


class Source:
    """A table `debates`, in which a debate that is played again is written anew at the end."""

    def after(self, place: int) -> list[Stored]:
        return self._rows(f"SELECT rowid, transcript FROM debates WHERE rowid > ? ORDER BY rowid LIMIT {_BATCH}", place)

    def still_holds(self, stored: Stored) -> bool:
        return self._rows("SELECT rowid, transcript FROM debates WHERE rowid = ?", stored[0]) == [stored]

    def counts(self, place: int) -> tuple[int, int]:
        """Up to a place, and after it."""
        ((count, later),) = self._rows("SELECT count(*), total(rowid > ?) FROM debates", place) or [(0, 0)]
        return count - int(later), int(later)

    def ids(self) -> set[str]:
        return {debate_id for (debate_id,) in self._rows("SELECT debate FROM debates")}

    def session_ids(self) -> frozenset[str] | None:
        """The debates that a session is working on, or was when it died. None if it wrote its results."""
        return None

    def transcript(self, debate_id: str) -> bytes | None:
        return next((row[0] for row in self._rows("SELECT transcript FROM debates WHERE debate = ?", debate_id)), None)

    def _rows(self, query: str, *parameters: object) -> list[Any]:
        raise NotImplementedError


class _Journal(Source):
    def __init__(self, run: Path) -> None:
        self._path = (run / JOURNAL_FILE).resolve()
        self._session: tuple[object, frozenset[str] | None] = (None, None)

    def session_ids(self) -> frozenset[str] | None:
        if (version := self._rows("PRAGMA schema_version")) != self._session[0]:  # each session lists them anew
            try:
                ids = frozenset(debate_id for (debate_id,) in self._rows("SELECT debate FROM unwritten"))
            except SparringError:  # there is no such table; any other trouble shows in the next query
                ids = None
            self._session = version, ids
        return self._session[1]

    def bought(self) -> Bought:
        query = """SELECT (SELECT count(*) FROM replies WHERE debate != 'probe'),
                          (SELECT total(cost_usd) FROM replies) + unanswered_usd + in_flight_usd,
                          (SELECT count(*) > 0 AND count(good_for) = 0 FROM debates) FROM run"""
        return next((Bought(*row) for row in self._rows(query)), Bought())

    def _rows(self, query: str, *parameters: object) -> list[Any]:
        """Each query has a connection of its own: one left open would keep the writer from emptying its log."""
        # With no log there is no writer, and only `immutable` then reads without making files beside the journal.
        how = "mode=ro" if Path(f"{self._path}-wal").exists() else "immutable=1"
        try:
            with closing(sqlite3.connect(f"{self._path.as_uri()}?{how}", uri=True)) as journal:
                if not (version := journal.execute("PRAGMA user_version").fetchone()[0]):
                    return []  # the run has only just begun
                require_known_format(version, self._path)
                return journal.execute(query, parameters).fetchall()
        except sqlite3.DatabaseError as error:
            raise SparringError(f"{self._path} cannot be read ({error}). Check the file, and reload.") from error


class _Transcripts(Source):
    """Copied to a temporary table as they are read, since Parquet cannot give one row cheaply."""

    def __init__(self, run: Path) -> None:
        self._unread = read_transcripts(run)
        self._size = sum(map(_rows_in, parts_in(run / TRANSCRIPTS_FOLDER)))
        self._damage: SparringError | None = None
        self._copy = sqlite3.connect("", check_same_thread=False)
        self._copy.execute("CREATE TABLE debates (debate TEXT PRIMARY KEY, transcript BLOB)")

    def after(self, place: int) -> list[Stored]:
        try:
            rows = [(debate.debate_id, msgspec.json.encode(debate)) for debate in islice(self._unread, _BATCH)]
        except SparringError as error:
            self._damage = error  # a generator raises only once, and would then seem to have been read whole
        if self._damage:
            raise self._damage
        self._copy.executemany("INSERT OR REPLACE INTO debates VALUES (?, ?)", rows)
        return super().after(place)

    def counts(self, place: int) -> tuple[int, int]:
        return super().counts(place)[0], max(0, self._size - place)

    def _rows(self, query: str, *parameters: object) -> list[Any]:
        return self._copy.execute(query, parameters).fetchall()


def _rows_in(shard: Path) -> int:
    with suppress(pa.ArrowInvalid):  # reading it says what is wrong
        return int(pq.read_metadata(shard).num_rows)
    return 0


def bought_in(run: Path) -> Bought:
    return _Journal(run).bought() if has_journal(run) else Bought()


def source_of(run: Path) -> Source:
    return _Journal(run) if has_journal(run) else _Transcripts(run)

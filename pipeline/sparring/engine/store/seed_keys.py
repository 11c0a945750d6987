"""Which stored debates belong to which seed. A seed keeps its debates for as long as it shows the models the same."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import msgspec

from sparring.engine.stop import StopSignal
from sparring.engine.store.files import JOURNAL_FILE
from sparring.engine.store.journal import Journal, explained
from sparring.records import Seed, Transcript
from sparring.records.digest import digest

KEY_LENGTH = 20  # a debate's id is its seed's key, a hyphen and its sample
# `whole` is the key that the seed, as it was last given, would have had as a new one.
_STORED = "CREATE TABLE IF NOT EXISTS seeds (key TEXT PRIMARY KEY, whole TEXT, shown TEXT, asked INTEGER)"
_WANTED = "CREATE TEMP TABLE wanted (key TEXT UNIQUE, whole TEXT UNIQUE, shown TEXT)"
_NEW = "wanted WHERE key NOT IN (SELECT key FROM seeds)"
_SPARE = "seeds WHERE key NOT IN (SELECT key FROM wanted)"
_OF_KEY = "debate > {0} AND debate < {0} || '.'"
_HAS_DEBATES = f"EXISTS (SELECT 1 FROM debates WHERE {_OF_KEY.format('key')})"
_PAIR = f"""
WITH new AS (SELECT rowid AS id, {{0}}, row_number() OVER (PARTITION BY {{0}} ORDER BY rowid) AS n FROM {_NEW}),
     old AS (SELECT key, {{0}}, row_number() OVER (PARTITION BY {{0}} ORDER BY rowid) AS n FROM {_SPARE})
SELECT old.key, new.id FROM new JOIN old USING ({{0}}, n)"""
_SAMPLED = 200


class Replaced(NamedTuple):
    """Seeds of the last session whose place new ones have taken."""

    seeds: int
    of: int
    fields: list[str]  # in which one of them differs from its successor


class _Seeded(msgspec.Struct):
    seed: str


def shown_by(seed: Seed) -> str:
    return digest((seed.prompt, seed.system, seed.history, seed.images, seed.context))[:KEY_LENGTH]


def sample_of(run: Path) -> set[str]:
    """What some of a run's seeds show, read without taking it over."""
    with explained(run, StopSignal()), closing(sqlite3.connect(run / JOURNAL_FILE)) as db:
        if db.execute("SELECT 1 FROM sqlite_schema WHERE name = 'seeds'").fetchone():
            return {shown for (shown,) in db.execute(f"SELECT shown FROM seeds WHERE asked LIMIT {_SAMPLED}")}
        return {shown for _, shown in islice(_of_transcripts(db, "true"), _SAMPLED)}


def paid_seeds(journal: Journal, run_id: str) -> Callable[[Seed], bool]:
    """Tells whether an earlier session bought or ordered a reply to a seed, or to an earlier form of it."""
    journal.db.executescript(
        f"""{_STORED}; CREATE TEMP TABLE paid (key TEXT PRIMARY KEY) WITHOUT ROWID;
        INSERT OR IGNORE INTO paid SELECT substr(debate, 1, {KEY_LENGTH})
            FROM (SELECT debate FROM replies UNION SELECT debate FROM batch_calls);
        INSERT OR IGNORE INTO paid SELECT shown FROM seeds WHERE key IN paid;"""
    )
    query = "SELECT EXISTS (SELECT 1 FROM paid WHERE key IN (?, ?))"
    return lambda seed: bool(journal.one(query, _key_of(run_id, seed), shown_by(seed)))


class SeedKeys:
    """Gives each seed its key, within the transaction that fills the work queue."""

    def __init__(self, db: sqlite3.Connection, run_id: str) -> None:
        self._db, self._run_id = db, run_id
        db.execute(_STORED)
        db.execute(_WANTED)

    def add(self, seed: Seed) -> str | None:
        """The key that it has unless `match` finds it an earlier one. None for a repeat."""
        key = _key_of(self._run_id, seed)
        added = self._db.execute("INSERT OR IGNORE INTO wanted VALUES (?, ?, ?)", (key, key, shown_by(seed)))
        return key if added.rowcount else None

    def match(self, *, columns_are_read: bool) -> Replaced | None:
        """Give each changed seed the debates of its earlier form, in the work queue and in their transcripts."""
        db, replaced = self._db, None
        if not self._count("seeds"):  # 0.2.0 and earlier kept no such table
            unwanted = f"substr(debate, 1, {KEY_LENGTH}) NOT IN (SELECT key FROM wanted)"
            db.executemany("INSERT OR IGNORE INTO seeds VALUES (?1, ?1, ?2, true)", _of_transcripts(db, unwanted))
            db.execute(f"INSERT INTO seeds SELECT *, true FROM wanted WHERE {_HAS_DEBATES}")
        if self._count(_SPARE):
            for likeness in ("whole", "shown"):
                db.execute(f"CREATE TEMP TABLE pairs AS {_PAIR.format(likeness)}")
                db.execute("UPDATE wanted SET key = pairs.key FROM pairs WHERE wanted.rowid = pairs.id")
                db.execute("DROP TABLE pairs")
            db.execute(
                f"""UPDATE agenda SET debate = key || substr(debate, {KEY_LENGTH + 1}) FROM wanted
                    WHERE whole = substr(debate, 1, {KEY_LENGTH}) AND key != whole"""
            )
            replaced = self._replaced()
        changed = """SELECT key, seed FROM wanted JOIN seeds USING (key) JOIN agenda ON debate = key || '-0'
                     WHERE wanted.whole != seeds.whole"""
        for key, seed_json in db.execute(changed):
            self._update_debates(key, seed_json, columns_are_read=columns_are_read)
        db.execute("UPDATE seeds SET asked = false WHERE asked AND key NOT IN (SELECT key FROM wanted)")
        db.execute(
            """INSERT INTO seeds SELECT *, true FROM wanted WHERE true ON CONFLICT (key)
               DO UPDATE SET whole = excluded.whole, asked = true WHERE NOT asked OR whole != excluded.whole"""
        )
        return replaced

    def count_among(self, shown: set[str]) -> int:
        among = "(SELECT DISTINCT shown FROM wanted WHERE shown IN (SELECT value FROM json_each(?)))"
        return self._count(among, msgspec.json.encode(shown).decode())

    def _update_debates(self, key: str, seed_json: str, *, columns_are_read: bool) -> None:
        seed = msgspec.json.decode(seed_json, type=Seed)
        query = f"SELECT debate, verified, good_for, transcript FROM debates WHERE {_OF_KEY.format('?1')}"
        for *facts, stored in self._db.execute(query, (key,)).fetchall():
            transcript = msgspec.json.decode(stored, type=Transcript)
            self._db.execute("DELETE FROM debates WHERE debate = ?", facts[:1])
            # Otherwise its verdicts may change, so it is played again over its stored replies.
            if not columns_are_read and {"id", "columns"}.issuperset(_differing(transcript.read_seed(), seed)):
                transcript.seed, transcript.seed_id = seed_json, seed.id
                self._db.execute("INSERT INTO debates VALUES (?, ?, ?, ?)", (*facts, msgspec.json.encode(transcript)))

    def _replaced(self) -> Replaced | None:
        gone = f"{_SPARE} AND asked AND {_HAS_DEBATES}"
        if not (seeds := min(self._count(gone), self._count(_NEW))):
            return None
        (key,) = self._db.execute(f"SELECT key FROM {gone} ORDER BY rowid").fetchone()
        (stored,) = self._db.execute(f"SELECT transcript FROM debates WHERE {_OF_KEY.format('?1')}", (key,)).fetchone()
        was = _seed_in(stored)
        successor = f"""SELECT seed FROM agenda WHERE debate IN (SELECT key || '-0' FROM {_NEW})
                        ORDER BY json_extract(seed, '$.id') != ?, position LIMIT 1"""
        now = msgspec.json.decode(self._db.execute(successor, (was.id,)).fetchone()[0], type=Seed)
        return Replaced(seeds, self._count(f"seeds WHERE asked AND {_HAS_DEBATES}"), _differing(was, now))

    def _count(self, rows: str, *parameters: str) -> int:
        return int(self._db.execute(f"SELECT count(*) FROM {rows}", parameters).fetchone()[0])


def _key_of(run_id: str, seed: Seed) -> str:
    return digest((run_id, seed))[:KEY_LENGTH]


def _of_transcripts(db: sqlite3.Connection, condition: str) -> Iterator[tuple[str, str]]:
    for debate, stored in db.execute(f"SELECT debate, transcript FROM debates WHERE {condition} ORDER BY rowid"):
        yield debate[:KEY_LENGTH], shown_by(_seed_in(stored))


def _seed_in(transcript: bytes) -> Seed:
    return msgspec.json.decode(msgspec.json.decode(transcript, type=_Seeded).seed, type=Seed)


def _differing(was: Seed, now: Seed) -> list[str]:
    return [name for name in Seed.__struct_fields__ if digest(getattr(was, name)) != digest(getattr(now, name))]

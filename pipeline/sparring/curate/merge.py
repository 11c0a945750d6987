"""Several runs as one stream of seeds, each with its debates from every run."""

import sqlite3
from collections.abc import Generator, Iterable, Sequence
from itertools import groupby
from operator import attrgetter, itemgetter
from pathlib import Path

import msgspec
import xxhash

from sparring.checks import Grader
from sparring.curate.groups import SeedGroup
from sparring.curate.scratch import scratch_database
from sparring.curate.stored_verdicts import StoredVerdicts
from sparring.records import Transcript

Run = tuple[Iterable[Transcript], Grader]


def merged(runs: Sequence[Run], scratch: Path) -> Generator[SeedGroup, None, None]:
    """Seeds come in order of first appearance. Runs are sorted on disk under `scratch`, so memory stays flat."""
    if len(runs) == 1:
        transcripts, grader = runs[0]
        for _, debates in groupby(transcripts, attrgetter("seed")):
            yield _group_of(list(debates), grader)
        return
    # One seed under two checkers is two tasks: their labels cannot be compared.
    graders = list(dict.fromkeys(grader for _, grader in runs))
    decode = msgspec.msgpack.Decoder(Transcript).decode
    with scratch_database(scratch / ".merge.sqlite") as database:
        _create_tables(database)
        for transcripts, grader in runs:
            _store(database, transcripts, graders.index(grader))
        rows = database.execute(
            "SELECT seeds.rowid, grader, transcript FROM seeds CROSS JOIN debates ON debates.seed = seeds.key"
            " ORDER BY seeds.rowid, debates.rowid"
        )
        for (_, number), stored in groupby(rows, itemgetter(0, 1)):
            yield _group_of([decode(transcript) for *_, transcript in stored], graders[number])


def _group_of(debates: list[Transcript], grader: Grader) -> SeedGroup:
    return SeedGroup(debates, grader.of(debates) if isinstance(grader, StoredVerdicts) else grader)


def _create_tables(database: sqlite3.Connection) -> None:
    database.executescript(
        "CREATE TABLE seeds (key BLOB UNIQUE, grader INTEGER);"
        "CREATE TABLE debates (seed BLOB, content BLOB UNIQUE, transcript BLOB);"
        "CREATE INDEX by_seed ON debates (seed)"
    )


def _store(database: sqlite3.Connection, transcripts: Iterable[Transcript], grader: int) -> None:
    """A debate that two runs both hold, as a run and its copy do, is stored once."""
    for transcript in transcripts:
        seed, encoded = xxhash.xxh3_128_digest(transcript.seed.encode(), grader), msgspec.msgpack.encode(transcript)
        database.execute("INSERT OR IGNORE INTO seeds VALUES (?, ?)", (seed, grader))
        database.execute(
            "INSERT OR IGNORE INTO debates VALUES (?, ?, ?)", (seed, xxhash.xxh3_128_digest(encoded), encoded)
        )

"""The first proposals of an earlier run, with which this run's debates open."""

import sqlite3
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

import msgspec

from sparring.engine.store.files import JOURNAL_FILE
from sparring.engine.store.journal import Journal
from sparring.records import Act, SparringError, Turn
from sparring.records.digest import digest
from sparring.records.parquet import read_transcripts


def identity_of_run(run: Path) -> str:
    journal = run / JOURNAL_FILE
    if not journal.is_file():
        raise SparringError(f"proposals: {run} is not a run. Give the folder of one run, and not of a sweep.")
    try:
        with closing(sqlite3.connect(f"{journal.resolve().as_uri()}?mode=ro", uri=True)) as db:
            (identity,) = db.execute("SELECT identity FROM run").fetchone()
    except (sqlite3.DatabaseError, TypeError) as error:
        raise SparringError(f"proposals: {journal} is damaged or empty. Give the folder of a finished run.") from error
    return digest(identity)[:8]


class Proposals:
    """An earlier run's first turns, held in a scratch table, so that memory stays flat."""

    def __init__(self, run: Path, model: str, journal: Journal) -> None:
        self._run, self._db = run, journal.db
        self._db.execute("CREATE TEMP TABLE IF NOT EXISTS proposals (debate TEXT PRIMARY KEY, turn BLOB)")
        with self._db:
            for transcript in read_transcripts(run):
                first = transcript.turns[0] if transcript.turns else None
                if first and first.act is not Act.PROPOSAL:
                    raise SparringError(f"proposals: the debates of {run} do not open with a proposal.")
                if first and first.model != model:
                    raise SparringError(
                        f"proposals: {first.model} made those of {run}, and this run opens with {model}."
                    )
                row = (_key(transcript.seed, transcript.sample), msgspec.json.encode(first))
                self._db.execute("INSERT OR REPLACE INTO proposals VALUES (?, ?)", row)

    def require(self, debates: Iterable[tuple[str, int]], unlisted: int) -> None:
        """Before any call: a debate that opened afresh would make the comparison unfair."""
        if missing := unlisted + sum(self._stored(seed_json, sample) is None for seed_json, sample in debates):
            raise SparringError(
                f"proposals: {self._run} lacks {missing:,} of this run's debates. Give both runs the same task, "
                "task.count, seed and samples, and let that one finish."
            )

    def first(self, seed_json: str, sample: int) -> Turn | None:
        """None where the earlier debate ended before any reply."""
        stored = self._stored(seed_json, sample)
        return msgspec.json.decode(stored[0], type=Turn | None) if stored else None

    def _stored(self, seed_json: str, sample: int) -> tuple[bytes] | None:
        query = "SELECT turn FROM proposals WHERE debate = ?"
        return next(self._db.execute(query, (_key(seed_json, sample),)), None)


def _key(seed_json: str, sample: int) -> str:
    return f"{digest(seed_json)}-{sample}"

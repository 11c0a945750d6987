import sqlite3
from collections.abc import Callable

from sparring.curate.groups import Candidate, SeedGroup
from sparring.curate.rows import Row
from sparring.curate.shingles import words_of

LEAST_WORDS = 4  # "yes" and "42" are rightly the answer to many seeds
OPENING_WORDS = 3


def whole_answer(words: list[str]) -> str:
    return " ".join(words)


def opening(words: list[str]) -> str:
    return " ".join(words[:OPENING_WORDS])


class Repeats:
    """Drops a right answer once `most` other seeds share that `part` of it. Gold answers are exempt."""

    def __init__(self, index: sqlite3.Connection, part: Callable[[list[str]], str], most: int) -> None:
        table = part.__name__
        index.execute(f"CREATE TABLE {table} (part INTEGER PRIMARY KEY, seeds INTEGER)")
        self._count = f"INSERT INTO {table} VALUES (?, 1) ON CONFLICT DO UPDATE SET seeds = seeds + 1 RETURNING seeds"
        self._index, self._part, self._most = index, part, most
        self._group: SeedGroup | None = None
        self._reasons: dict[str, str | None] = {}
        self._seeds: dict[str, int] = {}

    def __call__(self, candidate: Candidate, row: Row) -> str | None:
        if candidate.answer is None or candidate.group.seed.answer is not None:
            return None
        if candidate.group is not self._group:
            self._group, self._reasons, self._seeds = candidate.group, {}, {}
        answer = candidate.answer.turn.answer or ""
        if answer not in self._reasons:
            self._reasons[answer] = self._judge(words_of(answer))
        return self._reasons[answer]

    def _judge(self, words: list[str]) -> str | None:
        if len(words) < LEAST_WORDS:
            return None
        part = self._part(words)
        if part not in self._seeds:
            (self._seeds[part],) = self._index.execute(self._count, (hash(part),)).fetchone()
        return f'{self._most} earlier seeds already have "{part}"' if self._seeds[part] > self._most else None

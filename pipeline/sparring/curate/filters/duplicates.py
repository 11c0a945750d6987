import sqlite3
from array import array

from sparring.curate.groups import Candidate, SeedGroup
from sparring.curate.rows import Row


class Duplicates:
    """Drops a row that its view already holds. Only rows of one task can be equal, so they are stored by task."""

    def __init__(self, index: sqlite3.Connection) -> None:
        index.execute("CREATE TABLE rows (prompt INTEGER PRIMARY KEY, hashes BLOB)")
        self._index = index
        self._group: SeedGroup | None = None
        self._seen: set[int] = set()

    def __call__(self, candidate: Candidate, row: Row) -> str | None:
        if candidate.group is not self._group:
            self._turn_to(candidate.group)
        prompt, replies = row.texts()
        fingerprint = hash((candidate.view, *prompt, *replies))
        if fingerprint in self._seen:
            return "an earlier row is the same"
        self._seen.add(fingerprint)
        return None

    def _turn_to(self, group: SeedGroup) -> None:
        if self._group is not None:
            hashes = array("q", self._seen).tobytes()
            self._index.execute("REPLACE INTO rows VALUES (?, ?)", (_task_of(self._group), hashes))
        stored = self._index.execute("SELECT hashes FROM rows WHERE prompt = ?", (_task_of(group),)).fetchone()
        self._group, self._seen = group, set(array("q", stored[0])) if stored else set()


def _task_of(group: SeedGroup) -> int:
    return hash((group.seed.prompt, group.pictures))

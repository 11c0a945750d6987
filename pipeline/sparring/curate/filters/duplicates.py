import sqlite3
from array import array

from sparring.curate.case import Case, Draft
from sparring.curate.rows import Row


class Duplicates:
    """Drops a row that its view already holds. Only rows of one task can be equal, so they are stored by task."""

    def __init__(self, index: sqlite3.Connection) -> None:
        index.execute("CREATE TABLE rows (prompt INTEGER PRIMARY KEY, hashes BLOB)")
        self._index = index
        self._case: Case | None = None
        self._seen: set[int] = set()

    def __call__(self, draft: Draft, row: Row) -> str | None:
        if draft.case is not self._case:
            self._turn_to(draft.case)
        prompt, replies = row.texts()
        fingerprint = hash((draft.view, *prompt, *replies))
        if fingerprint in self._seen:
            return "an earlier row is the same"
        self._seen.add(fingerprint)
        return None

    def _turn_to(self, case: Case) -> None:
        if self._case is not None:
            hashes = array("q", self._seen).tobytes()
            self._index.execute("REPLACE INTO rows VALUES (?, ?)", (_task_of(self._case), hashes))
        stored = self._index.execute("SELECT hashes FROM rows WHERE prompt = ?", (_task_of(case),)).fetchone()
        self._case, self._seen = case, set(array("q", stored[0])) if stored else set()


def _task_of(case: Case) -> int:
    return hash((case.seed.prompt, case.pictures))

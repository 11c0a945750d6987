import sqlite3
from collections import defaultdict

import msgspec
from rensa import RMinHash

from sparring.curate.case import Case, Draft
from sparring.curate.rows import Row
from sparring.curate.wording import TELLING_SHINGLES, Shingles, jaccard, shingles_of

# Two prompts of similarity 0.8 share a band 96 times in 100. Each candidate is then compared exactly.
BANDS, BAND_SIZE = 6, 4
MOST_CANDIDATES = 32


class _Seen(msgspec.Struct, array_like=True):
    seed_id: str
    prompt: str
    answers: list[str]


class NearDuplicates:
    """Drops a right answer that nearly repeats another to the same seed, or to a seed worded nearly the same."""

    def __init__(self, index: sqlite3.Connection, threshold: float) -> None:
        index.execute("CREATE TABLE seeds (seen BLOB)")
        index.execute("CREATE TABLE bands (band INTEGER, seed INTEGER, PRIMARY KEY (band, seed)) WITHOUT ROWID")
        self._index, self._threshold = index, threshold
        self._case: Case | None = None
        self._twins: list[tuple[str, Shingles]] = []  # the answers to earlier seeds like this one
        self._kept: dict[tuple[str, str], list[_Text]] = defaultdict(list)

    def __call__(self, draft: Draft, row: Row) -> str | None:
        if draft.answer is None:
            return None
        if draft.case is not self._case:
            self._case, self._twins = draft.case, self._look_up_and_store(draft.case)
            self._kept.clear()
        for seed_id, answer in self._twins:
            if jaccard(shingles_of(draft.answer.turn.answer or ""), answer) >= self._threshold:
                return f"seed {seed_id} has nearly the same prompt and answer"
        if draft.view == "dialogues" and len(draft.case.debates) == 1:
            return None
        text, kept = _Text(draft, row), self._kept[draft.view, draft.kind]
        if any(text.resembles(other, self._threshold) for other in kept):
            return "an earlier row of this seed is nearly the same"
        kept.append(text)
        return None

    def _look_up_and_store(self, case: Case) -> list[tuple[str, Shingles]]:
        own = case.shingles - case.template
        if len(own) < TELLING_SHINGLES:
            return []
        bands = _bands_of(own, case.pictures)
        candidates = self._index.execute(
            f"SELECT seen FROM seeds WHERE rowid IN (SELECT seed FROM bands WHERE band IN ({','.join('?' * BANDS)})"
            f" LIMIT {MOST_CANDIDATES})",
            bands,
        ).fetchall()
        answers = [reply.turn.answer or "" for reply in case.proposals if reply.turn.passed]
        answers += [debate.answer for debate in case.debates if debate.verified is None and debate.answer]
        seen = msgspec.msgpack.encode(_Seen(case.debates[0].seed_id, case.seed.prompt, sorted(set(answers))))
        number = self._index.execute("INSERT INTO seeds VALUES (?)", (seen,)).lastrowid
        self._index.executemany("INSERT OR IGNORE INTO bands VALUES (?, ?)", [(band, number) for band in bands])
        earlier = (msgspec.msgpack.decode(blob, type=_Seen) for (blob,) in candidates)
        return [
            (seed.seed_id, shingles_of(answer))
            for seed in earlier
            if jaccard(own, shingles_of(seed.prompt) - case.template) >= self._threshold
            for answer in seed.answers
        ]


class _Text:
    """What a row adds to its task. It is cut into shingles only if another row of its seed needs comparing."""

    def __init__(self, draft: Draft, row: Row) -> None:
        self._draft, self._row = draft, row
        self._parts: list[Shingles] = []

    def resembles(self, other: "_Text", threshold: float) -> bool:
        mine, theirs = self._shingles(), other._shingles()
        return len(mine) == len(theirs) and all(jaccard(a, b) >= threshold for a, b in zip(mine, theirs, strict=True))

    def _shingles(self) -> list[Shingles]:
        if not self._parts:
            prompt, replies = self._row.texts()
            tries = [message.content for message in prompt if message.role == "assistant"]
            self._parts = [shingles_of(text) for text in (*replies, *tries)]
        return self._parts


def _bands_of(shingles: Shingles, pictures: tuple[int, ...]) -> list[int]:
    """Seeds with different images share none."""
    sketch = RMinHash(BANDS * BAND_SIZE, 0)
    sketch.update(list(map(" ".join, shingles)))
    signature = sketch.digest()
    starts = range(0, len(signature), BAND_SIZE)
    return [hash((start, *signature[start : start + BAND_SIZE], *pictures)) for start in starts]

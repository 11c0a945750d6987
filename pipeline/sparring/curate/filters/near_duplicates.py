import sqlite3
from collections import defaultdict

import msgspec
from rensa import RMinHash

from sparring.curate.groups import Candidate, SeedGroup
from sparring.curate.rows import Row
from sparring.curate.shingles import TELLING_SHINGLES, Shingles, jaccard, shingles_of

# Two prompts of similarity 0.8 share a band 96 times in 100. Each candidate is then compared exactly.
BANDS, BAND_SIZE = 6, 4
MOST_CANDIDATES = 32
ROW_BANDS, MOST_IN_A_BAND = 16, 8  # among the many rows of one seed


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
        self._group: SeedGroup | None = None
        self._twins = _Texts(threshold)  # the answers to earlier seeds like this one
        self._kept: dict[tuple[str, str], _Texts] = defaultdict(lambda: _Texts(threshold))
        self._first: dict[tuple[str, str], Row] = {}

    def __call__(self, candidate: Candidate, row: Row) -> str | None:
        if candidate.answer is None:
            return None
        if candidate.group is not self._group:
            self._group, self._twins = candidate.group, self._look_up_and_store(candidate.group)
            self._kept.clear()
            self._first.clear()
        if self._twins and (twin := self._twins.like([shingles_of(candidate.answer.turn.answer or "")])):
            return f"seed {twin} has nearly the same prompt and answer"
        if candidate.view == "dialogues" and len(candidate.group.debates) == 1:
            return None
        kept = self._kept[candidate.view, candidate.kind]
        if (first := self._first.setdefault((candidate.view, candidate.kind), row)) is row:
            return None  # most seeds have one row of a kind, which is then never cut into shingles
        if not kept:
            kept.add(_parts_of(first), "first")
        if kept.like(parts := _parts_of(row)):
            return "an earlier row of this seed is nearly the same"
        kept.add(parts, "later")
        return None

    def _look_up_and_store(self, group: SeedGroup) -> "_Texts":
        own, twins = group.shingles - group.template, _Texts(self._threshold)
        if len(own) < TELLING_SHINGLES:
            return twins
        bands = _bands_of(own, group.pictures)
        candidates = self._index.execute(
            f"SELECT seen FROM seeds WHERE rowid IN (SELECT seed FROM bands WHERE band IN ({','.join('?' * BANDS)})"
            f" LIMIT {MOST_CANDIDATES})",
            bands,
        ).fetchall()
        answers = [reply.turn.answer or "" for reply in group.proposals if reply.turn.passed]
        answers += [debate.answer for debate in group.debates if debate.verified is None and debate.answer]
        seen = msgspec.msgpack.encode(_Seen(group.debates[0].seed_id, group.seed.prompt, sorted(set(answers))))
        number = self._index.execute("INSERT INTO seeds VALUES (?)", (seen,)).lastrowid
        self._index.executemany("INSERT OR IGNORE INTO bands VALUES (?, ?)", [(band, number) for band in bands])
        earlier = (msgspec.msgpack.decode(blob, type=_Seen) for (blob,) in candidates)
        for seed in earlier:
            if jaccard(own, shingles_of(seed.prompt) - group.template) >= self._threshold:
                for answer in seed.answers:
                    twins.add([shingles_of(answer)], seed.seed_id)
        return twins


class _Texts:
    """Texts in parts. While they are few, each is compared; after that, only those that share a band."""

    def __init__(self, threshold: float) -> None:
        self._threshold = threshold
        self._texts: list[tuple[list[Shingles], str]] = []
        self._bands: dict[int, list[int]] = defaultdict(list)

    def __len__(self) -> int:
        return len(self._texts)

    def add(self, parts: list[Shingles], name: str) -> None:
        if len(self._texts) >= MOST_CANDIDATES:
            for band in self._bands_of(parts):
                self._bands[band].append(len(self._texts))
        self._texts.append((parts, name))

    def like(self, parts: list[Shingles]) -> str | None:
        """The name of a text whose parts are all nearly these."""
        candidates = self._texts[:MOST_CANDIDATES]
        if self._bands:
            shared = {place for band in self._bands_of(parts) for place in self._bands.get(band, ())[-MOST_IN_A_BAND:]}
            candidates += [self._texts[place] for place in sorted(shared)]
        for theirs, name in candidates:
            if len(parts) == len(theirs) and all(
                jaccard(one, other) >= self._threshold for one, other in zip(parts, theirs, strict=True)
            ):
                return name
        return None

    @staticmethod
    def _bands_of(parts: list[Shingles]) -> list[int]:
        return _bands_of(set().union(*parts), (), ROW_BANDS)


def _parts_of(row: Row) -> list[Shingles]:
    """What a row adds to its task."""
    prompt, replies = row.texts()
    tries = [message.content for message in prompt if message.role == "assistant"]
    return [shingles_of(text) for text in (*replies, *tries)]


def _bands_of(shingles: Shingles, pictures: tuple[int, ...], bands: int = BANDS) -> list[int]:
    """Seeds with different images share none."""
    sketch = RMinHash(bands * BAND_SIZE, 0)
    sketch.update(list(map(" ".join, shingles)))
    signature = sketch.digest()
    starts = range(0, len(signature), BAND_SIZE)
    return [hash((start, *signature[start : start + BAND_SIZE], *pictures)) for start in starts]

"""Writes a dataset's kept and dropped rows, and counts them."""

from collections import Counter, defaultdict
from contextlib import ExitStack
from itertools import zip_longest
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

import msgspec
import pyarrow.parquet as pq

from sparring.curate.groups import Candidate
from sparring.curate.images import COLUMN, NO_IMAGES, ImageShelf
from sparring.curate.rows import DroppedRow, Row
from sparring.curate.summary import DROPPED_FOLDER
from sparring.records.arrow import schema_of
from sparring.records.parquet import ShardWriter

PREVIEW_CHARACTERS = 300
MOST_WAITING = 500
_UNMATCHED = {"objection": "no approval is left to match it", "approval": "no objection is left to match it"}
_encode = msgspec.json.Encoder().encode


class RowWriter:
    """With `balance`, reviews wait on disk until `finish`, which keeps as many approvals as objections."""

    def __init__(self, folder: Path, files: ExitStack, *, balance: bool) -> None:
        self.kept: Counter[tuple[str, str, str]] = Counter()  # by view, split and kind
        self.dropped: dict[str, Counter[str]] = defaultdict(Counter)  # by view and filter
        self.first: dict[str, bytes] = {}
        self._folder, self._files, self._balance = folder, files, balance
        self._shards: dict[tuple[str, str], ShardWriter] = {}
        self._types: dict[str, type[Row]] = {}  # of each view's rows
        self._open_shards = files.enter_context(ExitStack())
        self._shelf = ImageShelf(files.enter_context(TemporaryFile(dir=folder)))  # noqa: SIM115
        self._waiting: dict[tuple[str, str], dict[str, IO[bytes]]] = {}
        self._leads: Counter[tuple[str, str, str]] = Counter()  # over the other side, by view, split and side
        self._dropped = files.enter_context(ShardWriter(folder / DROPPED_FOLDER, "part", schema_of(DroppedRow)))

    def surplus(self, candidate: Candidate) -> str | None:
        """A filter that saves wording a review when its side is already far ahead."""
        if candidate.side and self._leads[candidate.view, candidate.group.split, candidate.side] >= MOST_WAITING:
            return _UNMATCHED[candidate.side]
        return None

    def keep(self, candidate: Candidate, row: Row) -> None:
        images = self._shelf.place_of(candidate.group)
        self._types[candidate.view] = type(row)
        if self._balance and (side := candidate.side):
            if_surplus = _dropped_row(candidate, "balance", _UNMATCHED[side])
            for each in _UNMATCHED:
                self._leads[candidate.view, candidate.group.split, each] += 1 if each == side else -1
            self._queues(candidate.view, candidate.group.split)[side].write(
                b"%b\t%d\t%b\n" % (_encode(row), images, if_surplus)
            )
        else:
            self._write(candidate.view, candidate.group.split, candidate.kind, _encode(row), images)

    def drop(self, candidate: Candidate, name: str, reason: str) -> None:
        self.dropped[candidate.view][name] += 1
        self._dropped.add(_dropped_row(candidate, name, reason))

    def finish(self) -> None:
        self._write_balanced()
        if not self._dropped.rows:  # so that code which reads this folder need not ask whether it is there
            (self._folder / DROPPED_FOLDER).mkdir()
            pq.ParquetWriter(self._folder / DROPPED_FOLDER / "part-00000.parquet", schema_of(DroppedRow)).close()
        self._open_shards.close()
        for view, split in self._shards:
            if view in self._shelf.views:
                self._shelf.add_column(self._folder / view, split)
                self.first[view] = _encode(msgspec.json.decode(self.first[view]) | {COLUMN: "…"})

    def _write_balanced(self) -> None:
        for (view, split), sides in self._waiting.items():
            for queue in sides.values():
                queue.seek(0)
            for pair in zip_longest(*sides.values()):
                for line in filter(None, pair):
                    row, images, if_surplus = line.split(b"\t")
                    if all(pair):
                        self._write(view, split, "critique", row, int(images))
                    else:
                        self.dropped[view]["balance"] += 1
                        self._dropped.add(if_surplus)

    def _queues(self, view: str, split: str) -> dict[str, IO[bytes]]:
        if (view, split) not in self._waiting:
            self._waiting[view, split] = {
                side: self._files.enter_context(TemporaryFile(dir=self._folder))  # noqa: SIM115
                for side in _UNMATCHED
            }
        return self._waiting[view, split]

    def _write(self, view: str, split: str, kind: str, row: bytes, images: int) -> None:
        if (view, split) not in self._shards:
            shard = ShardWriter(self._folder / view, split, schema_of(self._types[view]))
            self._shards[view, split] = self._open_shards.enter_context(shard)
            self.first.setdefault(view, row)
        if images != NO_IMAGES:
            self._shelf.note(view, split, self._shards[view, split].rows, images)
        self._shards[view, split].add(row)
        self.kept[view, split, kind] += 1


def _dropped_row(candidate: Candidate, name: str, reason: str) -> bytes:
    about = candidate.view, candidate.kind, name, reason, candidate.group.debates[0].seed_id
    if candidate.target is None:
        return _encode(DroppedRow(*about, None, None, None, candidate.group.seed.prompt[:PREVIEW_CHARACTERS]))
    turn = candidate.target.turn
    text = (turn.answer or turn.text)[:PREVIEW_CHARACTERS]
    return _encode(DroppedRow(*about, candidate.target.debate.debate_id, turn.index, turn.model, text))

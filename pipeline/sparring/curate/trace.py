"""Looks up rows in a built dataset: by their place in a view, or by the debate that gave them."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from sparring.curate.summary import DROPPED_FOLDER, DatasetSummary, read_summary
from sparring.records import SparringError

Cells = dict[str, Any]
_SOURCES = ("debate_id", "rejected_debate_id")


class Trace:
    """Only the columns of ids are searched, and only the row groups that hold a match are read."""

    def __init__(self, dataset: Path) -> None:
        self.summary: DatasetSummary = read_summary(dataset)
        self._dataset = dataset

    @property
    def filters(self) -> list[str]:
        """Those that dropped any row."""
        return sorted({name for funnel in self.summary.funnel.values() for name in funnel.dropped})

    def kept(self, debate_id: str) -> Iterator[tuple[str, str, Cells]]:
        """Each row with its view and split, those in which the debate is the rejected side included."""
        for view in self.summary.rows:
            for name, shard in self._shards(view):
                for row in _rows_of(debate_id, shard):
                    yield view, name.rpartition("-")[0], row

    def dropped(self, debate_id: str) -> Iterator[Cells]:
        for _, shard in self._shards(DROPPED_FOLDER):
            yield from _rows_of(debate_id, shard)

    def size(self, view: str) -> int:
        return sum(self.summary.rows[view].values())

    def row(self, view: str, place: int) -> tuple[str, Cells]:
        """A view's rows are counted from 0, those of `train` first. Returns one with its split."""
        for name, shard in self._shards(view):
            for group in range(shard.num_row_groups):
                if place < (size := shard.metadata.row_group(group).num_rows):
                    return name.rpartition("-")[0], shard.read_row_group(group).slice(place, 1).to_pylist()[0]
                place -= size
        raise SparringError(f"{self._dataset / view} lacks rows that its summary counts. Rebuild the dataset.")

    def count(self, view: str, column: str, value: str) -> int:
        """A view's rows that have this value."""
        tables = (shard.read([column]) for _, shard in self._shards(view) if column in shard.schema_arrow.names)
        return sum(pc.sum(pc.equal(table[column], value)).as_py() or 0 for table in tables)

    def debates_dropped_by(self, name: str) -> set[str]:
        tables = (shard.read(["filter", "debate_id"]) for _, shard in self._shards(DROPPED_FOLDER))
        return _distinct([table["debate_id"].filter(pc.equal(table["filter"], name)) for table in tables])

    def debates_with_drops(self) -> set[str]:
        return _distinct([ids for _, shard in self._shards(DROPPED_FOLDER) for ids in _ids_in(shard)])

    def debates_with_rows(self) -> set[str]:
        shards = (shard for view in self.summary.rows for _, shard in self._shards(view))
        return _distinct([ids for shard in shards for ids in _ids_in(shard)])

    def _shards(self, folder: str) -> Iterator[tuple[str, pq.ParquetFile]]:
        for path in sorted(
            (self._dataset / folder).glob("*.parquet"), key=lambda path: ("train" not in path.name, path)
        ):
            try:
                shard = pq.ParquetFile(path, pre_buffer=False)
            except pa.ArrowInvalid as error:
                raise SparringError(f"{path} is damaged. Give the run's command again to rewrite it.") from error
            with shard:
                yield path.stem, shard


def _ids_in(shard: pq.ParquetFile) -> list[pa.ChunkedArray]:
    return list(shard.read([name for name in _SOURCES if name in shard.schema_arrow.names]).columns)


def _distinct(columns: list[pa.ChunkedArray]) -> set[str]:
    ids = pa.chunked_array([chunk for column in columns for chunk in column.chunks], pa.string())
    return set(ids.unique().drop_null().to_pylist())


def _rows_of(debate_id: str, shard: pq.ParquetFile) -> Iterator[Cells]:
    matches = (pc.indices_nonzero(pc.equal(ids, debate_id)) for ids in _ids_in(shard))
    places, start = sorted({place for found in matches for place in found.to_pylist()}), 0
    for group in range(shard.num_row_groups if places else 0):
        end = start + shard.metadata.row_group(group).num_rows
        if here := [place - start for place in places if start <= place < end]:
            yield from shard.read_row_group(group).take(here).to_pylist()
        start = end

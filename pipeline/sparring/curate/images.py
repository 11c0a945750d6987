"""The `images` column. It is added once a view is written, and only to a view in which some row has an image."""

import json
from array import array
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq

from sparring.curate.groups import SeedGroup
from sparring.models.interface import base64_of
from sparring.records import Image

COLUMN = "images"
NO_IMAGES = -1
_ROW_GROUP_BYTES, _ROW_GROUPS_A_SHARD = 16 << 20, 32
_TYPE = pa.list_(pa.struct([("bytes", pa.binary()), ("path", pa.string())]))
# How `datasets` knows the column for images. Writing it here saves importing that library, and Pillow.
_FEATURES = {
    "huggingface": json.dumps({"info": {"features": {COLUMN: {"_type": "List", "feature": {"_type": "Image"}}}}})
}
_SIZE_BYTES = 8
_MEDIA_TYPES = {b"\x89P": "image/png", b"\xff\xd8": "image/jpeg", b"RI": "image/webp"}  # by their first bytes


class ImageShelf:
    """Holds each seed's images once, on disk, and knows which rows they belong to."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._last: tuple[SeedGroup | None, int] = None, NO_IMAGES
        self._places: dict[tuple[str, str], array[int]] = defaultdict(lambda: array("q"))  # by view and split

    def place_of(self, group: SeedGroup) -> int:
        if not group.seed.images:
            return NO_IMAGES
        if self._last[0] is not group:
            self._last, packed = (group, self._file.tell()), msgspec.msgpack.encode([i.data for i in group.seed.images])
            self._file.write(len(packed).to_bytes(_SIZE_BYTES))
            self._file.write(packed)
        return self._last[1]

    def note(self, view: str, split: str, row: int, place: int) -> None:
        places = self._places[view, split]
        places.extend([NO_IMAGES] * (row - len(places)) + [place])

    @property
    def views(self) -> set[str]:
        return {view for view, _ in self._places}

    def add_column(self, folder: Path, split: str) -> None:
        """Write the split's shards in a view's folder again, with the images of their rows."""
        plain = [shard.rename(shard.with_suffix(".text")) for shard in sorted(folder.glob(f"{split}-*.parquet"))]
        groups = self._row_groups(plain, iter(self._places[folder.name, split]))
        for number, first in enumerate(groups):
            # A seed's rows are adjacent, so a dictionary stores its images once for all of them.
            with pq.ParquetWriter(
                folder / f"{split}-{number:05d}.parquet",
                first.schema,
                use_dictionary=[f"{COLUMN}.list.element.bytes"],
                dictionary_pagesize_limit=4 * _ROW_GROUP_BYTES,
                write_statistics=False,
            ) as shard:
                for group in chain([first], islice(groups, _ROW_GROUPS_A_SHARD - 1)):
                    shard.write_table(group)
        for path in plain:
            path.unlink()

    def _row_groups(self, shards: list[Path], places: Iterator[int]) -> Iterator[pa.Table]:
        for text in _tables_in(shards):
            cells, size = [], 0
            for row in range(1, len(text) + 1):
                images = self._images_at(next(places, NO_IMAGES))
                cells.append([{"bytes": image} for image in images])
                size += sum(map(len, images))
                if size >= _ROW_GROUP_BYTES or row == len(text):
                    group = text[row - len(cells) : row].append_column(COLUMN, pa.array(cells, _TYPE))
                    cells, size = [], 0
                    yield group.replace_schema_metadata(_FEATURES)

    def _images_at(self, place: int) -> list[bytes]:
        if place == NO_IMAGES:
            return []
        self._file.seek(place)
        return msgspec.msgpack.decode(self._file.read(int.from_bytes(self._file.read(_SIZE_BYTES))), type=list[bytes])


def images_of(row: dict[str, Any]) -> tuple[Image, ...]:
    """Those of a row that was read back. The column keeps no media type, and a seed's images are of three."""
    contents = (cell["bytes"] for cell in row.get(COLUMN) or ())
    return tuple(Image(_MEDIA_TYPES[content[:2]], content) for content in contents)


def data_uri(image: Image) -> str:
    return f"data:{image.media_type};base64,{base64_of(image)}"


def _tables_in(shards: list[Path]) -> Iterator[pa.Table]:
    for path in shards:
        with pq.ParquetFile(path, pre_buffer=False) as shard:
            yield from map(shard.read_row_group, range(shard.num_row_groups))

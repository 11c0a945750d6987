"""Sharded Parquet, written and read in flat memory."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from types import TracebackType
from typing import Self

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq

from sparring.records.arrow import schema_of, table_of
from sparring.records.errors import SparringError
from sparring.records.files import TRANSCRIPTS_FOLDER
from sparring.records.folders import rebuilding
from sparring.records.transcript import FORMAT_VERSION, Transcript

ROW_GROUP_BYTES = 4 << 20
ROW_GROUPS_PER_SHARD = 64
_NEWEST_FIELD = b'"borrowed":'


class ShardWriter:
    """Writes JSON rows to `folder/stem-00000.parquet` and on. With no rows it makes no file."""

    def __init__(self, folder: Path, stem: str, schema: pa.Schema) -> None:
        self.rows = 0
        self._folder, self._stem, self._schema = folder, stem, schema
        self._pending: list[bytes] = []
        self._pending_bytes = 0
        self._row_groups = 0
        self._shard: pq.ParquetWriter | None = None

    def add(self, row: bytes) -> None:
        self.rows += 1
        self._pending.append(row)
        self._pending_bytes += len(row)
        if self._pending_bytes >= ROW_GROUP_BYTES:
            self._flush()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        if self._pending and error is None:
            self._flush()
        self._close_shard()

    def _flush(self) -> None:
        if self._shard is None:
            self._folder.mkdir(parents=True, exist_ok=True)
            name = f"{self._stem}-{self._row_groups // ROW_GROUPS_PER_SHARD:05d}.parquet"
            # On long texts, dictionaries and statistics cost time and save nothing.
            self._shard = pq.ParquetWriter(
                self._folder / name,
                self._schema,
                use_dictionary=False,
                write_statistics=False,
                write_page_checksum=True,
            )
        self._shard.write_table(table_of(self._pending, self._schema))
        self._pending, self._pending_bytes = [], 0
        self._row_groups += 1
        if self._row_groups % ROW_GROUPS_PER_SHARD == 0:
            self._close_shard()

    def _close_shard(self) -> None:
        if self._shard is not None:
            self._shard.close()
            self._shard = None


def write_transcripts(run: Path, transcripts: Iterable[bytes], tell: Callable[[str], None] = lambda news: None) -> None:
    """Replace a run's `transcripts/` with these JSON-encoded ones."""
    with (
        rebuilding(run / TRANSCRIPTS_FOLDER, parts_in, tell) as draft,
        ShardWriter(draft, "part", schema_of(Transcript)) as writer,
    ):
        for transcript in transcripts:
            writer.add(transcript if _NEWEST_FIELD in transcript else _with_defaults(transcript))


def parts_in(folder: Path) -> list[Path]:
    """The shards of transcripts or of dropped rows, without any other file that was saved beside them."""
    return sorted(folder.glob(f"part-{'[0-9]' * 5}.parquet"))


@contextmanager
def opened_shard(shard: Path) -> Iterator[pq.ParquetFile]:
    """Names the file if it turns out to be damaged."""
    try:
        with pq.ParquetFile(shard, pre_buffer=False, page_checksum_verification=True) as file:
            yield file
    except (pa.ArrowException, OSError, UnicodeDecodeError, msgspec.ValidationError) as error:
        cause = " ".join(str(error).split())
        raise SparringError(f"{shard} is damaged ({cause}). Give the command that made it again.") from error


def _with_defaults(transcript: bytes) -> bytes:
    """Fields that were added since it was stored would be written as nulls."""
    return msgspec.json.encode(msgspec.json.decode(transcript, type=Transcript))


def read_transcripts(run: Path) -> Iterator[Transcript]:
    shards = parts_in(run / TRANSCRIPTS_FOLDER)
    if not shards:
        raise SparringError(f"{run} holds no transcripts. Give the folder of a run that finished some debates.")
    for shard in shards:
        with opened_shard(shard) as file:
            # By row group, because 256 rows with images or documents could be gigabytes.
            groups = (file.iter_batches(256, [group], use_threads=False) for group in range(file.num_row_groups))
            for batch in chain.from_iterable(groups):
                rows = batch.to_pylist()
                require_known_format(rows[0].get("format_version"), shard)
                yield from msgspec.convert(rows, list[Transcript])


def debate_ids(run: Path) -> Iterator[str]:
    for shard in parts_in(run / TRANSCRIPTS_FOLDER):
        with opened_shard(shard) as file:
            yield from file.read(["debate_id"], use_threads=False)["debate_id"].to_pylist()


def checker_versions(run: Path) -> set[str]:
    """The versions of the checkers that gave a run's verdicts."""
    versions: set[str | None] = set()
    for shard in parts_in(run / TRANSCRIPTS_FOLDER):
        with opened_shard(shard) as file:
            for batch in file.iter_batches(columns=["turns.list.element.verdict.version"], use_threads=False):
                for verdicts in batch["turns"].flatten().flatten():
                    versions.update(verdicts.flatten()[0].unique().to_pylist())
    return {version for version in versions if version}


def require_known_format(version: object, path: Path) -> None:
    if version != FORMAT_VERSION:
        raise SparringError(
            f"{path} has format version {version}, and this sparring reads version {FORMAT_VERSION}. Upgrade sparring."
        )

"""A seed file's rows, read as its extension says."""

import glob
import os
from collections.abc import Callable, Generator, Iterator
from pathlib import Path
from typing import Any

from sparring.records import SparringError
from sparring.tasks.arrow_rows import arrow_rows
from sparring.tasks.hub import is_saved, saved_rows
from sparring.tasks.row_reader import Row
from sparring.tasks.settings import File
from sparring.tasks.tabular import csv_rows
from sparring.tasks.text import extension_of, is_packed, json_rows, jsonl_rows, text_rows

_BYTES_A_BATCH = 8 << 20


def _parquet_rows(path: Path, task: File) -> Iterator[Row]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with path.open("rb") as raw, pq.ParquetFile(raw, buffer_size=1 << 20, pre_buffer=False) as file:
            batches = file.iter_batches(batch_size=_rows_a_batch(file.metadata))
            yield from arrow_rows((row for batch in batches for row in batch.to_pylist()), file.schema_arrow)
    except (pa.ArrowException, ValueError, OverflowError) as error:
        raise SparringError(f"it cannot be read as Parquet ({error}). Write it again.") from error


def _rows_a_batch(metadata: Any) -> int:
    """Few, where rows hold images or documents."""
    size = sum(metadata.row_group(group).total_byte_size for group in range(metadata.num_row_groups))
    return int(max(1, min(256, _BYTES_A_BATCH * metadata.num_rows // max(1, size))))


def _xlsx_rows(path: Path, task: File) -> Iterator[Row]:
    from sparring.tasks.workbook import workbook_rows

    return workbook_rows(path, task)


_READERS: dict[str, Callable[[Path, File], Iterator[Row]]] = {
    ".jsonl": jsonl_rows,
    ".ndjson": jsonl_rows,
    ".json": json_rows,
    ".csv": csv_rows,
    ".tsv": csv_rows,
    ".parquet": _parquet_rows,
    ".xlsx": _xlsx_rows,
    ".txt": text_rows,
}


def is_seed_file(name: str) -> bool:
    """Whether the name ends as a seed file's does."""
    return extension_of(Path(name)) in _READERS


def files_of(task: File) -> list[str]:
    """Each once, in the order given. A glob's matches are sorted."""
    found: dict[str, str] = {}
    for given in task.paths:
        pattern = str(Path(given).expanduser())
        names = [given]
        if not os.path.lexists(pattern) and any(mark in given for mark in "*?["):
            names = sorted(glob.glob(pattern, recursive=True))  # noqa: PTH207
        if not names:
            raise SparringError(f"{given}: there is no such file, and none matches it. Check task.path.")
        for name in names:
            found.setdefault(os.path.realpath(Path(name).expanduser()), name)
    return list(found.values())


def file_rows(path: Path, task: File) -> Generator[Row, None, None]:
    try:
        if not path.exists():
            raise SparringError(f"there is no such file (looked for {path.absolute()}). Check task.path.")
        if is_saved(path):
            yield from saved_rows(path, split=None)
            return
        if path.is_dir():
            pattern = path / f"*{path.suffix if is_seed_file(path.name) else '.jsonl'}"
            raise SparringError(
                f"this is a folder that `save_to_disk` did not write. Name its files, as in {pattern}, "
                "or read a dataset's folder with task=hub."
            )
        if (reader := _READERS.get(extension_of(path))) is None:
            raise SparringError(f"a seed file's name ends in one of {', '.join(_READERS)}. Save it as one of those.")
        if is_packed(path) and reader in (_parquet_rows, _xlsx_rows):
            raise SparringError("only text files are read through gzip. Unpack it.")
        yield from reader(path, task)
    except OSError as error:
        raise SparringError(f"it cannot be read ({error.strerror or error}). Check task.path.") from error

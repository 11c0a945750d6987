"""Rows from Python: a list, a DataFrame, a Dataset, or whatever of those a function of the user's returns."""

import base64
import datetime
import inspect
import io
import json
import sys
from collections.abc import Generator, Iterable, Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import Any

import xxhash

from sparring.records import SparringError
from sparring.records.from_python import keep, scratch_file
from sparring.records.user_code import load_function
from sparring.tasks.row_reader import Row
from sparring.tasks.settings import ROWS_SUFFIX, Custom
from sparring.tasks.values import MAX_DEPTH, json_value, shown

MOST_ROWS = 10_000_000
_BYTES = "\0bytes"  # no row's own key may hold a NUL


def store_rows(seeds: object, most: int | None) -> Path:
    """A file that is named for its content."""
    content = xxhash.xxh3_64()
    with scratch_file() as file:
        try:
            for _, row in islice(_rows_of(seeds), most):
                line = json.dumps(row, default=lambda data: {_BYTES: base64.b64encode(data).decode()}).encode() + b"\n"
                content.update(line)
                file.write(line)
        except SparringError as error:
            raise SparringError(f"seeds: {error}") from error
        return keep(file, content.hexdigest() + ROWS_SUFFIX)


def stored_rows(path: Path) -> Generator[Row, None, None]:
    decode = json.JSONDecoder(
        object_hook=lambda part: base64.b64decode(part[_BYTES]) if _BYTES in part else part
    ).decode
    try:
        with path.open(encoding="ascii") as lines:
            for number, line in enumerate(lines, 1):
                yield f"row {number}", decode(line)
    except (OSError, ValueError) as error:
        raise SparringError(f"{path} cannot be read ({error}). Pass the seeds from Python again.") from error


def function_rows(task: Custom, seed: int) -> Generator[Row, None, None]:
    function = load_function(task.function, "task.function", more=True).found
    options = {"seed": seed} if "seed" in inspect.signature(function).parameters else {}
    try:
        yield from _rows_of(function(**options | task.options))
    except SparringError:
        raise
    except Exception as error:  # the user's function may raise anything
        raise SparringError(f"it raised {type(error).__name__}: {error}") from error


def _rows_of(seeds: object) -> Iterator[Row]:
    for number, row in enumerate(_records(seeds), 1):
        if number > MOST_ROWS:
            raise SparringError(f"there are more than {MOST_ROWS:,} rows, which is the limit. Give task.count.")
        try:
            yield f"row {number}", _plain({"prompt": row} if isinstance(row, str) else row)
        except SparringError as error:
            raise SparringError(f"row {number}: {error}") from error


def _records(seeds: Any) -> Iterable[Any]:
    if _is(seeds, "pandas", "DataFrame"):
        names = [name for name in seeds.index.names if name is not None and name not in seeds.columns]
        frame = seeds.reset_index(names) if names else seeds
        if frame.columns.has_duplicates:
            raise SparringError(f"two columns are named {shown(frame.columns[frame.columns.duplicated()][0])}.")
        return (dict(zip(frame.columns, cells, strict=True)) for cells in frame.itertuples(index=False, name=None))
    if _is(seeds, "datasets", "Dataset"):
        seeds = seeds.with_format(None).to_iterable_dataset()
    if _is(seeds, "datasets", "IterableDataset") and seeds.features and "Image" in str(seeds.features):
        seeds = seeds.decode(False)  # decoding would fetch whatever address or path a row names
    if isinstance(seeds, Mapping):
        raise SparringError(
            f"this is a mapping of {shown(list(seeds))}, and rows are wanted. Pass one split, or a list of dicts."
        )
    if isinstance(seeds, str | bytes) or not isinstance(seeds, Iterable):
        raise SparringError(f"{shown(seeds)} holds no rows. Give an iterable of dicts, a DataFrame or a Dataset.")
    return seeds


def _plain(value: Any, depth: int = 0) -> Any:
    """As a Parquet file would give it: JSON's values, and bytes."""
    if value is None or type(value) in (str, int, float, bool, bytes):
        return value
    if depth >= MAX_DEPTH:
        return json_value(value, depth)  # refuses it
    if isinstance(value, Mapping):
        return {str(key): _plain(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item, depth + 1) for item in value]
    if type(value).__name__ in ("NAType", "NaTType"):
        return None
    if _is(value, "numpy", "floating"):
        return float(str(value))  # a float32 of 0.1 is not to become 0.10000000149
    if hasattr(value, "tolist"):
        return _plain(value.tolist(), depth + 1)
    if _is(value, "PIL.Image", "Image"):
        (value.convert("RGB") if value.mode in ("CMYK", "YCbCr") else value).save(buffer := io.BytesIO(), "PNG")
        return buffer.getvalue()
    if isinstance(value, datetime.datetime) and value.time() == datetime.time() and value.tzinfo is None:
        return value.date().isoformat()  # pandas has no type for a day
    return json_value(value)


def _is(value: object, module: str, name: str) -> bool:
    """Without importing the library: whoever has such a value has already."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))

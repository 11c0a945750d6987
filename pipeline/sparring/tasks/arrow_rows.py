"""Rows that Arrow held, whether in a Parquet file, a saved dataset or a dataset on the Hub."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from sparring.records import SparringError
from sparring.tasks.row_reader import Row
from sparring.tasks.values import shown

_NARROW_FLOATS = {"float": "float32", "halffloat": "float16"}  # Arrow's names, and NumPy's


def arrow_rows(rows: Iterable[dict[str, Any]], schema: Any) -> Iterator[Row]:
    """A float32 of 0.1 stays 0.1. No reply would equal a gold answer of 0.10000000149."""
    import numpy as np

    for name, count in Counter(field.name for field in schema).items():
        if count > 1:
            raise SparringError(f"two columns are named {shown(name)}. Rename one.")
    narrow = {field.name: np.dtype(kind).type for field in schema if (kind := _NARROW_FLOATS.get(str(field.type)))}
    for number, row in enumerate(rows, 1):
        row.pop("__index_level_0__", None)  # pandas' row numbers would make ids depend on position
        for name, narrowed in narrow.items():
            if row[name] is not None:
                row[name] = float(str(narrowed(row[name])))
        yield f"row {number}", row

"""Rows of CSV and TSV files, and what they share with workbooks: a header, perhaps under a title."""

import csv
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Any

from sparring.records import SparringError
from sparring.tasks.columns import folded, missing_column, prompt_names
from sparring.tasks.rows import Row
from sparring.tasks.settings import Columns, File
from sparring.tasks.text import lines
from sparring.tasks.values import MAX_CHARACTERS, shown

HEADER_WITHIN = 50  # rows
Record = tuple[str, list[Any]]  # where it stands, and its cells in order

_QUOTING = 'A cell that holds a separator, a quote or a line break needs "double quotes" around it, and "" for a quote.'


def is_header(cells: list[Any], columns: Columns) -> bool:
    return not set(prompt_names(columns)).isdisjoint(folded(cell) for cell in cells if isinstance(cell, str))


def no_header(top: Iterable[list[Any]], columns: Columns) -> SparringError:
    widest = max(([cell for cell in cells if not _blank(cell)] for cells in top), key=len, default=[])
    return missing_column("prompt", columns, widest)


def table_rows(header: Record, records: Iterable[Record], ragged: bool) -> Iterator[Row]:
    """Name each record's cells. Only a `ragged` table may leave out the blank cells that end a row."""
    names = [str(cell).strip() for cell in header[1]]
    named = [name for name in names if name]
    if len(set(named)) < len(named):
        ((repeated, _),) = Counter(named).most_common(1)
        raise SparringError(f"{header[0]}: two columns are named {shown(repeated)}. Rename one.")
    width = names.index(named[-1]) + 1
    for place, cells in records:
        if all(map(_blank, cells)) or cells == header[1]:
            continue
        if len(cells) < width and not ragged:
            raise SparringError(f"{place}: it has {len(cells)} of the header's {width} cells. {_QUOTING}")
        if stray := [cell for cell in cells[width:] if not _blank(cell)]:
            advice = "Name that column, or empty it." if ragged else _QUOTING
            raise SparringError(f"{place}: {shown(stray[0])} lies beyond the header's last column. {advice}")
        # A column with no name, left of the others, is a margin or a data frame's index.
        yield place, {name: cell for name, cell in zip_longest(names, cells, fillvalue="") if name}


def csv_rows(path: Path, task: File) -> Iterator[Row]:
    csv.field_size_limit(MAX_CHARACTERS)
    rest = lines(path, task.encoding)
    top = list(islice(rest, HEADER_WITHIN))
    if not any(line.strip() for line in top):
        return
    delimiters = "\t,;|" if path.suffix.lower() == ".tsv" else ",;\t|"
    tried = []
    for index, line in enumerate(top):
        for delimiter in delimiters:
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            if is_header(cells, task.columns):
                records = _records(chain(top[index:], rest), index, delimiter, spaced=f"{delimiter} " in line)
                yield from table_rows(next(records), records, ragged=False)
                return
            tried.append(cells)
    raise no_header(tried, task.columns)


def _records(source: Iterable[str], skipped: int, delimiter: str, spaced: bool) -> Iterator[Record]:
    reader = csv.reader(source, delimiter=delimiter, skipinitialspace=spaced, strict=True)
    start = skipped + 1
    try:
        for cells in reader:
            yield f"line {start}", cells
            start = skipped + reader.line_num + 1
    except csv.Error as error:
        raise SparringError(f"line {start}: this row cannot be read ({error}). {_QUOTING}") from error


def _blank(cell: Any) -> bool:
    return isinstance(cell, str) and not cell.strip()

"""Rows of CSV and TSV files, and what they share with workbooks: a header, perhaps under a title."""

import csv
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice, product, zip_longest
from pathlib import Path
from typing import Any

from sparring.records import SparringError
from sparring.tasks.columns import folded, missing_column, prompt_names
from sparring.tasks.row_reader import Row
from sparring.tasks.settings import Columns, File
from sparring.tasks.shapes import USUAL
from sparring.tasks.text import extension_of, lines
from sparring.tasks.values import MAX_CHARACTERS, Cells, is_tag, shown

HEADER_WITHIN = 50  # rows
Record = tuple[str, list[Any]]  # where it stands, and its cells in order

_BARE_HEADER = ["question", "A", "B", "C", "D", "answer"]
_QUOTING = 'A cell that holds a separator, a quote or a line break needs "double quotes" around it, and "" for a quote.'


def find_header(top: list[list[Any]], task: File) -> tuple[int, int] | None:
    """How doubtful the header's names are, and which of these rows it is."""
    found = []
    for doubt, names in enumerate(prompt_names(task)):
        for index, cells in enumerate(top):
            if not names.isdisjoint(folded(cell) for cell in cells if isinstance(cell, str) and len(cell) < 200):
                found.append((-sum(not _blank(cell) for cell in cells), doubt, index))
    if not found:
        return None
    # A title may read "Problem" and a later cell "question". A header is wider than the one, and above the other.
    _, doubt, index = min(found, key=lambda candidate: candidate[1:])
    width = sum(not _blank(cell) for cell in top[index])
    above = [(1, at) for wide, _, at in found if at < index and -wide >= max(2, width)]
    wider = [(1, at) for wide, _, at in found if doubt and width == 1 and -wide > 1]
    return min(above or wider or [(doubt, index)])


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
        row = Cells(zip_longest(names, cells[:width], fillvalue=""))
        row.pop("", None)
        yield place, row


def csv_rows(path: Path, task: File) -> Iterator[Row]:
    csv.field_size_limit(MAX_CHARACTERS)
    rest = lines(path, task.encoding)
    top = list(islice(rest, HEADER_WITHIN))
    if not any(line.strip() for line in top):
        return
    delimiters = "\t,;|" if extension_of(path) == ".tsv" else ",;\t|"
    for delimiter in delimiters if task.columns.prompt is None else ():
        if (start := _bare_start(top, delimiter)) is not None:
            records = _records(chain(top[start:], rest), start, delimiter, spaced=False)
            yield from table_rows(("", _BARE_HEADER), records, ragged=False)
            return
    ways = list(product(range(len(top)), delimiters))
    tried = [next(csv.reader([top[index]], delimiter=each, skipinitialspace=True), []) for index, each in ways]
    if (header := find_header(tried, task)) is None:
        raise no_header(tried, task.columns)
    index, delimiter = ways[header[1]]
    records = _records(chain(top[index:], rest), index, delimiter, spaced=f"{delimiter} " in top[index])
    yield from table_rows(next(records), records, ragged=False)


def _bare_start(top: list[str], delimiter: str) -> int | None:
    """The first line of a table with no header, if each row is a question, four options and a letter, as in MMLU."""
    reader, start, found = csv.reader(top, delimiter=delimiter), 0, False
    for cells in reader:
        filled = [cell.strip() for cell in cells if not _blank(cell)]
        if len(cells) >= len(_BARE_HEADER) and not any(cells[6:]) and cells[5].strip() in _BARE_HEADER[1:-1]:
            if not found and (is_tag(cells[0]) or filled[-4:] == _BARE_HEADER[1:-1]):
                return None  # an id, or a header after all
            found = True
        elif not found and len(filled) <= 2 and not set(map(folded, filled)) & set(USUAL["prompt"]):
            start = reader.line_num  # a title
        elif filled and reader.line_num < HEADER_WITHIN:  # the last row may go on in lines not yet read
            return None
    return start if found else None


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

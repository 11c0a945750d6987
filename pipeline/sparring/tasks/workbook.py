"""Rows of an xlsx workbook, with each cell as it was typed."""

import re
import warnings
from collections.abc import Iterator
from contextlib import closing
from decimal import Decimal
from itertools import chain, islice
from pathlib import Path
from typing import Any
from xml.parsers import expat
from zipfile import ZipFile

import openpyxl
from openpyxl.utils.escape import unescape
from openpyxl.worksheet.cell_range import CellRange

from sparring.records import SparringError
from sparring.tasks.row_reader import Row
from sparring.tasks.settings import File
from sparring.tasks.tabular import HEADER_WITHIN, Record, find_header, no_header, table_rows
from sparring.tasks.values import shown

MAX_UNPACKED_BYTES = 1_000_000_000
_ZERO_PADDED = re.compile("00+")


def workbook_rows(path: Path, task: File) -> Iterator[Row]:
    try:
        with ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise SparringError(f"it unpacks to more than {MAX_UNPACKED_BYTES:,} bytes, the limit. Save it as CSV.")
        with closing(_open(path, results=False)) as book:
            title, index = _find_header(book, task)
            _refuse_merged_rows(book[title], header_row=index + 1)
            records = _records(path, book[title], index)
            yield from table_rows(next(records), records, ragged=True)
    except (SparringError, OSError):
        raise
    except Exception as error:  # openpyxl lets every kind of error out of a damaged file
        raise SparringError(f"it cannot be read as xlsx ({error}). Save it again, with no password.") from error


def _open(path: Path, results: bool) -> Any:
    with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which hold no seeds
        book = openpyxl.load_workbook(path, read_only=True, data_only=results)
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # some programs state a size that leaves rows out
    return book


def _find_header(book: Any, task: File) -> tuple[str, int]:
    """The title of the sheet that holds the seeds, and how many rows stand above its header."""
    if task.sheet is None:
        sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    elif str(task.sheet) in book.sheetnames:
        sheets = [book[str(task.sheet)]]
    else:
        raise SparringError(f"it has no sheet {shown(task.sheet)}. Set task.sheet to one of {book.sheetnames}.")
    tops = {
        sheet.title: [[cell for cell in row if cell is not None] for row in islice(sheet.values, HEADER_WITHIN)]
        for sheet in sheets
    }
    headers = {title: header for title, top in tops.items() if (header := find_header(top, task))}
    if not headers:
        raise no_header(chain.from_iterable(tops.values()), task.columns)
    found = {title: index for title, (doubt, index) in headers.items() if doubt == min(headers.values())[0]}
    if len(found) > 1:
        raise SparringError(f"the sheets {list(found)} all hold seeds. Choose one with task.sheet=NAME.")
    return found.popitem()


def _refuse_merged_rows(sheet: Any, header_row: int) -> None:
    """Only the first row of a merged cell holds its value: the others would silently lose their answer or checks."""

    def on_element(name: str, attributes: dict[str, str]) -> None:
        if name.endswith("mergeCell"):
            cells = CellRange(attributes["ref"])
            if header_row < cells.min_row < cells.max_row:
                raise SparringError(f"the cells {cells} are merged. Unmerge them and fill in each row.")

    parser = expat.ParserCreate()
    parser.StartElementHandler = on_element
    with sheet._get_source() as source:  # a streamed sheet has no public list of its merges; a test pins it
        parser.ParseFile(source)


def _records(path: Path, sheet: Any, skipped: int) -> Iterator[Record]:
    results = _result_rows(path, sheet.title)  # read only as far as the last formula
    for number, cells in islice(enumerate(sheet.iter_rows(), 1), skipped, None):
        if any(cell.data_type == "f" for cell in cells):
            computed = next(row for at, row in results if at == number)
            cells = [_result(cell, result) for cell, result in zip(cells, computed, strict=True)]
        yield f"row {number}", [_as_typed(cell) for cell in cells]


def _result_rows(path: Path, title: str) -> Iterator[tuple[int, Any]]:
    with closing(_open(path, results=True)) as book:
        yield from enumerate(book[title].iter_rows(), 1)


def _result(cell: Any, result: Any) -> Any:
    if cell.data_type == "f" and result.value is None and result.data_type == "n":
        raise SparringError(
            f"cell {cell.coordinate}: its formula was never calculated. Open the file in a spreadsheet and save it."
        )
    return result


def _as_typed(cell: Any) -> Any:
    value = cell.value
    if value is None:
        return ""
    if cell.data_type == "e":
        raise SparringError(f"cell {cell.coordinate}: it holds the error {value}. Fix it.")
    if isinstance(value, str):
        return unescape(value).replace("\r\n", "\n")
    if isinstance(value, bool):
        return str(value).upper()
    if not isinstance(value, int | float):
        return value
    number = Decimal(value if isinstance(value, int) else f"{value:.15g}")  # a spreadsheet keeps 15 digits
    if cell.number_format.endswith("0%"):
        return f"{number.scaleb(2):f}%"
    return f"{number:f}".zfill(len(cell.number_format) if _ZERO_PADDED.fullmatch(cell.number_format) else 0)

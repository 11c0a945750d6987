from collections.abc import Callable
from pathlib import Path

import msgspec
import pyarrow.parquet as pq

from sparring.records.arrow import schema_of, table_of
from sparring.records.folders import rewriting
from sparring.report.contents import Contents
from sparring.report.figures import Figure
from sparring.report.files import FIGURES_FILE, PAGE_FILE, SIGNATURE
from sparring.report.page.layout import page_of


def write(contents: Contents, folder: Path, tell: Callable[[str], None]) -> None:
    figures = table_of(list(map(msgspec.json.encode, contents.figures)), schema_of(Figure))
    text = page_of(contents)
    with rewriting(folder / FIGURES_FILE, tell) as table:
        pq.write_table(figures.replace_schema_metadata({"generator": SIGNATURE}), table)
    with rewriting(folder / PAGE_FILE, tell) as page:
        page.write_text(text, encoding="utf-8", errors="backslashreplace")

from pathlib import Path

import msgspec
import pyarrow.parquet as pq

from sparring.records.arrow import schema_of, table_of
from sparring.records.files import replacing
from sparring.report.contents import Contents
from sparring.report.figures import Figure
from sparring.report.files import FIGURES_FILE, PAGE_FILE, SIGNATURE
from sparring.report.page.layout import page_of


def write(contents: Contents, folder: Path) -> None:
    figures = table_of(list(map(msgspec.json.encode, contents.figures)), schema_of(Figure))
    with replacing(folder / FIGURES_FILE) as table, replacing(folder / PAGE_FILE) as page:
        pq.write_table(figures.replace_schema_metadata({"generator": SIGNATURE}), table)
        page.write_text(page_of(contents), encoding="utf-8", errors="backslashreplace")

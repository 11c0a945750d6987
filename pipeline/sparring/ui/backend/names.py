"""A sweep's job goes by the letter and the name that its report gives it."""

from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from sparring.report.files import FIGURES_FILE


def names_of(runs: Iterable[Path]) -> dict[str, str]:
    """By folder, in the order given, except that a sweep's jobs stand together and by letter."""
    reports: dict[Path, dict[str, tuple[Path, str]]] = {}
    groups: dict[Path, dict[str, str]] = {}
    for run in runs:
        if run.parent not in reports:
            reports[run.parent] = _reported_in(run.parent)
        group, name = reports[run.parent].get(run.name, (run, ""))
        shown = str(group).removeprefix("outputs/")
        groups.setdefault(group, {})[str(run)] = f"{name} · {shown}" if name else shown
    return {run: group[run] for group in groups.values() for run in sorted(group, key=group.__getitem__)}


def _reported_in(parent: Path) -> dict[str, tuple[Path, str]]:
    """A sweep's report is in the folder of its jobs, or beside them. The latest one counts."""
    stamps = {}
    for file in (parent / FIGURES_FILE, *parent.glob(f"sweep-*/{FIGURES_FILE}")):
        with suppress(OSError):
            stamps[file] = file.stat().st_mtime_ns
    files = sorted(stamps, key=stamps.__getitem__)
    return {folder: (file.parent, name) for file in files for folder, name in _names_in(file, stamps[file]).items()}


@lru_cache(256)
def _names_in(file: Path, stamp: int) -> dict[str, str]:
    with suppress(OSError, pa.ArrowException, KeyError):  # its runs then go by their folders
        rows = pq.ParquetFile(file).read(["run", "label", "folder"]).to_pylist()
        return {row["folder"]: f"{row['run']}: {row['label']}" for row in rows}
    return {}

"""Files and folders appear whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path at which to build a file or folder, which then takes the place of `path`."""
    scratch = path.with_name(f".{path.name}.partial")
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir(parents=True)
    draft = scratch / "new"
    try:
        yield draft
        for file in filter(Path.is_file, [draft, *draft.rglob("*")]):
            with file.open("rb") as written:
                os.fsync(written.fileno())
        if draft.is_dir() and path.is_dir():
            path.rename(scratch / "old")
        draft.replace(path)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)

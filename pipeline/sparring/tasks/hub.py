"""Rows of a dataset on the Hugging Face Hub, or of a folder laid out as one."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from sparring.records import SparringError
from sparring.tasks.attachments import Attachments
from sparring.tasks.rows import Row
from sparring.tasks.settings import Hub


def hub_rows(task: Hub) -> Iterator[Row]:
    import datasets

    repo = str(Path(task.repo).expanduser()) if task.repo.startswith("~") else task.repo
    try:
        rows = datasets.load_dataset(repo, task.config, split=task.split, revision=task.revision, streaming=True)
        if rows.features and "Image" in str(rows.features):
            rows = rows.decode(False)  # decoding would fetch whatever address or path a row names
        for number, row in enumerate(rows, 1):
            yield f"row {number}", row
    except Exception as error:  # `datasets` has no common class for its own, the network's and Arrow's errors
        raise SparringError(
            f"it cannot be loaded: {error}\n"
            "Check task.repo, task.config and task.split. A private or gated dataset needs HF_TOKEN."
        ) from error


def hub_attachments(task: Hub) -> Attachments:
    folder = Path(task.repo).expanduser()
    if folder.is_dir():
        return Attachments(folder, task.files_in)
    return Attachments(None, task.files_in, partial(_read_from_repository, task.repo))


def _read_from_repository(repo: str, name: str, size: int) -> bytes | None:
    """A dataset of loose or zipped image files names each by its address in the repository."""
    if not re.fullmatch(rf"(zip://[^:]+::)?hf://datasets/{re.escape(repo)}[@/][^:]+", name) or "/../" in name:
        return None
    from datasets.utils.file_utils import xopen

    try:
        with xopen(name, "rb") as file:
            return bytes(file.read(size))
    except Exception as error:  # as in `hub_rows`
        raise OSError(str(error)) from error

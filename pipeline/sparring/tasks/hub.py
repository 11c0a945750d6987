"""Rows of a dataset on the Hugging Face Hub, or of a folder laid out as one."""

from collections.abc import Iterator
from pathlib import Path

from sparring.records import SparringError
from sparring.tasks.rows import Row
from sparring.tasks.settings import Hub


def hub_rows(task: Hub) -> Iterator[Row]:
    import datasets

    repo = str(Path(task.repo).expanduser()) if task.repo.startswith("~") else task.repo
    try:
        rows = datasets.load_dataset(repo, task.config, split=task.split, revision=task.revision, streaming=True)
        for number, row in enumerate(rows, 1):
            yield f"row {number}", row
    except Exception as error:  # `datasets` has no common class for its own, the network's and Arrow's errors
        raise SparringError(
            f"it cannot be loaded: {error}\n"
            "Check task.repo, task.config and task.split. A private or gated dataset needs HF_TOKEN."
        ) from error

"""Rows of a dataset on the Hugging Face Hub, or of a folder laid out as one."""

import re
from collections.abc import Generator, Iterator
from functools import partial
from pathlib import Path

from sparring.records import SparringError
from sparring.tasks.arrow_rows import arrow_rows
from sparring.tasks.attachments import Attachments
from sparring.tasks.row_reader import Row
from sparring.tasks.settings import Hub

_ROWS_A_BATCH = 64


def hub_rows(task: Hub) -> Generator[Row, None, None]:
    """With no split, the one that is meant for evaluation."""
    import datasets

    repo = str(Path(task.repo).expanduser()) if task.repo.startswith("~") else task.repo
    if is_saved(Path(repo)):
        yield from saved_rows(Path(repo), task.split)
        return
    try:
        rows = datasets.load_dataset(
            repo, task.config, split=task.split or None, revision=task.revision, streaming=True
        )
        if not task.split:
            rows = rows[_held_out(list(rows))]
        if rows.features and "Image" in str(rows.features):
            rows = rows.decode(False)  # decoding would fetch whatever address or path a row names
        yield from arrow_rows(rows, rows.features.arrow_schema if rows.features else ())
    except Exception as error:  # `datasets` has no common class for its own, the network's and Arrow's errors
        raise SparringError(
            f"it cannot be loaded: {error}\n"
            "Check task.repo, task.config and task.split. A private or gated dataset needs HF_TOKEN."
        ) from error


def is_saved(folder: Path) -> bool:
    """Whether `save_to_disk` wrote it."""
    return (folder / "dataset_dict.json").is_file() or all(
        (folder / name).is_file() for name in ("state.json", "dataset_info.json")
    )


def saved_rows(folder: Path, split: str | None) -> Iterator[Row]:
    import datasets

    try:
        saved = datasets.load_from_disk(str(folder))
        if isinstance(saved, dict):
            name = _held_out(list(saved)) if split == "" else split or (len(saved) == 1 and next(iter(saved)))
            if name not in saved:
                raise SparringError(
                    f"it holds the splits {list(saved)}. Name one's folder, as in {folder / next(iter(saved))}."
                )
            saved = saved[name]
        # As Arrow holds them: decoding would fetch whatever address or path a row names.
        rows = (row for batch in saved.with_format("arrow").iter(_ROWS_A_BATCH) for row in batch.to_pylist())
        yield from arrow_rows(rows, saved.features.arrow_schema)
    except SparringError:
        raise
    except Exception as error:  # as in `hub_rows`
        raise SparringError(f"it cannot be loaded ({error}). Save it again.") from error


def _held_out(splits: list[str]) -> str:
    for name in ("test", "validation", *(splits if len(splits) == 1 else ())):
        if name in splits:
            return name
    raise SparringError(f"it has the splits {splits}, and none is `test` or `validation`. Name one.")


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

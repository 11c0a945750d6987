"""What a build made. It is stored in the dataset's folder, where it also marks the folder as sparring's."""

from pathlib import Path
from typing import Any

import msgspec

from sparring.records import SparringError
from sparring.records.files import DATASET_FOLDER

SUMMARY_FILE = "summary.json"
CARD_FILE = "README.md"
DROPPED_FOLDER = "dropped"
FLIPS_FILE = "flipped.jsonl"
OWN_VIEW_NAME = rf"(?!(?:{DROPPED_FOLDER}|openai|sharegpt|all|function)\b)[a-z][a-z0-9_]*"  # a lambda is `function`


class Funnel(msgspec.Struct):
    """How many of a view's candidate rows each filter dropped."""

    drafted: int = 0
    dropped: dict[str, int] = {}  # by filter, in the order they ran

    @property
    def kept(self) -> int:
        return self.drafted - sum(self.dropped.values())


class DatasetSummary(msgspec.Struct):
    """The counts of one build, as `summary.json` holds them."""

    seeds: int = 0
    debates: int = 0
    verified: int = 0
    criteria: list[str] = []  # on which the judge marked debates
    cost_usd: float = 0.0
    protocols: dict[str, int] = {}  # debates of each
    models: dict[str, list[str]] = {}  # by seat
    checkers: list[str] = []  # their versions
    rows: dict[str, dict[str, int]] = {}  # by view and split; only those with rows
    holds: dict[str, str] = {}  # what each view is for
    kinds: dict[str, dict[str, int]] = {}  # rows by view and kind
    model_labelled: dict[str, int] = {}  # rows by view; only those with some
    funnel: dict[str, Funnel] = {}  # by view
    empty: list[str] = []  # views, and `view/split`s, left out for having no rows
    examples: dict[str, dict[str, Any]] = {}  # the first row of each view
    excluded: int = 0  # debates that a reader excluded, which no other figure but the funnel counts
    exclusions: dict[str, list[str]] = {}  # the ids that were heeded, by the path of their run from the dataset
    flips: int = 0  # labels that a recheck changed
    warnings: list[str] = []
    fingerprint: str = ""  # of the rows
    files: list[str] = []  # those that make up the dataset; the rest of the folder is for inspection only


def read_summary(dataset: Path) -> DatasetSummary:
    try:
        return msgspec.json.decode((dataset / SUMMARY_FILE).read_bytes(), type=DatasetSummary)
    except (FileNotFoundError, NotADirectoryError, msgspec.DecodeError) as error:
        raise SparringError(
            f"{dataset} is not a dataset made by sparring: it has no readable {SUMMARY_FILE}. "
            "Give the folder that `sparring run` or `sparring export` wrote."
        ) from error


def dataset_in(folder: Path) -> Path:
    """The dataset of a run or an export, given either that folder or the dataset's own."""
    folder = folder.expanduser()
    return (
        folder
        if (folder / SUMMARY_FILE).is_file() and not (folder / DATASET_FOLDER).is_dir()
        else folder / DATASET_FOLDER
    )


def listed_files(dataset: Path) -> list[Path]:
    """What its summary says that a build wrote. The card is left out, as there is no telling whether it was edited."""
    from sparring.records.parquet import parts_in  # it loads Arrow

    try:
        names = {*read_summary(dataset).files, SUMMARY_FILE, FLIPS_FILE} - {CARD_FILE}
    except SparringError:
        return []
    return [*(dataset / name for name in names), *parts_in(dataset / DROPPED_FOLDER)]

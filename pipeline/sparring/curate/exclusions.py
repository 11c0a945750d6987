"""Debates that a reader has excluded. The choice is stored with the run, and no dataset takes a row from them."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from filelock import FileLock

from sparring.curate.summary import dataset_in, read_summary
from sparring.records import SparringError, Transcript
from sparring.records.digest import digest
from sparring.records.files import replacing

FILE_NAME = "excluded.txt"


def excluded_in(run: Path) -> set[str]:
    try:
        return set((run / FILE_NAME).read_text(encoding="utf-8-sig").split())
    except FileNotFoundError:
        return set()
    except UnicodeDecodeError as error:
        raise SparringError(f"{run / FILE_NAME} is not UTF-8 text. Save it so, with one debate_id a line.") from error


def set_excluded(run: Path, debate_id: str, *, excluded: bool) -> None:
    """The list has a lock of its own, because a run in progress holds the folder's."""
    with FileLock(run / f".{FILE_NAME}.lock"):
        ids = excluded_in(run) | {debate_id} if excluded else excluded_in(run) - {debate_id}
        with replacing(run / FILE_NAME) as candidate:
            candidate.write_text("".join(f"{each}\n" for each in sorted(ids)), encoding="utf-8")


class Exclusions:
    """Those of one build. Two runs may give one id to different debates, so a debate is known by its words too."""

    def __init__(self, dataset: Path) -> None:
        self.by_run: dict[str, list[str]] = {}
        self._dataset = dataset
        self._found: dict[str, set[str]] = {}

    def reading(self, run: Path, transcripts: Iterable[Transcript]) -> Iterator[Transcript]:
        """Note a run's excluded debates on their way to the build."""
        ids = excluded_in(run)
        self.by_run[os.path.relpath(run.resolve(), self._dataset.resolve())] = sorted(ids)
        for transcript in transcripts:
            if transcript.debate_id in ids:
                self._found.setdefault(transcript.debate_id, set()).add(_words_of(transcript))
            yield transcript

    def __contains__(self, debate: Transcript) -> bool:
        return debate.debate_id in self._found and _words_of(debate) in self._found[debate.debate_id]


def unheeded(dataset: Path) -> dict[Path, set[str]]:
    """By run, the debates that were excluded after this dataset was built from it."""
    heeded = read_summary(dataset).exclusions or {"..": []}
    runs = {(dataset / place).resolve(): ids for place, ids in heeded.items()}
    return {run: late for run, ids in runs.items() if (late := excluded_in(run).difference(ids))}


def current_dataset_in(folder: Path) -> Path:
    """For uploading or training: the dataset of a run or an export, unless it still holds excluded debates."""
    dataset = dataset_in(folder)
    if late := unheeded(dataset):
        counts = ", ".join(f"{len(ids):,} in {run}" for run, ids in late.items())
        raise SparringError(
            f"Debates were excluded after {dataset} was built ({counts}), so it was not used. "
            "Give the `sparring run` or `sparring export` command that built it again."
        )
    return dataset


def _words_of(debate: Transcript) -> str:
    return digest([turn.text for turn in debate.turns])

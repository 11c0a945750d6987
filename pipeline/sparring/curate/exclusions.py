"""Debates and single rows that a reader has excluded. The choice is stored with the run, and no dataset holds them."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock

from sparring.curate.summary import dataset_in, read_summary
from sparring.records import SparringError, Transcript
from sparring.records.digest import digest
from sparring.records.files import replacing

if TYPE_CHECKING:
    from sparring.curate.groups import Candidate

FILE_NAME = "excluded.txt"
# What tells apart the rows of one debate in one view. Their wording is left out, as other settings would change it.
_ROW_IDENTITY = ("turn", "kind", "seat", "label", "bare", "rejected_debate_id", "rejected_turn")
ROW_KEY = "row_key"  # stands for those columns in a user's view, which may lack them or give them other meanings
_OF_A_SEED = "seed"
_ID = re.compile(r"""[^\s,;"'\[\]]+""")  # people paste them from spreadsheets and Python lists


def row_id(view: str, cell: Callable[[str], object]) -> str:
    """`DEBATE/VIEW/HASH`. `cell` gives a column's value, or None where the row has no such column."""
    if debate_id := cell("debate_id"):
        return f"{debate_id}/{view}/{cell(ROW_KEY) or row_key(cell)}"
    return f"{_OF_A_SEED}/{view}/{_seed_key(cell('seed_id'))}"


def row_key(cell: Callable[[str], object]) -> str:
    return digest([cell(name) for name in _ROW_IDENTITY])[:8]


def debate_of(excluded_id: str) -> str:
    """For the id of a debate, or of a row."""
    return excluded_id.partition("/")[0]


def excluded_in(run: Path) -> set[str]:
    return {word for line in _lines_in(run) for word in _ID.findall(line.partition("#")[0])}


def set_excluded(run: Path, *ids: str, excluded: bool) -> None:
    """Comments and other lines stay as they are. The list has a lock of its own, as a live run holds the folder's."""
    with FileLock(run / f".{FILE_NAME}.lock"):
        lines = _lines_in(run)
        if excluded:
            lines += sorted(set(ids) - excluded_in(run))
        else:
            lines = [kept for line in lines if (kept := _without(line, set(ids))) or not line]
        with replacing(run / FILE_NAME) as draft:
            draft.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


def _lines_in(run: Path) -> list[str]:
    try:
        return (run / FILE_NAME).read_text(encoding="utf-8-sig").splitlines()
    except FileNotFoundError:
        return []
    except UnicodeDecodeError as error:
        raise SparringError(f"{run / FILE_NAME} is not UTF-8 text. Save it so, with one debate_id a line.") from error


def _without(line: str, ids: set[str]) -> str:
    listed, mark, comment = line.partition("#")
    if ids.isdisjoint(words := _ID.findall(listed)):
        return line
    return " ".join([*(word for word in words if word not in ids), mark + comment]).strip()


class Exclusions:
    """Those of one build. Two runs may give one id to different debates, so a debate is known by its words too."""

    def __init__(self, dataset: Path) -> None:
        self.by_run: dict[str, list[str]] = {}
        self._dataset = dataset
        self._found: dict[str, set[str]] = {}  # by the id of a debate or a row, the words of its debate
        self._of_seeds: set[tuple[str, str]] = set()  # the id of a seed's row, and that seed's prompt

    def reading(self, run: Path, transcripts: Iterable[Transcript]) -> Iterator[Transcript]:
        """Note what is excluded of a run's debates on their way to the build."""
        ids = excluded_in(run)
        self.by_run[os.path.relpath(run.resolve(), self._dataset.resolve())] = sorted(ids)
        by_debate: dict[str, list[str]] = {}
        for each in ids:
            by_debate.setdefault(debate_of(each), []).append(each)
        of_seeds: dict[str, list[str]] = {}
        for each in by_debate.get(_OF_A_SEED, ()):
            of_seeds.setdefault(each.rpartition("/")[2], []).append(each)
        for transcript in transcripts:
            for each in of_seeds.get(_seed_key(transcript.seed_id), ()) if of_seeds else ():
                self._of_seeds.add((each, transcript.prompt))
            for each in by_debate.get(transcript.debate_id, ()):
                self._found.setdefault(each, set()).add(_words_of(transcript))
            yield transcript

    def __contains__(self, debate: Transcript) -> bool:
        return self._names(debate.debate_id, debate)

    def hold_row(self, candidate: "Candidate", row: object) -> bool:
        if not (self._found or self._of_seeds):
            return False
        wanted = row_id(candidate.view, lambda name: getattr(row, name, None))
        if candidate.target is None:
            return (wanted, candidate.group.debates[0].prompt) in self._of_seeds
        return self._names(wanted, candidate.target.debate)

    def _names(self, excluded_id: str, debate: Transcript) -> bool:
        return excluded_id in self._found and _words_of(debate) in self._found[excluded_id]


def heeded_by(dataset: Path) -> dict[Path, set[str]]:
    """By run, what was excluded when this dataset was built from it."""
    heeded = read_summary(dataset).exclusions or {"..": []}
    return {(dataset / place).resolve(): set(ids) for place, ids in heeded.items()}


def unheeded(dataset: Path) -> dict[Path, set[str]]:
    """By run, what was excluded since."""
    return {run: late for run, ids in heeded_by(dataset).items() if (late := excluded_in(run) - ids)}


def current_dataset_in(folder: Path) -> Path:
    """For uploading or training: the dataset of a run or an export, unless it still holds excluded debates."""
    dataset = dataset_in(folder)
    if late := unheeded(dataset):
        counts = ", ".join(f"{len(ids):,} in {run}" for run, ids in late.items())
        raise SparringError(
            f"Debates or rows were excluded after {dataset} was built ({counts}), so it was not used. "
            "Give the `sparring run` or `sparring export` command that built it again."
        )
    return dataset


def _seed_key(seed_id: object) -> str:
    return digest(seed_id)[:16]


def _words_of(debate: Transcript) -> str:
    return digest([turn.text for turn in debate.turns])

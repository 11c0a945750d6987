"""Reading a run's folder for the report."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec
import pyarrow as pa

from sparring.curate.summary import DatasetSummary, read_summary
from sparring.curate.trace import Trace
from sparring.records import Outcome, SparringError, Transcript
from sparring.records.files import DATASET_FOLDER, TRANSCRIPTS_FOLDER
from sparring.records.parquet import opened_shard, parts_in, require_known_format
from sparring.records.stored_config import read_config
from sparring.report.counts import UNITS, Counts, Unit
from sparring.report.files import PROGRESS_FILE, Standing
from sparring.report.frames import COLUMNS, batches
from sparring.report.ledger import Ledger, joined, ledger_of

_BASELINES = ("best_of_n", "nudge")


@dataclass(eq=False)
class Run:
    """A stored run, as a report reads it."""

    folder: Path
    config: dict[str, Any]
    counts: Counts
    ledger: Ledger | None  # only where there are runs to compare
    dataset: DatasetSummary | None  # None where it is missing, or was built from other debates
    standing: Standing | None
    examples: dict[str, Transcript]
    letter: str = ""
    label: str = ""

    @property
    def unit(self) -> Unit | None:
        """What its spend is counted in. None where its servers report neither a price nor tokens."""
        return next((unit for unit in UNITS if self.counts.spend(unit)), None)

    @cached_property
    def debate_rows(self) -> dict[str, int]:
        """By view, the kept rows that hold a review or a reply to feedback, which sampling afresh never gives."""
        kinds = self.dataset.kinds if self.dataset else {}
        rows: dict[str, int] = {
            view: sum(kinds[view].values()) - kinds[view].get("answer", 0) for view in ("sft", "dpo") if view in kinds
        }
        if "critic" in kinds:
            rows["critic"] = Trace(self.folder / DATASET_FOLDER).count("critic", "source", "model")
        return rows

    @property
    def has_labels(self) -> bool:
        """Whether the checker decided any debate. If not, a pass rate of 0 would be no fact about the models."""
        statistics = self.counts.statistics
        return statistics.checked > statistics.outcomes[Outcome.CHECK_ERROR]

    @property
    def out_of_turn(self) -> int:
        """Debates that finished while an earlier one did not. They tend to be the short ones, which were solved."""
        unbroken = self.standing.unbroken if self.standing else None
        return 0 if unbroken is None else self.counts.statistics.debates - unbroken

    @property
    def protocol(self) -> str:
        return str(self.setting("protocol", "name") or "run")

    @property
    def is_baseline(self) -> bool:
        return self.protocol in _BASELINES and not self.setting("protocol", "inner")

    def setting(self, *path: object) -> Any:
        return _at(self.config, *path)


def read_run(folder: Path, *, examples: int, to_compare: bool) -> Run:
    config = read_config(folder, dict[str, Any])
    counts, ledgers = Counts(_manners_in(config)), []
    shards = parts_in(folder / TRANSCRIPTS_FOLDER)
    # The checker never picks a vote's answer, so a right ballot ends nothing.
    can_stop = _at(config, "protocol", "referee") is not False and _at(config, "protocol", "name") != "vote"
    with _whole(folder / TRANSCRIPTS_FOLDER):
        for batch in batches(_row_groups(shards), str(_at(config, "task", "checker") or "")):
            counts.add(batch)
            if to_compare:
                ledgers.append(ledger_of(batch, can_stop=can_stop))
        if not counts.seeds:
            raise SparringError(f"{folder} holds no transcripts. Give the folder of a run that finished some debates.")
        shown = _transcripts_at(shards, dict(list(counts.examples.items())[:examples]))
    dataset, standing = _dataset_of(folder, counts), _standing_of(folder)
    ledger = joined(ledgers, standing.unbroken if standing else None) if to_compare else None
    return Run(folder, config, counts, ledger, dataset, standing, shown)


@contextmanager
def _whole(path: Path) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError, KeyError, msgspec.DecodeError) as error:
        raise SparringError(f"{path} cannot be read ({error}). Give the run's command again to rewrite it.") from error


def _row_groups(shards: list[Path]) -> Iterator[pa.Table]:
    for shard in shards:
        with _whole(shard), opened_shard(shard) as file:
            for group in range(file.num_row_groups):
                if table := file.read_row_group(group, COLUMNS, use_threads=False):
                    require_known_format(table["format_version"][0].as_py(), shard)
                    yield table


def _transcripts_at(shards: list[Path], places: dict[str, int]) -> dict[str, Transcript]:
    found: dict[str, Transcript] = {}
    start = 0
    for shard in shards:
        with opened_shard(shard) as file:
            for group in range(file.num_row_groups):
                end = start + file.metadata.row_group(group).num_rows
                if here := {sort: place - start for sort, place in places.items() if start <= place < end}:
                    rows = file.read_row_group(group, use_threads=False).take(list(here.values())).to_pylist()
                    found |= dict(zip(here, msgspec.convert(rows, list[Transcript]), strict=True))
                start = end
    return {sort: found[sort] for sort in places}


def _manners_in(config: dict[str, Any]) -> dict[str, str]:
    manners = {}
    for seat in {*(config.get("programs") or ()), *(config.get("playbooks") or ())}:
        module = Path(str(_at(config, "programs", seat, "module") or "")).name
        if aids := ", ".join(filter(None, [module, "playbook" if _at(config, "playbooks", seat) else ""])):
            manners[seat] = f"({aids})"
    return manners


def _dataset_of(folder: Path, counts: Counts) -> DatasetSummary | None:
    try:
        summary = read_summary(folder / DATASET_FOLDER)
    except SparringError:
        return None
    return summary if summary.debates + summary.excluded == counts.statistics.debates else None


def _standing_of(folder: Path) -> Standing | None:
    path = folder / PROGRESS_FILE
    with _whole(path):
        return msgspec.json.decode(path.read_bytes(), type=Standing) if path.exists() else None


def _at(config: Any, *path: object) -> Any:
    for key in path:
        config = config.get(str(key)) if isinstance(config, dict) else None
    return config

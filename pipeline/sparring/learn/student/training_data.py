"""What a dataset has to teach: its training rows, and the seeds behind them."""

from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import msgspec
import pyarrow.parquet as pq

from sparring.curate.summary import read_summary
from sparring.learn.student.settings import Training
from sparring.records import Seed, SparringError

Row = Mapping[str, Any]


class TrainingData:
    """A dataset's training rows, and their seeds."""

    def __init__(self, dataset: Path, settings: Training) -> None:
        self.dataset, self.summary = dataset, read_summary(dataset)
        self._kinds = settings.kinds
        self.files = {method: self._files(view, "train") for method, view in settings.stages().items()}
        if not self.files:
            raise SparringError("sft.epochs=0 leaves nothing to train. Give preference.method=dpo or kto.")
        if "prompts" not in (*self.summary.rows, *self.summary.empty):
            raise SparringError(f"{dataset} has no prompts view, so its seeds are unknown. Export it with that view.")
        self.seeds: dict[str, Seed] = {}  # those with a row to train on
        for view in settings.stages().values():
            self._gather(view)
        systems: Counter[str] = Counter()
        for row in self.rows("prompts", "train"):
            if row["seed_id"] in self.seeds:
                checks = msgspec.json.decode(row["checks"])
                self.seeds[row["seed_id"]] = Seed(row["seed_id"], row["prompt"][-1]["content"], checks, row["gold"])
                systems[system_in(row).replace(row["seed_system"] or "", "", 1).strip()] += 1
        self.system = max(systems, key=systems.__getitem__, default="")  # what the rows add to a seed's own

    def takes(self, row: Row) -> bool:
        return self._kinds is None or row.get("kind", "answer") in self._kinds

    def rows(self, view: str, split: str) -> Iterator[Row]:
        for path in self._files(view, split):
            try:
                for batch in pq.ParquetFile(path).iter_batches(1024):
                    yield from batch.to_pylist()
            except (OSError, ValueError) as error:
                raise SparringError(f"{path} cannot be read ({error}). Export the dataset again.") from error

    def _files(self, view: str, split: str) -> list[Path]:
        return [self.dataset / name for name in sorted(self.summary.files) if Path(name).match(f"{view}/{split}-*")]

    def _gather(self, view: str) -> None:
        row = None
        for row in filter(self.takes, self.rows(view, "train")):
            if row.get("images"):
                raise SparringError(f"The {view} rows hold images, and `finetune` trains on text only.")
            asked = next(message["content"] for message in row["prompt"] if message["role"] == "user")
            self.seeds.setdefault(row["seed_id"], Seed(row["seed_id"], asked))
        if row is None:
            held = ", ".join(self.summary.kinds.get(view, ()))
            if held and self._kinds:
                raise SparringError(f"kinds: no {view} row of the train split is of those kinds. The view has {held}.")
            raise SparringError(f"{self.dataset} has no {view} rows in its train split. Debate more seeds.")


def system_in(row: Row) -> str:
    return "".join(message["content"] for message in row["prompt"] if message["role"] == "system")

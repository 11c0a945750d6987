"""What the commands' results share: a short account of themselves, and for some a dataset to load."""

from html import escape
from pathlib import Path
from typing import Any

from sparring.curate.exclusions import current_dataset_in
from sparring.curate.summary import CARD_FILE, DatasetSummary, read_summary
from sparring.records import SparringError
from sparring.records.wording import visible

Facts = list[tuple[str, object]]


class Shown:
    """Prints as a few lines, and is a table in a notebook."""

    __slots__ = ()

    def facts(self) -> Facts:
        raise NotImplementedError

    def __repr__(self) -> str:
        lines = [f"  {name}: {value}" for name, value in self.facts() if value]
        return visible("\n".join([type(self).__name__, *lines]))

    def _repr_html_(self) -> str:
        left = 'style="text-align: left; white-space: pre-wrap"'
        cells = ((escape(name), escape(visible(str(value)))) for name, value in self.facts() if value)
        rows = "".join(f"<tr><th {left}>{name}</th><td {left}>{value}</td></tr>" for name, value in cells)
        return f'<table class="tex2jax_ignore mathjax_ignore">{rows}</table>'  # or two prices would be a formula


class WithDataset(Shown):
    """A result whose folder is a dataset, or holds one."""

    __slots__ = ()
    folder: Path

    def load(self, config: str, split: str | None = None) -> Any:
        """What `datasets.load_dataset` gives for a view such as `sft`: a DatasetDict, or one split's Dataset."""
        import datasets

        dataset = current_dataset_in(self.folder)
        rows = read_summary(dataset).rows
        if config not in rows:
            held = ", ".join(rows) or "none"
            raise SparringError(f"{config!r} has no rows. Those that have: {held}. {dataset / CARD_FILE} says why.")
        if split is not None and split.isidentifier() and split not in (*rows[config], "all"):
            raise SparringError(f"{config} has no rows in a split {split!r}. It has: {', '.join(rows[config])}.")
        return datasets.load_dataset(str(dataset.resolve()), config, split=split)


def dataset_facts(summary: DatasetSummary | None) -> Facts:
    if summary is None:
        return []
    return [
        *(
            (view, ", ".join(f"{count:,} {split}" for split, count in rows.items()))
            for view, rows in summary.rows.items()
        ),
        ("No rows", ", ".join(view for view in summary.empty if "/" not in view)),
        *(("Warning", warning) for warning in summary.warnings),
    ]

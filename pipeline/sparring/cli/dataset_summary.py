"""What `run` and `export` print about the dataset that they built."""

from pathlib import Path
from typing import Any

from sparring.cli.terminal import brief, say, warn
from sparring.curate import DatasetSummary
from sparring.curate.summary import DROPPED_FOLDER

EXAMPLE_COLUMNS = {"sft": ("prompt", "completion"), "dpo": ("prompt", "chosen", "rejected")}


def show_dataset(summary: DatasetSummary, folder: Path) -> None:
    say(f"Dataset: {folder}", style="bold")
    say(f"  {'view':9} {'drafted':>9} {'kept':>9}  {'train/validation/test':22}  dropped, by filter", style="dim")
    for view, funnel in summary.funnel.items():
        rows = summary.rows.get(view, {})
        splits = "/".join(f"{rows.get(split, 0):,}" for split in ("train", "validation", "test"))
        dropped = ", ".join(f"{name} {count:,}" for name, count in funnel.dropped.items())
        say(f"  {view:9} {funnel.drafted:9,} {funnel.kept:9,}  {splits:22}  {dropped}".rstrip())
    if summary.excluded:
        say(f"  Debates that a reader excluded: {summary.excluded:,}")
    if summary.model_labelled:
        counts = ", ".join(f"{view} {count:,}" for view, count in summary.model_labelled.items())
        say(f"  Model-labelled, by the judge's marks and no checker: {counts}")
    if summary.empty:
        say(f"  Left out as empty: {', '.join(summary.empty)}")
    if any(funnel.dropped for funnel in summary.funnel.values()):
        say(f"  Each dropped row, with its reason: {folder / DROPPED_FOLDER}")
    for view, columns in EXAMPLE_COLUMNS.items():
        if view in summary.examples:
            _show_row(view, summary.examples[view], columns)
    for warning in summary.warnings:
        warn(warning)


def _show_row(view: str, row: dict[str, Any], columns: tuple[str, ...]) -> None:
    say(f"\nA row of {view} ({row['label_source']})", style="bold")
    for column in columns:
        say(f"  {column:12}{brief(row[column][-1]['content'])}")

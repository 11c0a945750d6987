"""Puzzles from reasoning-gym, each with the entry that its scorer needs."""

import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from typing import Any

import msgspec

from sparring.records import Seed, SparringError
from sparring.records.digest import digest
from sparring.records.extras import require
from sparring.tasks.generated import Seen, novel
from sparring.tasks.settings import ReasoningGym

# Answers are scored under a dataset's default options, so changing these would mislabel some.
_READ_BY_SCORER = {"decimal_arithmetic": {"max_num_decimal_places"}, "puzzle24": {"min_value", "max_value"}}


def gym_seeds(task: ReasoningGym, seed: int, validate: Callable[[Seed], None] | None) -> Iterator[Seed]:
    require("reasoning_gym", "gym")
    if {"seed", "size"} & task.options.keys():
        raise SparringError("task.options cannot hold `seed` or `size`. Use seed=N and task.count=N.")
    if fixed := _READ_BY_SCORER.get(task.dataset, set()) & task.options.keys():
        raise SparringError(f"task.options.{min(fixed)}: {task.dataset} is scored with its default. Remove it.")
    seen = Seen()
    made = 0
    for item in novel((_seed(task, entry) for entry in _entries(task, seed)), lambda item: seen.add(item.id)):
        if validate:
            validate(item)
        made += 1
        yield item
    raise SparringError(
        f"reasoning-gym's {task.dataset} ran out of new puzzles after {made:,}. "
        "Lower task.count to that, or widen task.options."
    )


def _entries(task: ReasoningGym, seed: int) -> Iterator[dict[str, Any]]:
    """Several datasets iterate over sets of strings, so only a fixed hash seed gives a resumed run the same list."""
    request = msgspec.json.encode([task.dataset, task.options, seed]).decode()
    with subprocess.Popen(
        [sys.executable, "-P", "-m", "sparring.tasks.gym_process", request],
        env=os.environ | {"PYTHONHASHSEED": "0"},
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,  # Ctrl-C is the parent's to handle
    ) as process:
        try:
            for line in process.stdout or ():
                entry = msgspec.json.decode(line)
                if isinstance(entry, str):
                    raise SparringError(entry)
                yield entry
        finally:
            process.kill()
    raise SparringError(f"reasoning-gym's {task.dataset} stopped with status {process.returncode}. Check task.options.")


def _seed(task: ReasoningGym, entry: dict[str, Any]) -> Seed:
    check = {"kind": "reasoning_gym", "dataset": task.dataset, "entry": entry}
    return Seed(digest([task.dataset, entry["question"]]), entry["question"], [check], sense=task.sense)

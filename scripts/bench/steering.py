"""Revisions, pairs and right objections for each dollar, with a simulated proposer or the local models.

python -m scripts.bench.steering OLD_PYTHON [--count N] [--local], where OLD_PYTHON is the interpreter of 0.2.0.
"""

import argparse
import os
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import product
from pathlib import Path
from random import Random
from unittest.mock import patch

import pyarrow.parquet as pq

from scripts.bench.simulated import Simulated
from sparring.api.config import compose
from sparring.api.run import run
from sparring.records import Grade, Seed
from sparring.records.parquet import read_transcripts
from sparring.runs.settings import RunSettings
from sparring.tasks import Sentences, read_seeds
from sparring.tasks.sentences import generator
from sparring.tasks.sentences.puzzles import Puzzle
from tests.support.rig import Listener
from tests.support.seed_files import task
from tests.support.standin import StandIn

HOSTED = ("proposer=claude", "critic=gpt", "budget.usd=null")
FIGURES = ("revisions", "pairs", "objections")


@contextmanager
def answers_noted() -> Iterator[dict[str, tuple[Seed, str]]]:
    """By prompt, each seed that this process generates, and its known answer."""
    known, seed_for = {}, generator.seed_for

    def noting(settings: Sentences, puzzle: Puzzle, rng: Random) -> Seed:
        seed = seed_for(settings, puzzle, rng)
        known[seed.prompt] = seed, puzzle.witness
        return seed

    with patch.object(generator, "seed_for", noting):
        yield known


def counts_of(python: str | None, *settings: str) -> Counter[str]:
    """Of one run, by another install or else by this one. Rows that no model wrote are not counted."""
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch, "run")
        given = [*settings, f"out={out}", "dataset.views=[sft,dpo]"]
        if python:
            subprocess.run([python, "-m", "sparring", "run", *given], cwd=scratch, capture_output=True, check=True)
        elif stopped := run(compose("run", given, RunSettings), Listener(), "sparring run").stopped:
            raise RuntimeError(stopped)
        counts = Counter[str]()
        for debate in read_transcripts(out):
            counts.update(debates=1, at_once=bool(debate.passed_at_once), verified=bool(debate.verified))
            counts["microdollars"] += round(1e6 * debate.cost_usd)
            counts["tokens"] += sum(turn.usage.input_tokens + turn.usage.output_tokens for turn in debate.turns)
            objected = (turn for turn in debate.turns if turn.grade is Grade.TRUE_OBJECTION)
            counts["objections"] += len({debate.turns[turn.about or 0].answer for turn in objected})
        for shard in out.glob("dataset/sft/*.parquet"):
            counts["revisions"] += pq.read_table(shard)["kind"].to_pylist().count("revision")
        counts["pairs"] = sum(pq.read_metadata(shard).num_rows for shard in out.glob("dataset/dpo/*.parquet"))
        return counts


def show(name: str, counts: Counter[str], base: Counter[str], unit: str) -> None:
    def rate(of: Counter[str], figure: str) -> float:
        return 1e6 * of[figure] / of[unit]

    figures = (
        f"{counts[figure]} {figure}, {rate(counts, figure):.1f}"
        + (f" (x{rate(counts, figure) / rate(base, figure):.2f})" if base[figure] else "")
        for figure in (*FIGURES, "verified")
    )
    print(f"  {name:14}{counts['at_once'] / counts['debates']:4.0%} at once; {'; '.join(figures)}", flush=True)


def simulate(old: str, count: int, steepnesses: list[float]) -> None:
    with answers_noted() as known:
        hard = list(read_seeds(task("sentences", difficulty="hard", count=max(count, 2000)), 0))
        for steepness, effort in product(steepnesses, (0, 1)):
            print(f"steepness {steepness}, effort {effort}; in all, and for each dollar")
            base = None
            arms = [("0.2.0", old, ()), ("today", None, ()), ("resamples=1", None, ("protocol.resamples=1",))]
            for name, python, more in arms[:2] if effort else arms:
                with StandIn(Simulated(known, hard, steepness, effort)) as server, patch.dict(os.environ, server.env):
                    counts = counts_of(python, *HOSTED, f"task.count={count}", *more)
                base = base or counts
                show(name, counts, base, "microdollars")


def local(old: str, count: int) -> None:
    print("local models; in all, and for each million tokens")
    base = counts_of(old, f"task.count={count}")
    show("0.2.0", base, base, "tokens")
    show("today", counts_of(None, f"task.count={count}"), base, "tokens")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("old")
    parser.add_argument("--count", type=int, default=500)
    parser.add_argument("--steepness", type=float, nargs="+", default=[1, 2, 3])
    parser.add_argument("--local", action="store_true")
    arguments = parser.parse_args()
    if arguments.local:
        local(arguments.old, arguments.count)
    else:
        simulate(arguments.old, arguments.count, arguments.steepness)

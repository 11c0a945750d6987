"""The benchmark's figures."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import msgspec
import numpy as np

from sparring.learn.student import plain
from sparring.learn.student.evaluation import Answered
from sparring.records import SparringError
from sparring.report.intervals import paired_interval

_RESAMPLES = 10_000


class Result(NamedTuple):
    """One student on the prompts."""

    arm: str
    tokens: int  # spent on making its data
    answers: list[Answered]


def report(results: Sequence[Result], path: Path) -> str:
    """Write each arm's pass rates to `path` and every reply beside it, and return a summary."""
    arms = defaultdict(list)
    for result in results:
        arms[result.arm].append(result)
    if arms["sparring"][0].tokens > arms["best_of_n"][0].tokens:
        raise SparringError("The sparring arm spent more tokens than best_of_n, so they cannot be compared.")
    passes = {
        arm: np.array([[bool(answer.passed) for answer in result.answers] for result in arms[arm]])
        for arm in ("base", "best_of_n", "sparring")
    }
    path.write_bytes(msgspec.json.encode({arm: rows.mean(axis=1).tolist() for arm, rows in passes.items()}))
    replies = {arm: [result.answers for result in own] for arm, own in arms.items()}
    path.with_stem(f"{path.stem}-replies").write_bytes(msgspec.json.format(msgspec.json.encode(replies)))

    lines = [f"{'arm':10} {'tokens':>7} {'words':>6} {'plain':>6} {'passed':>7}  by seed"]
    for arm, rows in passes.items():
        answers = [answer for result in arms[arm] for answer in result.answers]
        words = mean(len(answer.reply.split()) for answer in answers)
        unpadded = mean(bool(answer.passed) and plain.check(answer.reply, {})[0] for answer in answers)
        by_seed = ", ".join(f"{rate:.2%}" for rate in rows.mean(axis=1))
        lines.append(f"{arm:10} {arms[arm][0].tokens:7,} {words:6.1f} {unpadded:6.1%} {rows.mean():7.1%}  {by_seed}")
    base, theirs, ours = (rows.mean(axis=0) for rows in passes.values())
    low, high = paired_interval(ours - theirs)
    lines.append(f"sparring less best_of_n: {(ours - theirs).mean():+.1%} ({low:+.1%} to {high:+.1%})")
    draws = np.random.default_rng(0).integers(len(base), size=(_RESAMPLES, len(base)))
    low, high = np.percentile((ours - base)[draws].sum(axis=1) / (theirs - base)[draws].sum(axis=1), (2.5, 97.5))
    ratio = (ours - base).sum() / (theirs - base).sum()
    lines.append(f"gain over base, as a multiple of best_of_n's: {ratio:.2f} ({low:.2f} to {high:.2f}); the aim is 2")
    return "\n".join([*lines, f"95% intervals, over {len(base)} prompts. Written to {path}"])

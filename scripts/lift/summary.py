"""The benchmark's figures."""

import re
from collections import defaultdict
from collections.abc import Container, Sequence
from itertools import combinations
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import msgspec
import numpy as np

from sparring.checks.sense.repetition import SMALL_WORDS
from sparring.learn.student.evaluation import Answered
from sparring.records import SparringError
from sparring.report.intervals import paired_interval

_RESAMPLES = 10_000
_ENDING = re.compile(r"(?<=\w{3})(?:e?s|e?d|ing|e|ly|ers?)$")
_MOST_COMMAS = 2


class Result(NamedTuple):
    """One student on the prompts."""

    arm: str
    tokens: int  # spent on making its data
    answers: list[Answered]


def report(results: Sequence[Result], whole: Container[str], path: Path) -> str:
    """Write each arm's pass rates to `path` and every reply beside it, and return a summary.

    A reply passes only if it is also among the `whole` ones.
    """
    arms = defaultdict(list)
    for result in sorted(results, key=lambda result: result.arm != "base"):
        arms[result.arm].append(result)
    ours = [arm for arm in arms if arm not in ("base", "best_of_n")]
    for arm in ours:
        if arms[arm][0].tokens > arms["best_of_n"][0].tokens:
            raise SparringError(f"The {arm} arm spent more tokens than best_of_n, so they cannot be compared.")

    def passes(answer: Answered) -> bool:
        return bool(answer.passed) and answer.reply in whole

    scores = {arm: np.array([list(map(passes, result.answers)) for result in own]) for arm, own in arms.items()}
    path.write_bytes(msgspec.json.encode({arm: rows.mean(axis=1).tolist() for arm, rows in scores.items()}))
    replies = {arm: [result.answers for result in own] for arm, own in arms.items()}
    path.with_stem(f"{path.stem}-replies").write_bytes(msgspec.json.format(msgspec.json.encode(replies)))

    lines = [f"{'arm':10} {'tokens':>7} {'words':>6} {'checks':>7} {'plain':>6} {'passed':>7}  by seed"]
    for arm, rows in scores.items():
        answers = [answer for result in arms[arm] for answer in result.answers]
        words = mean(len(answer.reply.split()) for answer in answers)
        checks = mean(bool(answer.passed) for answer in answers)
        unpadded = mean(passes(answer) and _is_plain(answer.reply) for answer in answers)
        by_seed = ", ".join(f"{rate:.2%}" for rate in rows.mean(axis=1))
        figures = f"{arms[arm][0].tokens:7,} {words:6.1f} {checks:7.1%} {unpadded:6.1%} {rows.mean():7.1%}"
        lines.append(f"{arm:10} {figures}  {by_seed}")
    gains = {arm: rows.mean(axis=0) - scores["base"].mean(axis=0) for arm, rows in scores.items()}
    for arm, rival in combinations([*ours, "best_of_n"], 2):
        lines.append(f"{arm} less {rival}: {_comparison(gains[arm], gains[rival])}")
    prompts = len(gains["base"])
    return "\n".join([*lines, f"The aim is 2 times. 95% intervals, over {prompts} prompts. Written to {path}"])


def _is_plain(reply: str) -> bool:
    """A student can learn to say a required word twice, so that one of the two is in the right form."""
    stems = [_ENDING.sub("", word) for word in re.findall(r"[a-z]{3,}", reply.lower()) if word not in SMALL_WORDS]
    return len(set(stems)) == len(stems) and reply.count(",") <= _MOST_COMMAS


def _comparison(ours: np.ndarray, theirs: np.ndarray) -> str:
    """Of two arms' gains over the untrained student, prompt by prompt."""
    low, high = paired_interval(ours - theirs)
    lead = f"{(ours - theirs).mean():+.1%} ({low:+.1%} to {high:+.1%})"
    draws = np.random.default_rng(0).integers(len(ours), size=(_RESAMPLES, len(ours)))
    low, high = np.percentile(ours[draws].sum(axis=1) / theirs[draws].sum(axis=1), (2.5, 97.5))
    return f"{lead}, or {ours.sum() / theirs.sum():.2f} times its gain ({low:.2f} to {high:.2f})"

"""Pass rates before and after training, with 95% intervals."""

from collections import defaultdict
from collections.abc import Sequence

import msgspec
import numpy as np

from sparring.curate.splits import constraint_kinds
from sparring.learn.student.evaluation import Answered, Question
from sparring.report.intervals import paired_interval, wilson


class Estimate(msgspec.Struct, frozen=True):
    """A rate and its interval."""

    value: float
    low: float
    high: float


class Comparison(msgspec.Struct, frozen=True):
    """Pass rates before and after training."""

    seeds: int
    before: Estimate
    after: Estimate
    gain: Estimate


def compare(before: Sequence[Answered], after: Sequence[Answered]) -> Comparison | None:
    """Over the seeds on which the checker worked both times. None if there are none."""
    both = zip(before, after, strict=True)
    pairs = [(old.passed, new.passed) for old, new in both if old.passed is not None and new.passed is not None]
    if not pairs:
        return None
    olds, news = zip(*pairs, strict=True)
    gains = np.subtract(news, olds, dtype=float)
    return Comparison(len(pairs), _rate(olds), _rate(news), Estimate(float(gains.mean()), *paired_interval(gains)))


def compare_by_kind(
    questions: Sequence[Question], before: Sequence[Answered], after: Sequence[Answered]
) -> dict[str, Comparison]:
    places = defaultdict(list)
    for place, question in enumerate(questions):
        for kind in constraint_kinds(question.seed):
            places[kind].append(place)
    found = {kind: compare([before[at] for at in ats], [after[at] for at in ats]) for kind, ats in places.items()}
    return {kind: comparison for kind, comparison in sorted(found.items()) if comparison}


def _rate(passes: Sequence[bool]) -> Estimate:
    share = sum(passes) / len(passes)
    return Estimate(share, *wilson(share, len(passes)))

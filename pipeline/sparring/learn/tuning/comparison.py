"""The same held-out seeds, debated with the prompts as they were and as tuned."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import Literal

import msgspec
import numpy as np

from sparring.learn.tuning.scoring import MARKS, TRIES, VERDICTS, VERIFIED, parts_of, score_of, why_unscored
from sparring.records import SparringError, Transcript
from sparring.report.intervals import paired_interval

SCORE = "score"
_LEAST_SHARE_SCORED = 0.75


class Change(msgspec.Struct, frozen=True):
    """One figure, before and after tuning."""

    before: float
    after: float
    low: float  # the 95% interval of the difference
    high: float


class Comparison(msgspec.Struct, frozen=True):
    """What tuning changed on the held-out seeds."""

    seeds: int
    unscored: int  # debates left out on both sides, because the checker or the judge failed on one
    changes: dict[str, Change]  # the score, then its parts
    tokens: tuple[float, float]  # a debate, before and after: input and output, all seats
    usd: tuple[float, float]
    finding: Literal["gain", "noise", "no_gain", "loss"]


def compare(before: Sequence[Transcript], after: Sequence[Transcript], roles: Sequence[str]) -> Comparison:
    pairs: defaultdict[str, defaultdict[str, list[tuple[float, float]]]] = defaultdict(lambda: defaultdict(list))
    unscored = []
    for old, new in zip(before, after, strict=True):
        was, now = parts_of(old, roles), parts_of(new, roles)
        if was is None or now is None:
            unscored.append(old if was is None else new)
            continue
        pairs[SCORE][old.seed].append((score_of(was), score_of(now)))
        for name in was.keys() & now.keys():
            pairs[name][old.seed].append((was[name], now[name]))
    if len(unscored) > (1 - _LEAST_SHARE_SCORED) * len(before):
        raise SparringError(why_unscored(unscored[0]))
    names = (SCORE, VERIFIED, TRIES, VERDICTS, MARKS)
    changes = {name: _change(list(pairs[name].values())) for name in names if name in pairs}
    return Comparison(
        seeds=len(pairs[SCORE]),
        unscored=len(unscored),
        changes=changes,
        tokens=(fmean(map(_tokens, before)), fmean(map(_tokens, after))),
        usd=(fmean(debate.cost_usd for debate in before), fmean(debate.cost_usd for debate in after)),
        finding=_finding(changes),
    )


def _change(seeds: list[list[tuple[float, float]]]) -> Change:
    before, after = np.array([np.mean(samples, axis=0) for samples in seeds]).T
    return Change(float(before.mean()), float(after.mean()), *paired_interval(after - before))


def _finding(changes: dict[str, Change]) -> Literal["gain", "noise", "no_gain", "loss"]:
    """Better verdicts do not make up for fewer verified answers."""
    score = changes[SCORE]
    if score.high < 0 or (VERIFIED in changes and changes[VERIFIED].high < 0):
        return "loss"
    if score.after <= score.before + 1e-9:
        return "no_gain"
    return "gain" if score.low > 0 else "noise"


def _tokens(debate: Transcript) -> int:
    return sum(turn.usage.input_tokens + turn.usage.output_tokens for turn in debate.turns)

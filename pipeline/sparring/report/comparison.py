"""Runs against each other, on the seeds that they share."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np

from sparring.report.counts import UNITS, Unit
from sparring.report.intervals import Interval, Z, paired_interval
from sparring.report.ledger import Curve, Seeds
from sparring.report.runs import Run

_SAMPLING = ("id", "temperature", "effort", "extra_body")
_CURVE_POINTS = 24


@dataclass(frozen=True)
class Gap:
    """Shares verified: a run's, its rival's, and the interval of the first less the second."""

    ours: float
    theirs: float
    interval: Interval


@dataclass(frozen=True)
class Match:
    """A run compared with its baseline."""

    run: Run
    rival: Run
    unit: Unit
    seeds: int
    full_spend: tuple[float, float]  # a debate, of the run and of its rival. They are compared at the lower
    at_equal_spend: Gap
    at_the_end: Gap


@dataclass(frozen=True)
class Frontier:
    """The best pass rate at each spend."""

    unit: Unit
    seeds: int
    curves: dict[Run, list[tuple[float, float]]]  # spend a debate and share verified, ending with the whole run

    def is_on(self, run: Run) -> bool:
        """Whether no other run verifies as much for less, or more for as much."""
        spend, verified = (round(value, 12) for value in self.curves[run][-1])
        others = {(round(curve[-1][0], 12), round(curve[-1][1], 12)) for curve in self.curves.values()}
        return not any(x <= spend and y >= verified for x, y in others - {(spend, verified)})


def pairings(runs: Sequence[Run]) -> Iterator[tuple[Run, Run]]:
    """Each debate meets the baselines whose proposer is most like its own. Failing that, each run meets the first."""
    checked = [run for run in runs if run.has_labels]
    baselines = [run for run in checked if run.is_baseline]
    if len(baselines) in (0, len(checked)):
        yield from ((run, checked[0]) for run in checked[1:])
        return
    for run in (run for run in checked if not run.is_baseline):
        likeness = {rival: _likeness(run, rival) for rival in baselines}
        yield from ((run, rival) for rival in baselines if likeness[rival] == max(likeness.values()))


def match(run: Run, rival: Run, among: int) -> Match | None:
    """None where they share no checked seed, or no unit of spend. It is one of `among` in its report."""
    seeds = _shared([run, rival])
    for unit in UNITS if len(seeds) else ():
        ours, theirs = _curve(run, unit, seeds), _curve(rival, unit, seeds)
        if ours.full_spend and theirs.full_spend:
            spends = ours.full_spend, theirs.full_spend
            gaps = gap_at_equal_spend(ours, theirs, among), _final(ours, theirs, among)
            return Match(run, rival, unit, len(seeds), spends, *gaps)
    return None


def gap_at_equal_spend(ours: Curve, theirs: Curve, among: int = 1) -> Gap:
    """The dearer run is capped until it spends what the cheaper one did."""
    spend = min(ours.full_spend, theirs.full_spend)
    (our_wins, our_spend), (their_wins, their_spend) = ours.by_seed(spend), theirs.by_seed(spend)
    # The cap is itself an estimate: a seed on which one side overspends takes wins from its other seeds.
    overspend, dearer = our_spend - their_spend, max(ours, theirs, key=lambda curve: curve.full_spend)
    reach = max(Z * overspend.std() / math.sqrt(len(overspend)), spend / 20)
    low, high = max(0.0, spend - reach), min(dearer.full_spend, spend + reach)
    slope = (dearer.verified_at(high) - dearer.verified_at(low)) / (high - low)
    interval = paired_interval(our_wins - their_wins - slope * overspend, among)
    return Gap(float(our_wins.mean()), float(their_wins.mean()), interval)


def frontiers(runs: Sequence[Run]) -> Iterator[Frontier]:
    """One for the paid runs and one for the free, as dollars and tokens do not compare."""
    for unit in UNITS:
        alike = [run for run in runs if run.unit == unit and run.has_labels]
        if len(alike) > 1 and len(seeds := _shared(alike)):
            yield Frontier(unit, len(seeds), {run: _outline(_curve(run, unit, seeds)) for run in alike})


def _final(ours: Curve, theirs: Curve, among: int) -> Gap:
    (our_wins, _), (their_wins, _) = ours.by_seed(math.inf), theirs.by_seed(math.inf)
    return Gap(float(our_wins.mean()), float(their_wins.mean()), paired_interval(our_wins - their_wins, among))


def _outline(curve: Curve) -> list[tuple[float, float]]:
    return [(spend, curve.verified_at(spend)) for spend in np.linspace(0, curve.full_spend, _CURVE_POINTS).tolist()]


def _curve(run: Run, unit: Unit, seeds: Seeds) -> Curve:
    assert run.ledger is not None
    return Curve(run.ledger, unit, seeds)


def _shared(runs: Sequence[Run]) -> Seeds:
    seeds: Seeds = reduce(np.intersect1d, [run.ledger.seeds for run in runs if run.ledger])
    return seeds


def _likeness(run: Run, rival: Run) -> list[bool]:
    """What the two have in common, the weightiest first."""
    ours, theirs = (
        each.setting("models", each.setting("proposer")) or {"id": each.setting("proposer")} for each in (run, rival)
    )
    return [len(_shared([run, rival])) > 0, *(ours.get(name) == theirs.get(name) for name in _SAMPLING)]

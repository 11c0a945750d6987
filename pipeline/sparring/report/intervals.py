"""95% intervals. The debates of one seed are alike, so the seed is the unit of evidence."""

import math
from collections.abc import Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Interval = tuple[float, float]

_RISK = 0.05
Z = NormalDist().inv_cdf(1 - _RISK / 2)


class Tally(NamedTuple):
    """Sums over seeds of each seed's part and whole. They add up batch by batch, and are all that an interval needs."""

    seeds: float
    part: float
    whole: float
    part_squared: float
    product: float
    whole_squared: float

    @property
    def ratio(self) -> float:
        return self.part / self.whole

    @property
    def variance(self) -> float:
        """Of the ratio, with seeds as clusters."""
        ratio = self.ratio
        return max(0.0, self.part_squared - 2 * ratio * self.product + ratio**2 * self.whole_squared) / self.whole**2


def moments(part: Floats, whole: Floats) -> Sequence[Floats]:
    """Each seed's share of a `Tally`, field by field."""
    return np.ones_like(part), part, whole, part**2, part * whole, whole**2


def share_interval(tally: Tally) -> Interval:
    """Wilson's, for as many independent trials as would vary this much: between one a seed and all of them."""
    share, fewest = tally.ratio, tally.whole**2 / tally.whole_squared
    if tally.seeds < 2 or tally.variance < 1e-15:
        return wilson(share, fewest)
    observations = share * (1 - share) / tally.variance * (Z / student(tally.seeds - 1)) ** 2
    return wilson(share, min(max(observations, fewest), tally.whole))


def yield_interval(tally: Tally) -> Interval:
    """For solved seeds over spend: the delta method on its logarithm, and never narrower than if spend were fixed."""
    low, high = (bound * tally.seeds / tally.whole for bound in wilson(tally.part / tally.seeds, tally.seeds))
    if not tally.part or tally.seeds < 5:
        return low, high
    factor = math.exp(student(tally.seeds - 1) * math.sqrt(tally.variance) / tally.ratio)
    return min(low, tally.ratio / factor), max(high, tally.ratio * factor)


def paired_interval(differences: Floats, among: int = 1) -> Interval:
    """For the mean of each seed's difference. One made-up win and one loss keep a few seeds from looking certain.

    It is one of `among` intervals, which all hold together 95 times in 100 (Bonferroni).
    """
    if len(differences) < 2:
        return -1.0, 1.0
    padded = np.append(differences, (1.0, -1.0))
    centre = padded.mean()
    margin = mean_margin(padded, len(differences) - 1, _RISK / among)
    return max(-1.0, float(centre - margin)), min(1.0, float(centre + margin))


def mean_margin(values: Floats | Sequence[float], freedom: int, risk: float = _RISK) -> float:
    """Half the width of Student's interval for their mean."""
    return student(freedom, risk) * float(np.std(values, ddof=1)) / math.sqrt(len(values))


def wilson(share: float, observations: float) -> Interval:
    centre = share + Z**2 / (2 * observations)
    margin = Z * math.sqrt(max(0.0, share * (1 - share)) / observations + Z**2 / (4 * observations**2))
    scale = 1 + Z**2 / observations
    return max(0.0, min(share, (centre - margin) / scale)), min(1.0, max(share, (centre + margin) / scale))


def student(freedom: float, risk: float = _RISK) -> float:
    """Student's two-sided t, by the Cornish-Fisher expansion. It is a tenth too small at one degree of freedom."""
    z = NormalDist().inv_cdf(1 - risk / 2)
    terms = (
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
        (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
    )
    return z + sum(term / freedom**power for power, term in enumerate(terms, start=1))

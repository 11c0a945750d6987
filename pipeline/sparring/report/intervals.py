"""95% intervals. The debates of one seed are alike, so the seed is the unit of evidence."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Interval = tuple[float, float]

Z = 1.959964
_T_OF_FEW = (12.706, 4.303, 3.182, 2.776)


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
    trials = share * (1 - share) / tally.variance * (Z / student(tally.seeds - 1)) ** 2
    return wilson(share, min(max(trials, fewest), tally.whole))


def yield_interval(tally: Tally) -> Interval:
    """For solved seeds over spend: the delta method on its logarithm, and never narrower than if spend were fixed."""
    low, high = (bound * tally.seeds / tally.whole for bound in wilson(tally.part / tally.seeds, tally.seeds))
    if not tally.part or tally.seeds < 5:
        return low, high
    factor = math.exp(student(tally.seeds - 1) * math.sqrt(tally.variance) / tally.ratio)
    return min(low, tally.ratio / factor), max(high, tally.ratio * factor)


def paired_interval(differences: Floats) -> Interval:
    """For the mean of each seed's difference. One made-up win and one loss keep a few seeds from looking certain."""
    if len(differences) < 2:
        return -1.0, 1.0
    padded = np.append(differences, (1.0, -1.0))
    centre, margin = padded.mean(), student(len(differences) - 1) * padded.std(ddof=1) / math.sqrt(len(padded))
    return max(-1.0, float(centre - margin)), min(1.0, float(centre + margin))


def wilson(share: float, trials: float) -> Interval:
    centre = share + Z**2 / (2 * trials)
    margin = Z * math.sqrt(max(0.0, share * (1 - share)) / trials + Z**2 / (4 * trials**2))
    scale = 1 + Z**2 / trials
    return max(0.0, min(share, (centre - margin) / scale)), min(1.0, max(share, (centre + margin) / scale))


def student(freedom: float) -> float:
    """Student's t at 97.5%: from a table, and then by the Cornish-Fisher expansion."""
    if freedom <= len(_T_OF_FEW):
        return _T_OF_FEW[int(freedom) - 1]
    return Z + 2.3723 / freedom + 2.8225 / freedom**2 + 2.5558 / freedom**3

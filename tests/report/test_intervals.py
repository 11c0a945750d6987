"""An interval is tested by how often it holds the truth."""

import numpy as np
import pandas as pd
import pytest

from sparring.report.comparison import gap_at_equal_spend
from sparring.report.intervals import Tally, moments, paired_interval, share_interval, student, yield_interval
from sparring.report.ledger import Curve, Ledger


def tally(part, whole):
    part = np.asarray(part, float)
    return Tally(*(moment.sum() for moment in moments(part, np.broadcast_to(whole, part.shape).astype(float))))


def coverage(intervals, truth):
    return np.mean([low <= truth <= high for low, high in intervals])


def resampling(chance, ease, tries):
    """A run of best_of_n on seeds of this ease, at 1 a try."""
    needed = chance.geometric(ease)
    lengths = np.minimum(needed, tries)
    wins = np.zeros(lengths.sum(), bool)
    wins[np.cumsum(lengths) - 1] = needed <= tries
    seeds = np.arange(len(ease), dtype=np.uint64)
    return Curve(
        Ledger(seeds, np.ones(len(ease), bool), lengths, pd.DataFrame({"usd": 1.0, "wins": wins})), "usd", seeds
    )


def test_one_sample_a_seed_gives_wilsons_interval():
    assert share_interval(tally([1] * 81 + [0] * 182, 1)) == pytest.approx((0.2553, 0.3662), abs=1e-4)
    assert share_interval(tally([0] * 20, 1)) == pytest.approx((0, 0.1611), abs=1e-4)


def test_samples_that_only_repeat_their_seed_narrow_nothing():
    once = np.array([1] * 8 + [0] * 12)
    assert share_interval(tally(once * 50, 50)) == pytest.approx(share_interval(tally(once, 1)))
    assert share_interval(tally([50], 50)) == pytest.approx(share_interval(tally([1], 1)))


@pytest.mark.parametrize(("freedom", "known"), [(3, 3.182), (5, 2.571), (10, 2.228), (100, 1.984)])
def test_students_t(freedom, known):
    assert student(freedom) == pytest.approx(known, rel=0.002)
    assert student(10, 0.001) == pytest.approx(4.587, rel=0.002)


@pytest.mark.parametrize("seeds", [8, 100])
def test_a_pass_rate_holds_the_truth_when_samples_are_correlated(seeds):
    chance = np.random.default_rng(0)
    tallies = [tally(chance.binomial(8, chance.beta(0.3, 0.7, seeds)), 8) for _ in range(1000)]
    assert 0.93 < coverage(map(share_interval, tallies), 0.3) < 0.985


def test_solved_seeds_for_the_spend_holds_the_truth_when_failures_cost_more():
    chance = np.random.default_rng(0)
    solved = [chance.random(60) < 0.5 for _ in range(1000)]
    assert 0.93 < coverage((yield_interval(tally(each, np.where(each, 1, 7))) for each in solved), 0.5 / 4) < 0.985


@pytest.mark.parametrize(("wins", "is_clear"), [(1, False), (5, False), (8, True)])
def test_winning_on_every_one_of_a_few_seeds_proves_little(wins, is_clear):
    assert (paired_interval(np.ones(wins))[0] > 0) == is_clear


def test_runs_that_differ_only_in_how_long_they_go_on_seldom_differ_at_equal_spend():
    chance, gaps = np.random.default_rng(0), []
    for _ in range(400):
        ease = chance.uniform(0.1, 0.6, 150)
        gaps.append(gap_at_equal_spend(resampling(chance, ease, 8), resampling(chance, ease, 3)))
    assert abs(np.mean([gap.ours - gap.theirs for gap in gaps])) < 0.01
    assert 0.92 < coverage((gap.interval for gap in gaps), 0) < 0.985

"""What each try cost and whether it won its debate: enough to replay a run under any cap on a debate's spend."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sparring.records import Act
from sparring.report.frames import Batch
from sparring.report.intervals import Floats

Seeds = NDArray[np.uint64]
_DIGITS = 12  # sums that differ only by rounding are one cap


@dataclass(frozen=True)
class Ledger:
    """The cost and the result of each try of a run's debates."""

    seeds: Seeds  # of each debate
    checked: NDArray[np.bool_]
    lengths: NDArray[np.int32]  # of each debate, in tries
    tries: pd.DataFrame  # usd, tokens, wins


def ledger_of(batch: Batch, *, can_stop: bool) -> Ledger:
    """A try is a proposal and the turns that led to it: a review is no use without the revision that follows.

    The winning try takes in all that follows it. A debate that cannot tell when it has a right answer, and so
    cannot stop early, is one try.
    """
    debates, turns = batch.debates, batch.turns
    debate = turns["debate"].to_numpy()
    follows_a_failure = np.roll(turns["act"] == Act.PROPOSAL, 1) & ~turns["after_the_win"].to_numpy()
    opens = (np.diff(debate, prepend=-1) != 0) | (can_stop & follows_a_failure)
    wins = debates["won"].to_numpy()[debate] == np.arange(len(turns))
    tries = turns[["usd", "tokens"]].assign(wins=wins).groupby(np.cumsum(opens)).sum().astype({"wins": bool})
    lengths = np.bincount(debate[opens], minlength=len(debates)).astype(np.int32)
    return Ledger(debates["seed"].to_numpy(), debates["checked"].to_numpy(), lengths, tries)


def joined(ledgers: list[Ledger], first: int | None) -> Ledger:
    """Of the checked debates among the first so many, or among all."""
    seeds = np.concatenate([ledger.seeds for ledger in ledgers])
    lengths = np.concatenate([ledger.lengths for ledger in ledgers])
    kept = np.concatenate([ledger.checked for ledger in ledgers])
    if first is not None:
        kept[first:] = False
    tries = pd.concat([ledger.tries for ledger in ledgers], ignore_index=True)
    return Ledger(seeds[kept], np.ones(kept.sum(), bool), lengths[kept], tries[np.repeat(kept, lengths)])


class Curve:
    """A run on some seeds, under the rule that no try starts once its debate has spent a cap.

    `spend` is the mean spend a debate and `verified` the share verified, at each cap from nothing to none. Every
    seed weighs the same, whatever its number of samples.
    """

    def __init__(self, ledger: Ledger, unit: str, seeds: Seeds) -> None:
        """`seeds` are sorted, and all in the ledger."""
        wanted = np.isin(ledger.seeds, seeds)
        seed, lengths = np.searchsorted(seeds, ledger.seeds[wanted]), ledger.lengths[wanted]
        tries = ledger.tries[np.repeat(wanted, ledger.lengths)]
        cost = tries[unit].astype(float)
        before = cost.groupby(np.repeat(np.arange(len(lengths)), lengths)).cumsum() - cost
        self._seeds, self._seed = len(seeds), np.repeat(seed, lengths)
        weight = 1 / np.bincount(seed)[self._seed]
        self._cost, self._wins = cost.to_numpy() * weight, tries["wins"].to_numpy() * weight
        _, self._step = np.unique(before.to_numpy().round(_DIGITS), return_inverse=True)
        self.spend, self.verified = (
            np.append(0.0, np.cumsum(np.bincount(self._step, values))) / len(seeds)
            for values in (self._cost, self._wins)
        )

    @property
    def full_spend(self) -> float:
        return float(self.spend[-1])

    def verified_at(self, spend: float) -> float:
        return float(self.verified[-1] if spend >= self.full_spend else np.interp(spend, self.spend, self.verified))

    def by_seed(self, spend: float) -> tuple[Floats, Floats]:
        """Each seed's share verified and mean spend, under the cap that gives this mean spend over all of them.

        The tries that start exactly at the cap are played in that share of debates which the money allows.
        """
        steps = len(self.spend) - 1
        reach = steps if spend >= self.full_spend else np.interp(spend, self.spend, np.arange(steps + 1))
        played = np.clip(reach - self._step, 0, 1)
        verified, spent = (np.bincount(self._seed, played * of, self._seeds) for of in (self._wins, self._cost))
        return verified.astype(float), spent.astype(float)

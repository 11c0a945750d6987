"""All that the report needs of one run's transcripts, added up batch by batch."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Literal

import msgspec
import numpy as np
import pandas as pd

from sparring.records import Grade, Stop, Transcript
from sparring.records.arrow import schema_of, table_of
from sparring.report.frames import NONE, Batch, batches
from sparring.report.intervals import Tally, moments
from sparring.report.observations import Observations, disputes, observations_in, passed_at_once, problems
from sparring.report.statistics import ModelUse, Statistics

Unit = Literal["usd", "tokens"]
UNITS: tuple[Unit, ...] = ("usd", "tokens")
Key = tuple[str, str, str]  # the figure, of what, and against whom

_LOW_MARK, _HIGH_MARK = 0.5, 0.8
_TELLING_HITS = ("mended_by_critic", "talked_out", "false_approvals", "mended_by_referee", "mended_unaided")


class Counts:
    """One run's counts, added up a batch at a time."""

    def __init__(self, manners: Mapping[str, str]) -> None:
        """`manners` tells apart, by role, seats that are more than their model, as in "(ReAct)"."""
        self._manners = manners
        self.statistics = Statistics()
        self.tallies: dict[Key, Tally] = {}
        self.seeds = 0
        self.problems: Counter[str] = Counter()
        self.won_by_turn: Counter[int] = Counter()
        self.longest = 0  # checked debate, in turns
        self.after_the_answer: dict[Unit, float] = dict.fromkeys(UNITS, 0.0)
        self.borrowed_usd = 0.0
        self.usd_by_model: dict[str, float] = {}
        self.examples: dict[str, int] = {}  # the first debate of each sort, by its place in the run

    def spend(self, unit: Unit) -> float:
        """With the turns that were borrowed from another run."""
        return sum(self.usd_by_model.values()) if unit == "usd" else self.statistics.tokens

    def add(self, batch: Batch) -> None:
        debates, turns = batch.debates, batch.turns
        seed, seeds = pd.factorize(debates["seed"])
        self.seeds += len(seeds)
        for observations in observations_in(batch, self._manners):
            self._tally(observations, seed)
            if observations.figure in _TELLING_HITS:
                self._note(observations.figure, observations.debate[observations.hit])
        self._note("disputed", disputes(debates, turns)["debate"].to_numpy())
        quality = turns[turns["criterion"] == "quality"]
        self._note("marked_high", quality["debate"][quality["score"] >= _HIGH_MARK].to_numpy())
        self._note("marked_low", quality["debate"][quality["score"] < _LOW_MARK].to_numpy())
        self._note("unverified", np.flatnonzero(debates["checked"] & ~debates["verified"]))
        self._note("verified", np.flatnonzero(debates["verified"]))
        self._note("unchecked", np.flatnonzero(~debates["checked"]))
        self.problems.update(problems(turns))
        self._add_spend(debates, turns, seed)
        _count(self.statistics, batch)

    def _tally(self, observations: Observations, seed: np.ndarray) -> None:
        if not len(observations.debate):
            return
        (of, of_names), (against, against_names) = (
            _coded(names, len(observations.debate)) for names in observations[3:]
        )
        cells, cell = np.unique(
            (of * len(against_names) + against) * len(seed) + seed[observations.debate], return_inverse=True
        )
        groups, group = np.unique(cells // len(seed), return_inverse=True)
        of_each_seed = moments(np.bincount(cell, observations.hit).astype(float), np.bincount(cell).astype(float))
        for code, *sums in zip(groups, *(np.bincount(group, moment) for moment in of_each_seed), strict=True):
            row, column = divmod(code, len(against_names))
            self._add_to((observations.figure, of_names[row], against_names[column]), sums)

    def _add_to(self, key: Key, sums: list[float]) -> None:
        self.tallies[key] = Tally(*np.add(self.tallies.get(key, 0.0), sums).tolist())

    def _add_spend(self, debates: pd.DataFrame, turns: pd.DataFrame, seed: np.ndarray) -> None:
        debate, won, checked = turns["debate"].to_numpy(), debates["won"].to_numpy(), debates["checked"].to_numpy()
        self.won_by_turn.update((won - debates["start"] + 1)[won != NONE].value_counts().to_dict())
        self.longest = max(self.longest, int(np.bincount(debate[checked[debate]]).max(initial=0)))
        self.borrowed_usd += float(turns["usd"].to_numpy()[turns["borrowed"]].sum())
        for model, usd in turns.groupby("model")["usd"].sum().items():
            self.usd_by_model[model] = self.usd_by_model.get(model, 0.0) + usd
        wanted = np.bincount(seed, checked) > 0
        solved = (np.bincount(seed, debates["verified"]) > 0)[wanted].astype(float)
        for unit in UNITS:
            spend = turns[unit].to_numpy()
            self.after_the_answer[unit] += float(spend[turns["after_the_win"]].sum())
            by_seed = np.bincount(seed[debate], spend, len(wanted))[wanted].astype(float)
            self._add_to(("solved_per", unit, ""), [moment.sum() for moment in moments(solved, by_seed)])

    def _note(self, sort: str, debates: np.ndarray) -> None:
        if sort not in self.examples:
            taken = [place - self.statistics.debates for place in self.examples.values()]
            if fresh := [debate for debate in pd.unique(debates)[: len(taken) + 1] if debate not in taken]:
                self.examples[sort] = self.statistics.debates + int(fresh[0])


def statistics_of(transcripts: Iterable[Transcript]) -> Statistics:
    """For the few debates of a pilot, which are in no Parquet file."""
    statistics = Statistics()
    for batch in batches([table_of(list(map(msgspec.json.encode, transcripts)), schema_of(Transcript))]):
        _count(statistics, batch)
    return statistics


def _count(statistics: Statistics, batch: Batch) -> None:
    debates, turns = batch.debates, batch.turns
    statistics.debates += len(debates)
    statistics.checked += int(debates["checked"].sum())
    statistics.verified += int(debates["verified"].sum())
    statistics.ended_disputed += int(debates["disputed"].sum())
    statistics.passed_at_once += int(passed_at_once(debates, turns).sum())
    doubted = disputes(debates, turns)
    statistics.disputed += len(doubted)
    statistics.mended_disputes += int(doubted["mended"].sum())
    statistics.cost_usd += float(debates["paid_usd"].sum())
    statistics.outcomes.update(_occurrences(debates["outcome"]))
    statistics.stops.update({Stop(stop): count for stop, count in _occurrences(turns["stop"]).items()})
    unaided = turns["grade"][~turns["told"]]
    statistics.grades.update({Grade(grade): count for grade, count in _occurrences(unaided).items()})
    roles = turns["role"].array
    for name in ModelUse.__dataclass_fields__:
        totals = np.bincount(roles.codes, None if name == "calls" else turns[name])
        for role, total in zip(roles.categories, totals, strict=True):
            use = statistics.use.setdefault(role, ModelUse())
            setattr(use, name, getattr(use, name) + int(total))


def _occurrences(names: pd.Series) -> dict[str, int]:
    return {name: count for name, count in names.value_counts(sort=False).to_dict().items() if count}


def _coded(names: object, length: int) -> tuple[np.ndarray, list[str]]:
    """A number for each trial's group, and the groups' names."""
    if isinstance(names, str):
        return np.zeros(length, np.int64), [names]
    codes, found = pd.factorize(names)
    return codes + 1, ["", *map(str, found)]

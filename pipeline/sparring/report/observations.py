"""What each rate counts: which debates or turns are its trials, and which of those are hits."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sparring.records import Act, Grade, Outcome, Status, Stop
from sparring.report.frames import NONE, Batch

MOST_TRIES = 8


class Observations(NamedTuple):
    """The trials of one rate, and which are hits."""

    figure: str
    debate: NDArray[Any]  # of each trial
    hit: NDArray[Any]
    of: Any = ""  # the group of all the trials, or of each
    against: Any = ""


def observations_in(batch: Batch, manners: Mapping[str, str]) -> Iterator[Observations]:
    yield from _pass_rates(batch.debates, batch.turns)
    players = _players(batch.turns, manners)
    yield from _reviews(batch.turns, players)
    yield from _replies(batch.turns, players)
    marks = batch.turns[batch.turns["criterion"].notna() & batch.turns["score"].notna()]
    yield Observations("mark", marks["debate"].to_numpy(), marks["score"].to_numpy(), marks["criterion"].array)


def passed_at_once(debates: pd.DataFrame, turns: pd.DataFrame) -> NDArray[np.bool_]:
    """Whether each debate's first proposal passed, and is not disputed. Some protocols open with other turns."""
    proposals = np.flatnonzero(turns["act"] == Act.PROPOSAL)
    debate, first = np.unique(turns["debate"].to_numpy()[proposals], return_index=True)
    passed = np.zeros(len(debates), bool)
    passed[debate] = (turns["passed"] & ~turns["disputed"]).to_numpy()[proposals[first]]
    return passed


def disputes(debates: pd.DataFrame, turns: pd.DataFrame) -> pd.DataFrame:
    """The `debate` of each disputed answer, and whether it was `mended`: the critic went on to approve another.

    Where a task has one right result, only the working can change, so any later solution that is approved counts.
    """
    if "answer_code" not in turns:
        return pd.DataFrame({"debate": np.zeros(0, int), "mended": np.zeros(0, bool)})

    def answers(grade: Grade) -> pd.DataFrame:
        about = turns["about"][(turns["grade"] == grade) & (turns["about"] != NONE)].to_numpy()
        return turns.loc[about, ["debate", "answer_code"]].assign(turn=about)

    doubted = answers(Grade.DISPUTE)
    doubted.loc[debates["has_one_result"].to_numpy()[doubted["debate"]], "answer_code"] = NONE
    doubted = doubted.drop_duplicates(["debate", "answer_code"])
    pairs = doubted.merge(answers(Grade.TRUE_APPROVAL), on="debate", suffixes=("", "_approved"))
    mends = (pairs["turn_approved"] > pairs["turn"]) & (pairs["answer_code_approved"] != pairs["answer_code"])
    return doubted.assign(mended=doubted["turn"].isin(pairs["turn"][mends]))


def problems(turns: pd.DataFrame) -> dict[str, int]:
    """Replies that gave nothing usable, by cause."""
    whole, proposal = turns["stop"] == Stop.END, turns["act"] == Act.PROPOSAL
    found = {
        **{str(stop): turns["stop"] == stop for stop in Stop if stop is not Stop.END},
        "no_answer": whole & proposal & ~turns["answered"],
        "answer_not_read": turns["answered"] & (turns["status"] == Status.UNREAD),
        "failed_the_checks": turns["answered"] & (turns["status"] == Status.FAIL),
        "failed_the_sense_gate": whole & turns["failed"] & (turns["status"] == Status.PASS),
        str(Outcome.CHECK_ERROR): turns["status"] == Status.ERROR,
        "unreadable_score": whole & (turns["act"] == Act.SCORE) & turns["score"].isna(),
        "unreadable_verdict": whole & (turns["grade"] == Grade.UNREADABLE),
    }
    return {cause: int(marked.sum()) for cause, marked in found.items()}


def _pass_rates(debates: pd.DataFrame, turns: pd.DataFrame) -> Iterator[Observations]:
    checked, verified = np.flatnonzero(debates["checked"]), debates["verified"].to_numpy()
    kinds = debates["kinds"].iloc[checked].list.flatten()
    for figure, hit in (("first_try", passed_at_once(debates, turns)), ("verified", verified)):
        yield Observations(figure, checked, hit[checked])
        yield Observations(figure, kinds.index.to_numpy(), hit[kinds.index], kinds.array)
    yield Observations("disputed", checked, debates["disputed"].to_numpy()[checked])

    proposals = turns.loc[turns["act"] == Act.PROPOSAL, ["debate", "passed", "failed"]]
    by_debate = proposals.groupby("debate")["passed"]
    number, passed = by_debate.cumcount() + 1, proposals["passed"]
    open_still = (by_debate.cumsum() == passed) & (passed | proposals["failed"]) & (number <= MOST_TRIES)
    yield Observations("try", *(column[open_still].to_numpy() for column in (proposals["debate"], passed, number)))


def _players(turns: pd.DataFrame, manners: Mapping[str, str]) -> pd.Categorical:
    roles, models = turns["role"].array, turns["model"].array
    names = [f"{model} {manners.get(role, '')}".strip() for role in roles.categories for model in models.categories]
    return pd.Categorical(names).take(roles.codes.astype(int) * len(models.categories) + models.codes)


def _reviews(turns: pd.DataFrame, players: pd.Categorical) -> Iterator[Observations]:
    """A verdict given with the checker's findings in view says nothing about the critic."""
    rows = np.flatnonzero(turns["grade"].notna() & ~turns["told"])
    debate, grade = turns["debate"].to_numpy()[rows], turns["grade"].array[rows]
    proposer, critic = players[turns["about"].to_numpy()[rows]], players[rows]
    for figure, hit, misses in (
        ("false_approvals", Grade.FALSE_APPROVAL, [Grade.TRUE_OBJECTION]),
        ("false_objections", Grade.FALSE_OBJECTION, [Grade.TRUE_APPROVAL]),
        ("no_verdict", Grade.UNREADABLE, list(Grade)),
    ):
        among = grade.isin([hit, *misses])
        yield Observations(figure, debate[among], (grade == hit)[among], proposer[among], critic[among])


def _replies(turns: pd.DataFrame, players: pd.Categorical) -> Iterator[Observations]:
    """What became of an answer when its author came back to it."""
    about, told, passed, failed = (turns[name].to_numpy() for name in ("about", "told", "passed", "failed"))
    failed = failed & (turns["status"] != Status.UNREAD).to_numpy()
    role, debate = turns["role"].array.codes, turns["debate"].to_numpy()
    stands_by_it = (turns["act"] == Act.REMARK).to_numpy()
    replies = (about != NONE) & (role == role[about]) & (passed | failed | stands_by_it)
    critic = _critic_of(turns)
    has_critic = critic != NONE
    refereed = told | (has_critic & told[critic])
    # Nobody was talked out of anything by an approval.
    pressed = replies & ~(has_critic & turns["approves"].to_numpy()[critic])
    for figure, among, hit in (
        ("mended_by_critic", pressed & failed[about] & has_critic & ~refereed, passed),
        ("mended_by_referee", replies & failed[about] & refereed, passed),
        ("mended_unaided", replies & failed[about] & ~has_critic & ~refereed, passed),
        ("talked_out", pressed & passed[about], failed & turns["answered"].to_numpy()),
    ):
        yield Observations(
            figure, debate[among], hit[among], players[among], players.take(critic[among], allow_fill=True)
        )


def _critic_of(turns: pd.DataFrame) -> NDArray[np.int64]:
    """For each turn, the review or score of the same proposal that it quotes, or else the latest one before it."""
    judges = (turns["act"].isin([Act.REVIEW, Act.SCORE]) & turns["criterion"].isna()).to_numpy()
    about, heard = turns["about"].to_numpy(), turns["heard"].to_numpy()
    latest = np.maximum.accumulate(np.where(judges, np.arange(len(turns)), NONE))
    critic = np.where((heard != NONE) & judges[heard], heard, latest)
    return np.where((critic != NONE) & (about[critic] == about), critic, NONE)

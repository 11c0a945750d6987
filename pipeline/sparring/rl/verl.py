"""For verl: a view in its row format, and the reward function that reads it."""

import logging
from typing import Any, TypedDict

import msgspec

from sparring.curate.rewards import SEED_COLUMNS, reward_of
from sparring.parts import Candidate, Message, PromptRow

_log = logging.getLogger(__name__)


class RewardModel(TypedDict):
    """verl hands `ground_truth` to the reward function."""

    style: str
    ground_truth: str


class VerlRow(TypedDict):
    """A row of `verl`."""

    data_source: str
    prompt: list[Message]
    reward_model: RewardModel


def verl(candidate: Candidate, row: PromptRow) -> VerlRow | None:
    if candidate.group.seed.images:  # verl needs a tag for each in the prompt
        return None
    grading = {name: getattr(row, name) for name in (*SEED_COLUMNS, "prompt")}
    truth = RewardModel(style="rule", ground_truth=msgspec.json.encode(grading).decode())
    return VerlRow(data_source="sparring", prompt=row.prompt, reward_model=truth)


def compute_score(
    data_source: str,
    solution_str: str,
    ground_truth: str,
    extra_info: object = None,
    *,
    checker: str | None = None,
    check_kinds: tuple[str, ...] = (),
    partial_credit: bool = False,
    **from_verl: Any,
) -> float:
    """As `sparring.reward`, but 0 where the checker broke, because verl needs a number."""
    score = reward_of(msgspec.json.decode(ground_truth), solution_str, checker, check_kinds, partial_credit)
    if score is None:
        _log.warning("A checker broke, and the reply is scored 0.")
    return score or 0.0

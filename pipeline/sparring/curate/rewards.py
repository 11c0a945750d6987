"""Grading a student's replies to the `prompts` view, as TRL's GRPO trainer asks for them."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from itertools import groupby
from operator import itemgetter
from typing import Any

import msgspec

from sparring.checks import Grader
from sparring.records import Seed, SparringError
from sparring.records.from_python import name_of

SEED_COLUMNS = ("seed_id", "columns", "checks", "gold", "seed_system", "sense", "custom_checker", "checker_timeout_s")

Text = str | Sequence[Mapping[str, Any]]  # plain, or as chat messages
Function = str | Callable[..., object]  # or its name, as FILE.py:FUNCTION

_names: dict[int, tuple[Function, str]] = {}  # by the function's id, which it keeps alive


def reward(
    completions: Sequence[Text],
    checks: Sequence[str],
    prompts: Sequence[Text] | None = None,
    checker: Function | None = None,
    check_kinds: Sequence[Function] = (),
    partial_credit: bool = False,
    **columns: Any,
) -> list[float | None]:
    """1.0 for each completion that passes as it would have in the run; None where the checker broke.

    Any other gets 0.0, or the score that your own checker gave it, or with `partial_credit` its mean over the checks.
    Name any code of your own that the run had: `functools.partial(sparring.reward, checker="mine.py:check")`.
    """
    name, kinds = names_of(checker, check_kinds)
    graded = []
    for number, (completion, its_checks) in enumerate(zip(completions, checks, strict=True)):
        row = {column: columns[column][number] for column in SEED_COLUMNS if column in columns}
        seed = seed_of(row | {"checks": its_checks}, _last(prompts[number]) if prompts else "", name)
        graded.append((grader_for(seed, name, row.get("checker_timeout_s"), kinds), (seed, _last(completion))))
    return [
        score
        for grader, batch in groupby(graded, itemgetter(0))
        for score in grader.scores([reply for _, reply in batch], partial_credit=partial_credit)
    ]


def reward_of(
    row: Mapping[str, Any], reply: str, checker: str | None, check_kinds: Sequence[str], partial_credit: bool
) -> float | None:
    """For one reply to one row of `prompts`."""
    columns = {name: [row[name]] for name in SEED_COLUMNS if name in row}
    return reward([reply], columns.pop("checks"), [row["prompt"]], checker, check_kinds, partial_credit, **columns)[0]


def names_of(checker: Function | None, check_kinds: Sequence[Function]) -> tuple[str | None, tuple[str, ...]]:
    """A function is taken as it was when it was first passed, so that a reward cannot drift during training."""

    def once(function: Function) -> str:
        if not isinstance(function, str) and id(function) not in _names:
            _names[id(function)] = function, name_of(function)
        return function if isinstance(function, str) else _names[id(function)][1]

    return None if checker is None else once(checker), tuple(map(once, check_kinds))


def seed_of(row: Mapping[str, Any], prompt: str, checker: str | None) -> Seed:
    """The seed that a row of `prompts` or `trainset` describes."""
    if row.get("custom_checker") and checker is None:
        raise SparringError(
            "These rows were graded by a checker of your own, and a dataset never names code to run. "
            'Pass it as checker="FILE.py:FUNCTION", with functools.partial.'
        )
    return Seed(
        id=row.get("seed_id", ""),
        prompt=prompt,
        checks=msgspec.json.decode(row["checks"]),
        answer=row.get("gold"),
        system=row.get("seed_system"),
        sense=row.get("sense", row.get("gold") is None),  # datasets that 0.2.0 wrote have no such column
        columns=msgspec.json.decode(row.get("columns", "{}")),
    )


def grader_for(seed: Seed, checker: str | None, timeout_s: float | None, kinds: tuple[str, ...]) -> Grader:
    grader = _grader(checker, timeout_s, kinds)
    if not grader.covers(seed):
        raise SparringError(
            "A row has no checks and no `gold`, so nothing can grade it. Keep all the view's columns, "
            "and score model-labelled rows with a function of your own."
        )
    return grader


@cache
def _grader(checker: str | None, timeout_s: float | None, kinds: tuple[str, ...]) -> Grader:
    return Grader(checker, timeout_s, kinds) if timeout_s else Grader(checker, kinds=kinds)


def _last(text: Text) -> str:
    content = text if isinstance(text, str) else text[-1].get("content") or ""
    # For a vision model, TRL turns a message's text into a list of parts.
    return content if isinstance(content, str) else "".join(part.get("text") or "" for part in content)

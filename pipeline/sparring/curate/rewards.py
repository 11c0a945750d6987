"""Grading a student's replies to the `prompts` view, as TRL's GRPO trainer asks for them."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import msgspec

from sparring.checks import Grader
from sparring.records import Seed, SparringError, Status, Verdict

SEED_COLUMNS = ("seed_id", "columns", "checks", "gold", "seed_system", "sense", "custom_checker", "checker_timeout_s")

Text = str | Sequence[Mapping[str, Any]]  # plain, or as chat messages


def reward(
    completions: Sequence[Text],
    checks: Sequence[str],
    prompts: Sequence[Text] | None = None,
    checker: str | None = None,
    **columns: Any,
) -> list[float | None]:
    """1.0 for each completion that passes as it would have in the run, else 0.0; None where the checker broke.

    Where the run had a checker of your own, name it: `functools.partial(sparring.reward, checker="mine.py:check")`.
    """
    rewards: list[float | None] = []
    for number, (completion, its_checks) in enumerate(zip(completions, checks, strict=True)):
        row = {name: columns[name][number] for name in SEED_COLUMNS if name in columns}
        row["checks"] = its_checks
        seed = seed_of(row, _last(prompts[number]) if prompts else "", checker)
        verdict = grade(seed, _last(completion), checker, row.get("checker_timeout_s"))
        rewards.append(None if verdict.status is Status.ERROR else float(verdict.passed))
    return rewards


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


def grade(seed: Seed, reply: str, checker: str | None, timeout_s: float | None) -> Verdict:
    _, verdict = _grader(checker, timeout_s).grade(seed, reply)
    if verdict is None:
        raise SparringError(
            "A row has no checks and no `gold`, so nothing can grade it. Keep all the view's columns, "
            "and score model-labelled rows with a function of your own."
        )
    return verdict


@cache
def _grader(checker: str | None, timeout_s: float | None) -> Grader:
    return Grader(checker, timeout_s) if timeout_s else Grader(checker)


def _last(text: Text) -> str:
    content = text if isinstance(text, str) else text[-1].get("content") or ""
    # For a vision model, TRL turns a message's text into a list of parts.
    return content if isinstance(content, str) else "".join(part.get("text") or "" for part in content)

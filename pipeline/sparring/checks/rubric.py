"""All that one seed's answers are held to."""

from typing import Any, Literal, NamedTuple

import msgspec

from sparring.checks import formats, gold, gym, ifeval, lengths, sentences, spelling, words  # noqa: F401 (they register)
from sparring.checks.base import KINDS, Check, Form, parse
from sparring.checks.custom import UserFunction
from sparring.records import Seed

_GOLD_KINDS = [name for name, check in KINDS.items() if issubclass(check, gold.Gold)]


class Rubric(NamedTuple):
    checks: list[Check]
    form: Form
    isolated: bool


def rubric_of(seed: Seed, checker: str | None) -> Rubric:
    checks = [parse(spec) for spec in _specs(seed, implicit_gold=checker is None)]
    if checker:
        checks.append(UserFunction(checker, _row(seed)))
    form = min((check.form for check in checks), default=Form.FREE)
    return Rubric(checks, form, any(check.isolated for check in checks))


def answer_form(seed: Seed) -> Literal["tagged", "whole"]:
    """Whether the entire reply is the answer, in which case the prompt must ask for no working and no tags."""
    return "whole" if any(spec.get("kind") == "ifeval" for spec in seed.checks) else "tagged"


def kinds_of(seed: Seed) -> tuple[str, ...]:
    """The seed's kinds of check, each once. An IFEval instruction and a reasoning-gym dataset are each a kind."""
    names = (spec.get("instruction") or spec.get("dataset") or spec.get("kind") for spec in _specs(seed))
    return tuple(dict.fromkeys(map(str, names)))


def _specs(seed: Seed, *, implicit_gold: bool = True) -> list[dict[str, Any]]:
    if not (seed.answer or "").strip():
        return seed.checks
    specs = [
        spec | {"answer": seed.answer} if spec.get("kind") in _GOLD_KINDS and spec.get("answer") is None else spec
        for spec in seed.checks
    ]
    if implicit_gold and not any(spec.get("kind") in (*_GOLD_KINDS, "reasoning_gym") for spec in specs):
        specs.append({"kind": gold.inferred_kind(str(seed.answer)), "answer": seed.answer})
    return specs


def _row(seed: Seed) -> dict[str, Any]:
    fields = msgspec.structs.asdict(seed)
    return seed.columns | {name: fields[name] for name in ("id", "prompt", "answer", "checks", "system")}

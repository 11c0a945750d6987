"""All that one seed's answers are held to."""

from functools import lru_cache
from typing import Any, Literal, NamedTuple

import msgspec
from msgspec.structs import replace

# Importing a family registers its kinds.
from sparring.checks import (  # noqa: F401
    amount,
    choice,
    formats,
    gold,
    gym,
    ifeval,
    lengths,
    maths,
    python,
    sentences,
    short_text,
    spelling,
    words,
)
from sparring.checks.base import KINDS, Check, Form, parse
from sparring.checks.custom import UserFunction, UserKind
from sparring.records import Seed
from sparring.records.user_code import title_of

_GOLD_KINDS = [name for name, check in KINDS.items() if issubclass(check, gold.Gold)]


class Rubric(NamedTuple):
    """A seed's parsed checks, and the form of its answer."""

    checks: list[Check]
    form: Form
    isolated: bool


def rubric_of(seed: Seed, checker: str | None, kinds: tuple[str, ...] = ()) -> Rubric:
    in_context = seed.answer or any(spec.get("kind") == "python_tests" for spec in seed.checks)
    question = seed.prompt if in_context else ""
    specs = [spec for spec in seed.checks if not ifeval.is_lacking(spec)] if checker else seed.checks
    rubric = _parsed(msgspec.json.encode((specs, seed.answer, question)), kinds, implicit_gold=not checker)
    if checker:
        form = Form.WHOLE if len(specs) < len(seed.checks) else rubric.form
        return Rubric([*rubric.checks, UserFunction(checker, _row(seed))], form, isolated=True)
    return rubric


@lru_cache(maxsize=4096)
def _parsed(encoded: bytes, kinds: tuple[str, ...], *, implicit_gold: bool) -> Rubric:
    specs, answer, question = msgspec.json.decode(encoded)
    checks = [_check(spec, kinds) for spec in _with_gold(specs, answer, implicit=implicit_gold)]
    if question:
        checks = [_in_context(check, question) for check in checks]
    form = min((check.form for check in checks), default=Form.FREE)
    return Rubric(checks, form, any(check.isolated for check in checks))


def _check(spec: dict[str, Any], kinds: tuple[str, ...]) -> Check:
    own = next((name for name in kinds if title_of(name) == spec.get("kind")), None)
    return UserKind(own, spec | {"kind": None}) if own else parse(spec)


def _in_context(check: Check, question: str) -> Check:
    if isinstance(check, gold.InContext | python.PythonTests):
        return replace(check, question=check.question or question)
    return check


def answer_form(seed: Seed) -> Literal["tagged", "whole"]:
    """Whether the entire reply is the answer, in which case the prompt must ask for no working and no tags."""
    return "whole" if any(spec.get("kind") == "ifeval" for spec in seed.checks) else "tagged"


def kinds_of(seed: Seed) -> tuple[str, ...]:
    """The seed's kinds of check, each once. An IFEval instruction and a reasoning-gym dataset are each a kind."""
    specs = _with_gold(seed.checks, seed.answer, implicit=True)
    names = (spec.get("instruction") or spec.get("dataset") or spec.get("kind") for spec in specs)
    return tuple(dict.fromkeys(map(str, names)))


def _with_gold(specs: list[dict[str, Any]], answer: str | None, *, implicit: bool) -> list[dict[str, Any]]:
    if answer is None or not answer.strip():
        return specs
    if implicit and not any(spec.get("kind") in (*_GOLD_KINDS, "reasoning_gym", "python_tests") for spec in specs):
        specs = [*specs, {"kind": gold.inferred_kind(answer)}]
    return [
        spec | {"answer": answer} if spec.get("kind") in _GOLD_KINDS and spec.get("answer") is None else spec
        for spec in specs
    ]


def _row(seed: Seed) -> dict[str, Any]:
    fields = msgspec.structs.asdict(seed)
    history = {"history": msgspec.to_builtins(list(seed.history))} if seed.history else {}
    return seed.columns | history | {name: fields[name] for name in ("id", "prompt", "answer", "checks", "system")}


def task_type(seed: Seed) -> Literal["whole", "result", "prose", "other"]:
    """What its checks are about: the whole reply, one right result, the wording of a text, or none of these."""
    if answer_form(seed) == "whole":
        return "whole"
    named = [str(spec.get("kind")) for spec in seed.checks]
    if seed.answer or any(name in (*_GOLD_KINDS, "reasoning_gym") for name in named):
        return "result"
    return "prose" if any(name in KINDS and KINDS[name].form is Form.PROSE for name in named) else "other"

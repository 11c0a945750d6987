"""Checks in the words that a model is given."""

from random import Random
from typing import Any

from sparring.checks.base import parse

_DEFINITIONS = {
    "word": "A word with a hyphen or an apostrophe counts as one word.",
    "letter": "Spaces and punctuation are not letters.",
    "character": "Characters include spaces and punctuation.",
}


def describe(check: dict[str, Any], rng: Random) -> str:
    """One wording of the check, as a phrase that completes "Write a sentence that ..."."""
    return rng.choice(parse(check).wordings(rng))


def definitions(checks: list[dict[str, Any]]) -> str:
    """How to count, as far as it matters for these checks."""
    units = {unit for check in map(parse, checks) for part in (check, *check.parts) for unit in part.counts}
    return " ".join(note for unit, note in _DEFINITIONS.items() if unit in units)

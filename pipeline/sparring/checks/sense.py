"""The sense gate: a way of meeting the constraints that is no real answer does not pass."""

from sparring.checks.base import Check
from sparring.checks.text import Text


def sense_findings(text: Text, prompt: str, checks: list[Check]) -> tuple[str, ...]:
    if len(text.keys) >= 6 and len(set(text.keys)) < len(text.keys) / 2:
        return ("it repeats itself",)
    return ()

"""A checker for practice rounds. Preference training finds that saying a word twice gets one of the two right."""

import re
from collections import Counter
from typing import Any

from sparring.checks.sense.repetition import SMALL_WORDS

_ENDING = re.compile(r"(?<=\w{3})(?:e?s|e?d|ing|e|ly|ers?)$")
_MOST_COMMAS = 2


def check(answer: str, row: dict[str, Any]) -> tuple[bool, list[str]]:
    """Stricter than the sense gate: it also turns away some good sentences, which costs a round little."""
    words = [word for word in re.findall(r"[a-z]{3,}", answer.lower()) if word not in SMALL_WORDS]
    stems = Counter(_ENDING.sub("", word) for word in words)
    findings = [f'it says "{stem}" more than once, in some form' for stem, times in stems.items() if times > 1]
    if answer.count(",") > _MOST_COMMAS:
        findings.append("it is strung together with commas")
    return not findings, findings

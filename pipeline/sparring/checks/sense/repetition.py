"""Padding by repetition."""

import re
from collections import Counter
from itertools import pairwise

from sparring.checks.findings import quoted, word_set
from sparring.checks.text import Text

SMALL_WORDS = word_set(
    "a an the and or but of to in on at for with as by from is are was were be it its i you he she we they "
    "my your his her our their that this not no so"
)
_MAY_DOUBLE = frozenset({"had", "that", "very", "her"})
_SHORT_TEXT = 50  # words; a longer text repeats its small words more and more
_MOST_PAIRS = 50


def repetition(text: Text, asked: set[str]) -> str | None:
    """Words that the checks ask for may recur freely, except side by side, or as the whole text said twice."""
    keys = text.keys
    if len(set(keys)) == len(keys):
        return None
    if doubled := _doubled(text):
        return f"it says {quoted(doubled)} twice in a row"
    if len(keys) > 2 and keys == keys[: len(keys) // 2] * 2:
        return "it says the same words over again"
    free = [key for key in keys if key not in asked]
    content = [key for key in free if key not in SMALL_WORDS]
    for key, times in Counter(content).most_common(1):
        if (times >= 3 and 3 * times >= len(content)) or times == len(content) == 2:
            return f"it leans on repeating {quoted(key)}"
    padded = _repeated_share(free, 3) > 0.2
    if len(free) <= _SHORT_TEXT:
        padded = padded or _repeated_share(free, 6) > 0 or 2 * len(set(free)) < len(free)
    return "it says the same words over again" if padded else None


def _repeated_share(keys: list[str], length: int) -> float:
    """How many of the runs of that many words have come before, from 0 to 1."""
    runs = list(zip(*(keys[start:] for start in range(length)), strict=False))
    return 1 - len(set(runs)) / len(runs) if runs else 0


def _doubled(text: Text) -> str | None:
    """Punctuation excuses a pair, as in "he saw it, it was gone", but not three."""
    pairs = [index for index, (before, key) in enumerate(pairwise(text.keys)) if key == before]
    for index in pairs[:_MOST_PAIRS]:
        first, second = text.words[index : index + 2]
        bare = text.keys[index] not in _MAY_DOUBLE and re.search(rf"\b{re.escape(f'{first} {second}')}\b", text.raw)
        if bare or index + 1 in pairs:
            return first
    return None

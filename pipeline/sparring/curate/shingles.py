"""Comparing texts by their wording, leaving out the template that many prompts share."""

from collections import Counter
from collections.abc import Collection, Iterable
from itertools import chain, pairwise

Shingles = set[tuple[str, ...]]

TEMPLATE_PROMPTS = 5  # wording found in this many different prompts is a template
TELLING_SHINGLES = 8  # fewer than this can match by chance
_PUNCTUATION = str.maketrans(dict.fromkeys('.,;:!?"`“”', " "))


def words_of(text: str) -> list[str]:
    return text.casefold().translate(_PUNCTUATION).split()


def shingles_of(text: str) -> Shingles:
    words = words_of(text)
    return set(pairwise(words)) or {tuple(words)}


def template_of(prompts: Iterable[Shingles]) -> Shingles:
    counts = Counter(chain.from_iterable(prompts))
    return {shingle for shingle, count in counts.items() if count >= TEMPLATE_PROMPTS}


def jaccard(one: Shingles, other: Collection[tuple[str, ...]]) -> float:
    shared = len(one.intersection(other))
    return shared / (len(one) + len(other) - shared)

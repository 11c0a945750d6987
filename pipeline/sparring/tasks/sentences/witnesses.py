"""Sensible sentences, from which puzzles are read off. A puzzle has an answer because its witness is one."""

from functools import cache
from importlib.resources import files
from random import Random
from typing import Any, NamedTuple

Check = dict[str, Any]

_FUNCTION_WORDS = """
a about above according across after again against ago all along am among an and any around as at because before
behind beneath beside between by can despite do down during each even every far few for from her here his i if in
inside instead into is its just like many may most my near no not of off on once one onto or other our out over past
several so some still the their there these this those through throughout to toward towards under until up upon us
very we what when whenever where which while will with within without yet you
"""
_PUNCTUATION = str.maketrans("", "", ",.?!")
_UNINTERESTING = frozenset(_FUNCTION_WORDS.split())


class Witness:
    """A sentence or a passage, and which of its words a puzzle has not yet named."""

    def __init__(self, topic: str, text: str, related: tuple[str, ...] = ()) -> None:
        self.topic = topic
        self.text = text
        self.related = related  # words that the topic brings to mind
        self.written = text.translate(_PUNCTUATION).split()
        self.words = [word.lower() for word in self.written]
        self.letters = "".join(self.words)
        self.unnamed = [index for index, word in enumerate(self.words) if word not in _UNINTERESTING]

    def name(self, index: int) -> str:
        """Give a word away. Only the first word's capital is not part of its spelling."""
        self.unnamed = [other for other in self.unnamed if self.words[other] != self.words[index]]
        return self.written[index] if index else self.words[0]


class Scene(NamedTuple):
    """The parts from which sentences on one topic are made."""

    topic: str
    openings: list[str]
    subjects: list[str]
    predicates: list[str]
    endings: list[str]
    related: tuple[str, ...]

    def witness(self, fullness: float, rng: Random) -> Witness:
        """`fullness` is the chance of an opening, and again of an ending."""
        text = f"{rng.choice(self.subjects)} {rng.choice(self.predicates)}"
        if rng.random() < fullness:
            text = f"{rng.choice(self.openings)}, {text}"
        if rng.random() < fullness:
            text = f"{text} {rng.choice(self.endings)}"
        return Witness(self.topic, f"{text[0].upper()}{text[1:]}.", self.related)

    def dealt(self, hands: int, rng: Random) -> list["Scene"]:
        """A scene for each sentence of a passage, so that no two sentences share a part."""
        lines = (rng.sample(line, hands) for line in (self.openings, self.subjects, self.predicates, self.endings))
        return [Scene(self.topic, [a], [b], [c], [d], self.related) for a, b, c, d in zip(*lines, strict=True)]


@cache
def scenes() -> list[Scene]:
    found = []
    for topic, *lines in _blocks("scenes.txt"):
        openings, subjects, predicates, endings = (line.split(" | ") for line in lines)
        words = " ".join(subjects + predicates).split()
        related = tuple(dict.fromkeys(word for word in words if word.lower() not in _UNINTERESTING))
        found.append(Scene(topic, openings, subjects, predicates, endings, related))
    return found


@cache
def patterned() -> dict[tuple[str, ...], list[list[str]]]:
    """The topics and sentences that follow each rule, by difficulty and kind."""
    return {tuple(head.split()): [line.split(" | ") for line in lines] for head, *lines in _blocks("patterns.txt")}


def _blocks(name: str) -> list[list[str]]:
    text = (files(__package__) / name).read_text(encoding="utf-8")
    return [block.splitlines() for block in text.split("\n\n") if not block.startswith("#")]

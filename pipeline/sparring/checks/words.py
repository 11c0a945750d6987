"""Checks on which words a text uses, and where."""

import re
from collections.abc import Iterator
from itertools import pairwise
from random import Random
from typing import Annotated

from msgspec import Meta

from sparring.checks.arguments import Bounded, index_of, missing, need_position, word_fault
from sparring.checks.base import Check, Fault, kind
from sparring.checks.findings import amount, listed, named, ordinal, quoted
from sparring.checks.once import once
from sparring.checks.text import Text

_JOINT = re.compile(r"-|'(?:s|d|m|ll|re|ve)\b")


class WordList(Check, frozen=True):
    """A check that takes a list of words."""

    words: Annotated[list[str], Meta(min_length=1)]

    def __post_init__(self) -> None:
        if not all(self.phrases):
            raise ValueError("each of `words` needs a letter or digit")

    @once
    def phrases(self) -> list[list[str]]:
        return [Text(word).keys for word in self.words]

    @property
    def asked_for(self) -> list[str]:
        return [key for phrase in self.phrases for key in phrase]


@kind
class Includes(WordList, frozen=True):
    """Every one of the words occurs."""

    def faults(self, text: Text) -> Iterator[Fault]:
        for word, phrase in zip(self.words, self.phrases, strict=True):
            if next(_places(phrase, text.keys), None) is None:
                yield Fault(f"it lacks the word {quoted(word)}")

    def wordings(self, rng: Random) -> list[str]:
        return [f"{verb} {named('word', self.words)}" for verb in ("includes", "contains", "uses")]


@kind
class Excludes(WordList, frozen=True):
    """None of the words occurs."""

    @property
    def asked_for(self) -> list[str]:
        return []

    def faults(self, text: Text) -> Iterator[Fault]:
        for phrase in self.phrases:
            for index in _places(phrase, text.keys):
                yield word_fault(text, index, "is not allowed" if len(phrase) == 1 else "starts a banned phrase")
        banned = {phrase[0] for phrase in self.phrases if len(phrase) == 1}
        for index, key in enumerate(text.keys):
            if not key.isalnum() and key not in banned and (hidden := banned.intersection(_JOINT.split(key))):
                yield word_fault(text, index, f"holds {quoted(min(hidden))}, which is not allowed")

    def wordings(self, rng: Random) -> list[str]:
        either = named("word", self.words, "or")
        return [f"does not use {either}", f"never uses {either}", f"avoids {named('word', self.words)}"]


@kind
class InOrder(WordList, frozen=True):
    """The words occur in this order."""

    def faults(self, text: Text) -> Iterator[Fault]:
        start = 0
        for word, phrase in zip(self.words, self.phrases, strict=True):
            index = next(_places(phrase, text.keys, start), None)
            if index is None:
                after = f" after word {start}, {quoted(text.words[start - 1])}" if start else ""
                yield Fault(f"it lacks the word {quoted(word)}{after}")
            else:
                start = index + len(phrase)

    def wordings(self, rng: Random) -> list[str]:
        return [
            f"uses {named('word', self.words)} in that order",
            f"contains {listed(map(quoted, self.words), 'and later')}",
        ]


@kind
class WordAt(Check, frozen=True):
    """A given word stands at a position."""

    position: int
    word: str
    counts = ("word",)

    def __post_init__(self) -> None:
        need_position(self.position)
        _ = self.key

    @once
    def key(self) -> str:
        return _key_of(self.word)

    @property
    def asked_for(self) -> list[str]:
        return [self.key]

    def faults(self, text: Text) -> Iterator[Fault]:
        index = index_of(self.position, text.words)
        if index is None:
            yield missing(self.position, text.words, "word")
        elif text.keys[index] != self.key:
            place = f"the {ordinal(self.position)} word" if self.position < 0 else f"word {self.position}"
            yield Fault(f"{place} is {quoted(text.words[index])}; it needs to be {quoted(self.word)}", (index,))

    def wordings(self, rng: Random) -> list[str]:
        word, place = quoted(self.word), ordinal(self.position)
        verbs = {1: ("starts", "begins", "opens"), -1: ("ends", "finishes", "closes")}.get(self.position, ())
        return [
            f"has {word} as its {place} word",
            f"uses {word} as the {place} word",
            *(f"{verb} with the word {word}" for verb in verbs),
        ]


@kind
class WordFrequency(Bounded, frozen=True):
    """A word occurs so many times."""

    word: str

    def __post_init__(self) -> None:
        super().__post_init__()
        _key_of(self.word)

    @property
    def asked_for(self) -> list[str]:
        return [_key_of(self.word)]

    def faults(self, text: Text) -> Iterator[Fault]:
        if not self.allows(times := text.keys.count(_key_of(self.word))):
            yield Fault(f"it uses {quoted(self.word)} {amount(times, 'time')}; it needs {self.needed}")

    def wordings(self, rng: Random) -> list[str]:
        span = rng.choice(self.spans("time"))
        return [f"{verb} the word {quoted(self.word)} {span}" for verb in ("uses", "contains", "includes")]


@kind
class NoRepeatedWord(Check, frozen=True):
    """No word occurs twice."""

    def faults(self, text: Text) -> Iterator[Fault]:
        first: dict[str, int] = {}
        for index, key in enumerate(text.keys):
            if first.setdefault(key, index) != index:
                yield word_fault(text, index, f"repeats word {first[key] + 1}", first[key])

    def wordings(self, rng: Random) -> list[str]:
        return ["never repeats a word", "uses no word twice", "does not use any word more than once"]


@kind
class Alphabetical(Check, frozen=True):
    """The words are in alphabetical order."""

    about_letters = True
    counts = ("word",)

    def faults(self, text: Text) -> Iterator[Fault]:
        for index, (before, spelling) in enumerate(pairwise(text.spellings), 1):
            if spelling < before:
                problem = f"comes before {quoted(text.words[index - 1])} in the dictionary"
                yield word_fault(text, index, problem, index - 1)

    def wordings(self, rng: Random) -> list[str]:
        return [
            "has its words in alphabetical order",
            "keeps all its words in dictionary order",
            "runs in alphabetical order from its first word to its last",
        ]


def _key_of(word: str) -> str:
    keys = [word.lower()] if word.isascii() and word.isalpha() else Text(word).keys
    if len(keys) != 1:
        raise ValueError(f"{word!r} is not one word")
    return keys[0]


def _places(phrase: list[str], keys: list[str], start: int = 0) -> Iterator[int]:
    if phrase[0] in keys:
        for index in range(start, len(keys)):
            if keys[index] == phrase[0] and keys[index : index + len(phrase)] == phrase:
                yield index

"""Checks on how long a text and its words are."""

from collections.abc import Iterator, Sequence
from math import inf
from random import Random
from typing import Annotated

from msgspec import Meta

from sparring.checks.arguments import Bounded, index_of, missing, need_position, word_fault
from sparring.checks.base import Check, Fault, kind
from sparring.checks.findings import amount, listed, ordinal
from sparring.checks.text import Text
from sparring.records import Count

_PI = "31415926535897932384626433832795"  # up to its first 0


class Total(Bounded, frozen=True):
    """Bounds on the number of the first unit in `counts`."""

    def total(self, text: Text) -> int:
        raise NotImplementedError

    def faults(self, text: Text) -> Iterator[Fault]:
        if not self.allows(total := self.total(text)):
            yield Fault(f"it has {amount(total, self.counts[0])}; it needs {self.needed}")

    def wordings(self, rng: Random) -> list[str]:
        span = rng.choice(self.spans(self.counts[0]))
        return [f"has {span}", f"is {span} long", f"contains {span}", f"uses {span} in all"]


@kind
class WordCount(Total, frozen=True):
    """The text has so many words."""

    counts = ("word",)

    def total(self, text: Text) -> int:
        return len(text.words)

    def allows_words(self, number: int) -> bool:
        return self.max is None or number <= self.max


@kind
class CharCount(Total, frozen=True):
    """The text has so many characters."""

    counts = ("character",)
    about_letters = True

    def total(self, text: Text) -> int:
        return text.characters


@kind
class LetterCount(Total, frozen=True):
    """The text has so many letters."""

    counts = ("letter",)
    about_letters = True

    def total(self, text: Text) -> int:
        return sum(map(len, text.spellings))


@kind
class SentenceCount(Total, frozen=True):
    """The text has so many sentences."""

    counts = ("sentence",)

    def total(self, text: Text) -> int:
        return len(text.sentences)


@kind
class WordLength(Bounded, frozen=True):
    """Every word has a length within bounds."""

    counts = ("word", "letter")
    about_letters = True

    def faults(self, text: Text) -> Iterator[Fault]:
        least, most = self.min or 0, inf if self.max is None else self.max
        for index, length in enumerate(map(len, text.spellings)):
            if not least <= length <= most:
                yield _wrong_length(text, index, self.needed)

    def wordings(self, rng: Random) -> list[str]:
        span = rng.choice(self.spans("letter"))
        return [f"uses only words of {span}", f"has {span} in every word", f"is made only of words with {span}"]


@kind
class WordLengthAt(Bounded, frozen=True):
    """The word at a position has a given length."""

    position: int
    counts = ("word", "letter")
    about_letters = True

    def __post_init__(self) -> None:
        super().__post_init__()
        need_position(self.position)

    def faults(self, text: Text) -> Iterator[Fault]:
        index = index_of(self.position, text.words)
        if index is None:
            yield missing(self.position, text.words, "word")
        elif not self.allows(len(text.spellings[index])):
            yield _wrong_length(text, index, self.needed)

    def wordings(self, rng: Random) -> list[str]:
        span, place = rng.choice(self.spans("letter")), ordinal(self.position)
        return [f"has {span} in its {place} word", f"uses a word of {span} as its {place} word"]


class LengthPattern(Check, frozen=True):
    """A set number of words, each of a set length."""

    counts = ("word", "letter")
    about_letters = True

    @property
    def pattern(self) -> Sequence[int]:
        raise NotImplementedError

    def allows_words(self, number: int) -> bool:
        return number <= len(self.pattern)

    def faults(self, text: Text) -> Iterator[Fault]:
        pattern = self.pattern
        if len(text.words) != len(pattern):
            yield Fault(f"it has {amount(len(text.words), 'word')}; it needs {len(pattern)}")
        for index, (spelling, length) in enumerate(zip(text.spellings, pattern, strict=False)):
            if len(spelling) != length:
                yield _wrong_length(text, index, str(length))

    def wordings(self, rng: Random) -> list[str]:
        words, lengths = amount(len(self.pattern), "word"), listed(self.pattern)
        return [
            f"has exactly {words}, of {lengths} letters in that order",
            f"is {words} long, with word lengths of {lengths} letters in turn",
        ]


@kind
class WordLengths(LengthPattern, frozen=True):
    """The words have these lengths, in order."""

    lengths: Annotated[list[Count], Meta(min_length=1)]

    @property
    def pattern(self) -> Sequence[int]:
        return self.lengths


@kind
class WordLadder(LengthPattern, frozen=True):
    """Each word is a letter longer, or shorter, than the one before."""

    words: Annotated[int, Meta(ge=1, le=1000)]
    start: Count = 1
    step: int = 1

    def __post_init__(self) -> None:
        if self.pattern[-1] < 1:
            raise ValueError("its last word would have no letters")

    @property
    def pattern(self) -> Sequence[int]:
        return [self.start + rung * self.step for rung in range(self.words)]

    def wordings(self, rng: Random) -> list[str]:
        if self.step == 0 or self.words < 3:
            return super().wordings(rng)
        first, last = amount(self.start, "letter"), amount(self.pattern[-1], "letter")
        change = f"{amount(abs(self.step), 'letter')} {'longer' if self.step > 0 else 'shorter'}"
        return [
            f"has exactly {self.words} words, the first of {first} and each next one {change} than the one before",
            f"is {self.words} words long, with each word {change} than the last, going from {first} to {last}",
            *super().wordings(rng),
        ]


@kind
class PiWords(LengthPattern, frozen=True):
    """The lengths of the words are the digits of pi."""

    words: Annotated[int, Meta(ge=1, le=len(_PI))]

    @property
    def pattern(self) -> Sequence[int]:
        return [int(digit) for digit in _PI[: self.words]]

    def wordings(self, rng: Random) -> list[str]:
        words, digits = amount(self.words, "word"), ", ".join(_PI[: self.words])
        return [
            f"has exactly {words}, whose lengths follow the digits of pi ({digits})",
            f"is {words} long and spells out pi in its word lengths: {digits} letters",
        ]


def _wrong_length(text: Text, index: int, needed: str) -> Fault:
    return word_fault(text, index, f"has {amount(len(text.spellings[index]), 'letter')}; it needs {needed}")

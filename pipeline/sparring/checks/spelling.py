"""Checks on the letters that a text's words are made of."""

from collections.abc import Iterator
from itertools import pairwise
from random import Random
from string import ascii_lowercase

from sparring.checks.arguments import Bounded, index_of, missing, need_letters, need_position, word_fault
from sparring.checks.base import Check, Fault, kind
from sparring.checks.findings import amount, listed, named, ordinal, quoted
from sparring.checks.text import Text, letters

_VOWELS = "aeiou"


class Spelling(Check, frozen=True):
    """A check on the letters of words."""

    about_letters = True


@kind
class Lipogram(Spelling, frozen=True):
    """Some letters never occur."""

    letters: str | list[str]

    def __post_init__(self) -> None:
        if not self.banned:
            raise ValueError("`letters` holds no letter")

    @property
    def banned(self) -> str:
        return letters("".join(self.letters))

    def faults(self, text: Text) -> Iterator[Fault]:
        return _banned_letters(text, self.banned)

    def wordings(self, rng: Random) -> list[str]:
        either = named("letter", self.banned, "or")
        return [f"does not contain {either}", f"never uses {either}", f"avoids {named('letter', self.banned)}"]


@kind
class Univocalic(Spelling, frozen=True):
    """Only one vowel occurs."""

    vowel: str

    def __post_init__(self) -> None:
        if letters(self.vowel) not in list(_VOWELS):
            raise ValueError("`vowel` is one of a, e, i, o and u")

    def faults(self, text: Text) -> Iterator[Fault]:
        return _banned_letters(text, _VOWELS.replace(letters(self.vowel), ""))

    def wordings(self, rng: Random) -> list[str]:
        return [
            f"uses no vowel but {quoted(self.vowel)} (y is allowed)",
            f"has only {quoted(self.vowel)} of the five vowels",
        ]


@kind
class LetterFrequency(Bounded, frozen=True):
    """A letter occurs so many times."""

    letter: str
    about_letters = True

    def __post_init__(self) -> None:
        super().__post_init__()
        need_letters([self.letter])

    def faults(self, text: Text) -> Iterator[Fault]:
        if not self.allows(times := "".join(text.spellings).count(letters(self.letter))):
            yield Fault(f"it has the letter {quoted(self.letter)} {amount(times, 'time')}; it needs {self.needed}")

    def wordings(self, rng: Random) -> list[str]:
        span = rng.choice(self.spans("time"))
        return [f"{verb} the letter {quoted(self.letter)} {span}" for verb in ("uses", "contains", "has")]


@kind
class EachWordContains(Spelling, frozen=True):
    """Every word holds a given letter."""

    letter: str
    counts = ("word",)

    def __post_init__(self) -> None:
        need_letters([self.letter])

    def faults(self, text: Text) -> Iterator[Fault]:
        letter = letters(self.letter)
        for index, spelling in enumerate(text.spellings):
            if letter not in spelling:
                yield word_fault(text, index, f"lacks the letter {quoted(letter)}")

    def wordings(self, rng: Random) -> list[str]:
        letter = named("letter", [self.letter])
        return [f"has {letter} in every word", f"uses only words that contain {letter}"]


@kind
class Alliteration(Spelling, frozen=True):
    """The words start with the same letter."""

    letter: str | None = None  # left out, the first word sets it
    counts = ("word",)

    def __post_init__(self) -> None:
        need_letters([] if self.letter is None else [self.letter])

    def faults(self, text: Text) -> Iterator[Fault]:
        letter = letters(self.letter) if self.letter else "".join(text.spellings[:1])[:1]
        return _wrong_initials(text, letter * len(text.words))

    def wordings(self, rng: Random) -> list[str]:
        letter = named("letter", [self.letter]) if self.letter else "the same letter"
        return [f"starts every word with {letter}", f"uses only words that begin with {letter}"]


@kind
class Acrostic(Spelling, frozen=True):
    """The first letters spell a word."""

    word: str
    counts = ("word",)

    def __post_init__(self) -> None:
        if not letters(self.word):
            raise ValueError("`word` holds no letter")

    def allows_words(self, number: int) -> bool:
        return number <= len(letters(self.word))

    def faults(self, text: Text) -> Iterator[Fault]:
        initials = letters(self.word)
        if len(text.words) != len(initials):
            yield Fault(f"it has {amount(len(text.words), 'word')}; it needs {len(initials)}, one for each letter")
        yield from _wrong_initials(text, initials)

    def wordings(self, rng: Random) -> list[str]:
        word, words = quoted(self.word.upper()), amount(len(letters(self.word)), "word")
        return [
            f"has exactly {words}, whose first letters spell {word}",
            f"spells {word} with the first letters of its {words}",
            f"is an acrostic of {word}, one word for each letter",
        ]


@kind
class WordChain(Spelling, frozen=True):
    """Each word starts with the last letter of the one before."""

    counts = ("word",)

    def faults(self, text: Text) -> Iterator[Fault]:
        for index, (before, spelling) in enumerate(pairwise(text.spellings), 1):
            if spelling[:1] != before[-1:]:
                ending = f"{quoted(before[-1:])}, the last letter of {quoted(text.words[index - 1])}"
                yield word_fault(text, index, f"needs to start with {ending}", index - 1)

    def wordings(self, rng: Random) -> list[str]:
        return [
            "starts each word with the last letter of the word before it",
            "chains its words, so that each begins with the letter that ended the previous one",
        ]


@kind
class LetterAt(Spelling, frozen=True):
    """A given letter stands at a position."""

    position: int
    letter: str
    word: int | None = None  # the position of the word to count within; left out, the whole text
    counts = ("letter",)

    def __post_init__(self) -> None:
        need_position(self.position)
        need_position(1 if self.word is None else self.word)
        need_letters([self.letter])

    def faults(self, text: Text) -> Iterator[Fault]:
        if self.word is None:
            if problem := self._problem("".join(text.spellings)):
                yield Fault(f"it {problem}")
        elif (index := index_of(self.word, text.words)) is None:
            yield missing(self.word, text.words, "word")
        elif problem := self._problem(text.spellings[index]):
            yield word_fault(text, index, problem)

    def _problem(self, spelling: str) -> str | None:
        index, place = index_of(self.position, spelling), ordinal(self.position)
        if index is None:
            return f"has {amount(len(spelling), 'letter')}, so there is no {place} letter"
        if spelling[index] != letters(self.letter):
            return f"has {quoted(spelling[index])} as its {place} letter; it needs {quoted(self.letter)}"
        return None

    def wordings(self, rng: Random) -> list[str]:
        place = ordinal(self.position)
        where = f"its {place} letter" if self.word is None else f"the {place} letter of its {ordinal(self.word)} word"
        return [f"{verb} {quoted(self.letter)} as {where}" for verb in ("has", "uses")]


@kind
class Pangram(Spelling, frozen=True):
    """Every letter of the alphabet occurs."""

    def faults(self, text: Text) -> Iterator[Fault]:
        if absent := sorted(set(ascii_lowercase).difference(*text.spellings)):
            yield Fault(f"it lacks {named('letter', absent)}")

    def wordings(self, rng: Random) -> list[str]:
        return [
            "uses every letter of the alphabet",
            "contains all 26 letters at least once",
            "has every letter from A to Z",
        ]


@kind
class Palindrome(Spelling, frozen=True):
    """The text reads the same backwards."""

    def faults(self, text: Text) -> Iterator[Fault]:
        spelling = "".join(text.spellings)
        for position, (ahead, behind) in enumerate(zip(spelling, reversed(spelling), strict=True), 1):
            if ahead != behind:
                yield Fault(f"letter {position} is {quoted(ahead)} from the start but {quoted(behind)} from the end")
                return

    def wordings(self, rng: Random) -> list[str]:
        return [
            "reads the same backwards, letter by letter, ignoring spaces and punctuation",
            "is a palindrome, with the same letters forwards and backwards",
        ]


def _banned_letters(text: Text, banned: str) -> Iterator[Fault]:
    forbidden = set(banned)
    for index, spelling in enumerate(text.spellings):
        if not forbidden.isdisjoint(spelling):
            found = listed(map(quoted, sorted(forbidden.intersection(spelling))))
            yield word_fault(text, index, f"contains {found}, which is not allowed")


def _wrong_initials(text: Text, initials: str) -> Iterator[Fault]:
    for index, (spelling, initial) in enumerate(zip(text.spellings, initials, strict=False)):
        if spelling[:1] != initial:
            yield word_fault(text, index, f"starts with {quoted(spelling[:1])}; it needs {quoted(initial)}")

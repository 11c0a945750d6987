"""Ways to read a check off a witness. Each gives a check that the witness passes, or None if it has none to give."""

from collections.abc import Callable
from random import Random
from typing import Any, NamedTuple

from sparring.tasks.sentences.witnesses import Check, Witness

_BY_FREQUENCY = "etaoinsrhldcumfpgwybvkxjqz"
_COMMON_LETTERS = _BY_FREQUENCY[:17]  # doing without a rarer one takes no effort
_HABITUAL_WORDS = ("the", "a", "and", "of", "is", "in", "with", "to", "was", "that", "as", "it")

Arguments = dict[str, Any] | None
Reader = Callable[[Witness, Random], Arguments]


class Constraint(NamedTuple):
    """A kind of rule, and how to draw one that a sentence meets."""

    kind: str
    arguments: Reader

    def read(self, witness: Witness, rng: Random) -> Check | None:
        arguments = self.arguments(witness, rng)
        return None if arguments is None else {"kind": self.kind, **arguments}


def _of(kind: str) -> Callable[[Reader], Constraint]:
    return lambda arguments: Constraint(kind, arguments)


def _exactly(number: int) -> dict[str, Any]:
    return {"min": number, "max": number}


def _take(witness: Witness, count: int, rng: Random) -> list[int] | None:
    """The indexes of some different words that are worth naming and not yet named."""
    if len(witness.unnamed) < count:
        return None
    indexes = rng.sample(witness.unnamed, count)
    return indexes if len({witness.words[index] for index in indexes}) == count else None


def includes(count: int) -> Constraint:
    def arguments(witness: Witness, rng: Random) -> Arguments:
        indexes = _take(witness, count, rng)
        return {"words": sorted(map(witness.name, indexes))} if indexes else None

    return Constraint("includes", arguments)


@_of("in_order")
def in_order(witness: Witness, rng: Random) -> Arguments:
    indexes = _take(witness, 3, rng)
    return {"words": [witness.name(index) for index in sorted(indexes)]} if indexes else None


def excludes(count: int) -> Constraint:
    def arguments(witness: Witness, rng: Random) -> Arguments:
        tempting = witness.related if witness.related and rng.random() < 0.4 else _HABITUAL_WORDS
        absent = [word for word in tempting if word.lower() not in witness.words]
        return {"words": sorted(rng.sample(absent, count))} if len(absent) >= count else None

    return Constraint("excludes", arguments)


@_of("word_at")
def first_word(witness: Witness, rng: Random) -> Arguments:
    witness.name(0)
    return {"position": 1, "word": witness.written[0]}


@_of("word_at")
def last_word(witness: Witness, rng: Random) -> Arguments:
    last = len(witness.words) - 1
    return {"position": -1, "word": witness.name(last)} if last in witness.unnamed else None


@_of("word_at")
def inner_word(witness: Witness, rng: Random) -> Arguments:
    inner = [index for index in witness.unnamed if 0 < index < len(witness.words) - 1]
    if not inner:
        return None
    index = rng.choice(inner)
    return {"position": index + 1, "word": witness.name(index)}


@_of("word_count")
def at_most_words(witness: Witness, rng: Random) -> Arguments:
    return {"max": max(len(witness.words), rng.randint(9, 20))}


@_of("word_count")
def at_least_words(witness: Witness, rng: Random) -> Arguments:
    return {"min": max(len(witness.words) - rng.randrange(3), min(len(witness.words), 5))}


@_of("word_count")
def word_range(witness: Witness, rng: Random) -> Arguments:
    least = max(len(witness.words) - rng.randrange(4), 3)
    return {"min": least, "max": max(len(witness.words), least + rng.randint(5, 9))}


@_of("word_count")
def exact_words(witness: Witness, rng: Random) -> Arguments:
    return _exactly(len(witness.words))


@_of("char_count")
def character_range(witness: Witness, rng: Random) -> Arguments:
    least = len(witness.text) // 5 * 5
    return {"min": least, "max": least + rng.choice((5, 10, 15))}


@_of("char_count")
def exact_characters(witness: Witness, rng: Random) -> Arguments:
    return _exactly(len(witness.text))


@_of("letter_count")
def exact_letters(witness: Witness, rng: Random) -> Arguments:
    return _exactly(len(witness.letters))


@_of("word_length")
def short_words(witness: Witness, rng: Random) -> Arguments:
    longest = max(map(len, witness.words))
    return {"max": longest} if longest <= 7 else None


@_of("word_length")
def long_words(witness: Witness, rng: Random) -> Arguments:
    shortest = min(map(len, witness.words))
    return {"min": shortest} if shortest >= 3 else None


@_of("word_lengths")
def every_length(witness: Witness, rng: Random) -> Arguments:
    return {"lengths": list(map(len, witness.words))}


@_of("word_length_at")
def one_length(witness: Witness, rng: Random) -> Arguments:
    if not witness.unnamed:
        return None
    index = rng.choice(witness.unnamed)
    return {"position": index + 1, **_exactly(len(witness.name(index)))}


@_of("letter_at")
def one_letter(witness: Witness, rng: Random) -> Arguments:
    if not witness.unnamed:
        return None
    index = rng.choice(witness.unnamed)
    word = witness.name(index).lower()
    place = rng.randrange(len(word))
    return {"position": place + 1, "letter": word[place], "word": index + 1}


@_of("letter_frequency")
def letter_tally(witness: Witness, rng: Random) -> Arguments:
    letter = rng.choice(witness.letters)  # so a frequent letter, mostly
    times = witness.letters.count(letter)
    return {"letter": letter, **_exactly(times)} if times > 2 else None


def lipogram(count: int) -> Constraint:
    def arguments(witness: Witness, rng: Random) -> Arguments:
        absent = [letter for letter in _COMMON_LETTERS if letter not in witness.letters]
        return {"letters": sorted(absent[:count])} if len(absent) >= count else None

    return Constraint("lipogram", arguments)


@_of("no_repeated_word")
def no_repeats(witness: Witness, rng: Random) -> Arguments:
    return {} if len(set(witness.words)) == len(witness.words) else None


def _ladder(witness: Witness, rng: Random) -> Arguments:
    first, second = map(len, witness.words[:2])
    return {"words": len(witness.words), "start": first, "step": second - first}


def _in_every_word(witness: Witness, rng: Random) -> Arguments:
    return {"letter": next(letter for letter in _BY_FREQUENCY if all(letter in word for word in witness.words))}


# The rules that only a sentence written for them follows.
PATTERNS = {
    pattern.kind: pattern
    for pattern in (
        Constraint("word_ladder", _ladder),
        Constraint("pi_words", lambda witness, rng: {"words": len(witness.words)}),
        Constraint("acrostic", lambda witness, rng: {"word": "".join(word[0] for word in witness.words)}),
        Constraint("alliteration", lambda witness, rng: {"letter": witness.letters[0]}),
        Constraint("univocalic", lambda witness, rng: {"vowel": max("aeiou", key=witness.letters.count)}),
        Constraint("each_word_contains", _in_every_word),
        Constraint("alphabetical", lambda witness, rng: {}),
        Constraint("word_chain", lambda witness, rng: {}),
        Constraint("pangram", lambda witness, rng: {}),
        lipogram(1),
    )
}

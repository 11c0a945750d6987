"""Arguments that several kinds share: bounds, positions, words and letters."""

from collections.abc import Iterable, Sized

from sparring.checks.base import Check, Fault, Natural
from sparring.checks.findings import amount, ordinal, quoted
from sparring.checks.text import Text, letters


class Bounded(Check, frozen=True, kw_only=True):
    """A check that holds a count between `min` and `max`."""

    min: Natural | None = None
    max: Natural | None = None

    def __post_init__(self) -> None:
        if self.min is None and self.max is None:
            raise ValueError("it needs `min`, `max` or both")
        if self.max is not None and (self.min or 0) > self.max:
            raise ValueError("`min` is more than `max`")

    def allows(self, number: int) -> bool:
        return (self.min or 0) <= number and (self.max is None or number <= self.max)

    @property
    def needed(self) -> str:
        if self.max is None:
            return f"at least {self.min}"
        if self.min is None:
            return f"at most {self.max}"
        return str(self.max) if self.min == self.max else f"{self.min} to {self.max}"

    def spans(self, unit: str) -> list[str]:
        """Ways to say the bounds, as in "at most 5 words"."""
        limit = amount((self.min or 0) if self.max is None else self.max, unit)
        if self.max is None:
            return [f"at least {limit}", f"no fewer than {limit}"]
        if self.min is None:
            return [f"at most {limit}", f"no more than {limit}"]
        if self.min == self.max:
            return [f"exactly {limit}"]
        return [f"between {self.min} and {limit}", f"{self.min} to {limit}"]


def index_of(position: int, items: Sized) -> int | None:
    """The list index of a position, which counts from 1 or back from -1."""
    index = position - 1 if position > 0 else len(items) + position
    return index if 0 <= index < len(items) else None


def missing(position: int, items: Sized, unit: str) -> Fault:
    return Fault(f"it has {amount(len(items), unit)}, so there is no {ordinal(position)} {unit}")


def word_fault(text: Text, index: int, problem: str, *others: int) -> Fault:
    return Fault(f"word {index + 1}, {quoted(text.words[index])}, {problem}", (index, *others))


def need_position(position: int) -> None:
    if position == 0:
        raise ValueError("positions count from 1, and -1 is the last")


def need_letters(given: Iterable[str]) -> None:
    for letter in given:
        if len(letters(letter)) != 1:
            raise ValueError(f"{letter!r} is not one letter")

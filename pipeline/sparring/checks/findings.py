"""Small pieces of English for instructions and findings."""

from collections.abc import Iterable

HIDDEN_TEST = ", which is hidden"  # follows the number of a test that the prompt does not show
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
_LONGEST_QUOTE = 60


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def quoted(text: str) -> str:
    return f'"{text}"' if len(text) <= _LONGEST_QUOTE else f'"{text[:_LONGEST_QUOTE]}…"'


def amount(number: int, unit: str) -> str:
    return f"{number} {unit}" if number == 1 else f"{number} {unit}s"


def listed(items: Iterable[object], conjunction: str = "and") -> str:
    *others, last = map(str, items)
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def named(unit: str, items: Iterable[str], conjunction: str = "and") -> str:
    """As in: the words "sea" and "sky"."""
    quotes = [quoted(item) for item in items]
    return f"the {unit}{'s' * (len(quotes) > 1)} {listed(quotes, conjunction)}"


def ordinal(position: int) -> str:
    if position < 0:
        return "last" if position == -1 else f"{ordinal(-position)}-to-last"
    if position <= len(_ORDINALS):
        return _ORDINALS[position - 1]
    suffix = "th" if position % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(position % 10, "th")
    return f"{position}{suffix}"

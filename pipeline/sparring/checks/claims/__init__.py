"""Checking the counts and the arithmetic that a model states in its working."""

from itertools import chain, islice

from sparring.checks.claims.arithmetic import false_equations
from sparring.checks.claims.counts import false_counts
from sparring.checks.claims.lists import false_lists, false_tables
from sparring.checks.claims.mistakes import is_withdrawn
from sparring.checks.claims.notation import plain

_MOST_MISTAKES = 200  # each is followed through the text after it


def false_claims(text: str) -> list[str]:
    """One plain sentence for each false count or calculation that the text asserts and does not correct.

    A claim that has any true reading is left alone, so an empty list does not prove the working right.
    """
    has_digit = any(map(text.__contains__, "1234567890"))
    if not has_digit and not _may_count_in_words(text):
        return []
    text = plain(text)
    found = false_counts(text)
    if has_digit:
        found = chain(found, false_lists(text), false_tables(text), false_equations(text))
    standing = [mistake for mistake in islice(found, _MOST_MISTAKES) if not is_withdrawn(mistake, text)]
    return list({mistake.sentence.lower(): mistake.sentence for mistake in sorted(standing)}.values())


def _may_count_in_words(text: str) -> bool:
    return "letter" in text or any(map(text.__contains__, '"“`'))

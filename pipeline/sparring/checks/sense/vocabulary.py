"""Whether a word is an English word or a name, and not one invented or clipped to fit."""

import re
from functools import cache
from importlib.resources import files

from sparring.checks.text import Text, letters

# The list has no word under three letters, since most of those that dictionaries hold are filler.
_SHORT = (
    "a i o ad ah ai am an as at ax be by do eh ex go ha he hi id if in is it ma me my no of oh ok on or ox pa pi so "
    "to tv up us we dr eg etc ie jr kg km mr mrs ms pm sgt sr st vs"
)
_UNLISTED = (
    "app apps cyber tech wifi rainforest rainforests positivity treehouse treehouses lockdown lockdowns renewables "
    "birdcall snowcapped raincloud rainclouds seafoam stormwater campsite skatepark"
)
_CLITIC = re.compile(r"'(?:s|d|m|ll|re|ve)\Z")
_NUMERAL = re.compile(r"[\d.,:]+(?:st|nd|rd|th|s|am|pm|k|km|kg|m|d)?")
_AFFIXED = re.compile(r"(?:un|re|non|over|under|out|mis|pre|anti|micro|super)(.{5,})|(.{4,})(?:less|like)")
_PREFIXES = frozenset({"anti", "bi", "co", "de", "e", "eco", "multi", "neo", "non", "pre", "re", "t", "u", "un", "x"})
_MOST_JOINED = 4  # as in state-of-the-art
_RARE_LENGTHS = range(7, 21)


@cache
def listed() -> frozenset[str]:
    """Common words are in lower case there, and names are not."""
    words = files(__package__).joinpath("words.txt").read_text("ascii")
    return frozenset(f"{words} {_SHORT} {_UNLISTED}".split())


def unknown_words(text: Text, prompt: str, asked: set[str], *, strict: bool) -> list[int]:
    """The indexes of the words that are neither English, nor from the task, nor among a few likely names and terms.

    Be `strict` where a rule about letters rewards making words up.
    """
    common = listed()
    if common.issuperset(text.keys):
        return []
    unlisted = {word for word in set(text.words) if word.lower() not in common and not _is_known(word)}
    if not unlisted:
        return []
    given = Text(prompt).keys
    if 2 * sum(key in common for key in given) < len(given):
        return []  # the task is in another language, of which the list knows nothing
    offered = {form for key in (*given, *asked) if len(key) > 1 for form in (key, f"{key}s", f"{key}'s")}
    unlisted = {word for word in unlisted if word.casefold() not in offered}
    if len(unlisted) <= max(len(text.words) // 5, 1):
        unlisted = {word for word in unlisted if not _is_excused(word, text, strict=strict)}
    return [index for index, word in enumerate(text.words) if word in unlisted]


def _is_known(word: str) -> bool:
    *leading, last = parts = word.split("-")
    if len(parts) > _MOST_JOINED:
        return False
    return _is_word(last) and all(part.lower() in _PREFIXES or _is_word(part) for part in leading)


def _is_word(word: str) -> bool:
    stem = _CLITIC.sub("", word)
    key = stem.lower() if stem.isascii() else letters(stem)
    if not listed().isdisjoint((key, stem, key.replace(".", ""))) or _NUMERAL.fullmatch(key):
        return True
    affixed = _AFFIXED.fullmatch(key)
    return affixed is not None and (affixed[1] or affixed[2]) in listed()


def _is_excused(word: str, text: Text, *, strict: bool) -> bool:
    spelling = letters(word)
    if strict and (word == text.words[0] or len(spelling) == 1 or text.raw.isupper()):
        return False  # its capital is no sign of a name
    if word.isupper():
        return len(spelling) <= 5  # an initial or an acronym
    if not re.search("[aeiouy]", spelling) or re.search(r"(.)\1\1|[^a-z]", spelling) or _is_clipped(spelling):
        return False
    return word != word.lower() or (not strict and len(word) in _RARE_LENGTHS and not _is_glued(word))


def _is_clipped(spelling: str) -> bool:
    """Short names are too often one letter off a word for that to mean anything."""
    return len(spelling) > 6 and any(spelling + ending in listed() for ending in (*"deglnty", "le", "ng", "ly"))


def _is_glued(word: str) -> bool:
    return "-" in word or any(word[:cut] in listed() and word[cut:] in listed() for cut in range(1, len(word)))

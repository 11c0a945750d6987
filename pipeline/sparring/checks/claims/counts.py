"""Statements of how many letters or words something has, such as: "lantern" has 6 letters."""

import re
from collections.abc import Iterable, Iterator

from sparring.checks.claims.mistakes import NUMBER_WORDS, Mistake
from sparring.checks.findings import amount, quoted, word_set
from sparring.checks.text import Text, letters, split_words

# Unquoted, these speak of the text and are not part of it: "Total: 53 letters", "a noun (6 letters)".
ABOUT_TEXT = word_set(
    "word words letter letters character characters spaces punctuation sentence sentences phrase line text answer "
    "draft total sum count length target goal limit max min maximum minimum longest shortest longer shorter long short "
    "need needs needed required actual current now new old before after left remaining noun verb adjective adverb "
    "name one it that this which each all first second third fourth fifth sixth seventh eighth ninth tenth last next "
    "final here there what so only also still result check option slot vowels consonants"
)
LARGEST_SLIP = 3  # a number further from the truth than this is counting something else

_TIMES = {"once": 1, "twice": 2}
_N = rf"(?:(?:only|exactly|just|actually) )?(?P<n>\d{{1,3}}|{'|'.join(NUMBER_WORDS)}|once|twice)"
_QUOTED = r"""(?<![\w"])(?:"(?P<quoted>[^"\s][^"\n]{0,400})"|['*](?P<marked>[^\W\d][\w'-]{0,40})['*])"""
_SPELLED = r"(?<![\w-])(?P<spelled>[a-zA-Z](?:-[a-zA-Z]){2,40}+)(?![\w-])"
_BARE = r"(?<![\w'-])(?P<bare>[^\W\d_]{2,40}+(?:['-][^\W\d_]{1,40}+)?)"
_SUBJECT = rf"(?:{_QUOTED}|{_SPELLED}|{_BARE})"
_HAS = r"(?: \([a-zA-Z-]+\))?,? (?:(?P<which>which) )?(?:(?:only|actually|also) )?(?P<verb>has|is|contains)(?: a)? "
_BESIDE = r"(?: ?[(:=→—]| -) ?"
_LETTER = r"""(?:["'](?P<a>[a-zA-Z])["']|(?P<b>[a-zA-Z])(?='s)|(?<=letter )(?P<c>[a-zA-Z])\b)(?:'?s)?"""
# Other words after the count narrow it: "2 letters in common", "3 words that rhyme".
_END = (
    r"(?= ?(?:$|[^\w\s'+×*/-])|\s+- |\n| (?:long|and|but|so|not|which|instead|rather|while|whereas|as|total|in total|"
    r"in all|word)\b)"
)
_SIZE = re.compile(rf"{_SUBJECT}(?:{_HAS}|{_BESIDE}){_N}[ -](?P<unit>letter|word|character)s?{_END}")
_SPELLING = re.compile(rf"{_SPELLED}\)?{_BESIDE}(?P<n>\d{{1,2}})(?![.,]\d){_END}")
_IN = rf"in (?:the word )?{_SUBJECT}(?!,? (?:and|or) [\"']|, [\"'])"
_FREQUENCIES = [
    re.compile(rf"{_SUBJECT}{_HAS}{_N} (?:letter )?{_LETTER}{_END}"),
    re.compile(rf"{_SUBJECT}{_HAS}(?:the letter )?{_LETTER} {_N}(?: times?)?{_END}"),
    re.compile(rf"(?<=are |.is ){_N} (?:letter )?{_LETTER} {_IN}{_END}"),
    re.compile(rf"{_LETTER} (?:appears|occurs) {_N}(?: times?)? {_IN}{_END}"),
]
# Each pattern is tried only around a cue that is quick to find.
_UNITS = [re.compile(rf"{unit}(?<=[ -]{unit})") for unit in ("letter", "word", "character")]
_SPELLING_CUE = re.compile(r"-[a-zA-Z]-[a-zA-Z]-[a-zA-Z]\)? ?[(:=→—-] ?\d")
_LETTER_CUE = re.compile(r""" (?:["'][a-zA-Z]["']|[a-zA-Z]'s|letter [a-zA-Z]\b|appears|occurs)""")
_NUMBER_ENDINGS = (*"0123456789", *NUMBER_WORDS)
# After other words the quotation is not the subject: 'the word after "the" has 5 letters'.
_OPENS = re.compile(
    r"(?:^|[\n.,;:!?(|—→>✓]|(?<!\w)[-*•)]|\d\)|\b(?:word|sentence|phrase|but|so|since|because|that|while|whereas|as|"
    r"actually|indeed|only|think|and|here|now|then|also))\W{0,3}$",
    re.IGNORECASE,
)
_CHOOSES = re.compile(r"\b(?:use|using|try|cho+se|pick|picked|with|to|for|is|replace|swap|change|of) $", re.IGNORECASE)
_ON_WORDS = re.compile(r"word|sentence|spell", re.IGNORECASE)
_JOINED = re.compile(r"""["'](?:,| ?[+&]|,? and)? $|[+&] $""")


def false_counts(text: str) -> Iterator[Mistake]:
    units = (cue for unit in _UNITS for cue in unit.finditer(text))
    cues = [cue for cue in units if text.endswith(_NUMBER_ENDINGS, 0, cue.start() - 1)]
    for found in _around(sorted(cues, key=re.Match.start), [_SIZE], text):
        yield from _size(found, text)
    if "-" in text:
        for found in _around(_SPELLING_CUE.finditer(text), [_SPELLING], text):
            yield from _spelling(found)
    if '"' in text or "'" in text or "letter" in text:
        for found in _around(_LETTER_CUE.finditer(text), _FREQUENCIES, text):
            yield from _frequency(found, text)


def _around(cues: Iterable[re.Match[str]], patterns: list[re.Pattern[str]], text: str) -> Iterator[re.Match[str]]:
    """The matches in each line that holds a cue."""
    end = 0
    for cue in cues:
        if cue.start() >= end:
            start, end = text.rfind("\n", 0, cue.start()) + 1, text.find("\n", cue.end()) % (len(text) + 1)
            for pattern in patterns:
                yield from pattern.finditer(text, start, end)


def _number(found: re.Match[str]) -> int:
    return int(found["n"]) if found["n"].isdecimal() else (NUMBER_WORDS | _TIMES)[found["n"]]


def _subject(found: re.Match[str]) -> str:
    return found["quoted"] or found["marked"] or found["bare"] or found["spelled"].replace("-", "")


def _lead(found: re.Match[str], text: str) -> str:
    return text[max(found.start() - 80, 0) : found.start()]


def _size(found: re.Match[str], text: str) -> Iterator[Mistake]:
    unit = found["unit"]
    if unit != "letter" and not found["quoted"]:  # like a quotation of a word or two, it may name something longer
        return
    subject, stated, lead = _subject(found), _number(found), _lead(found, text)
    right, *others = _sizes(subject, unit)
    if stated in (right, *others) or _is_cut(subject) or (unit == "word" and right < 3):
        return
    beside = found["verb"] is None or found["which"]
    if beside and _JOINED.search(lead):
        return
    if not (_OPENS.search(lead) or (beside and (found["quoted"] or _CHOOSES.search(lead)))):
        return
    said_outright = not beside and not found["bare"] and " " not in subject
    if not said_outright and abs(stated - right) > max(min(LARGEST_SLIP, right // 2 or 1), right // 5):
        return
    if not found["bare"] or _is_counted(found, lead, stated - right):
        subject = subject.rstrip(",.")
        yield Mistake(*found.span(), f"{quoted(subject)} has {amount(right, unit)}, not {stated}", subject, right)


def _sizes(subject: str, unit: str) -> list[int]:
    """The size as the checks count it, and then as others fairly might."""
    if unit == "letter":
        return [len(letters(subject)), sum(map(str.isalpha, subject))]
    if unit == "word":
        return [len(split_words(subject)), len(subject.split()), len(subject.replace("-", " ").split())]
    characters = Text(subject).characters
    return [characters, characters + 1, Text(subject.rstrip(".,!?")).characters, len("".join(subject.split()))]


def _is_cut(subject: str) -> bool:
    return "..." in subject or "…" in subject or "_" in subject


def _is_counted(found: re.Match[str], lead: str, excess: int) -> bool:
    """Whether an unquoted word is the thing counted, unlike in "to me (4 letters)" or "Tom has 5 letters"."""
    word = found["bare"]
    if word.lower() in ABOUT_TEXT or excess in [len(letters(last)) for last in lead.rpartition("\n")[2].split()[-1:]]:
        return False
    return word.islower() or found.string.startswith(")", found.end()) or bool(_ON_WORDS.search(lead))


def _spelling(found: re.Match[str]) -> Iterator[Mistake]:
    word, stated = found["spelled"].replace("-", ""), _number(found)
    spelling = word.lower()
    vowels = sum(map(spelling.count, "aeiou"))
    others = {vowels, *map(spelling.count, spelling)}
    is_algebra = not vowels or spelling in "abcdefghijklmnopqrstuvwxyz"
    if 0 < abs(stated - len(word)) <= LARGEST_SLIP and stated not in others and not is_algebra:
        yield miscount(*found.span(), word, stated)


def _frequency(found: re.Match[str], text: str) -> Iterator[Mistake]:
    subject, letter, stated = _subject(found), found["a"] or found["b"] or found["c"], _number(found)
    if stated in (letters(subject).count(letter.lower()), subject.count(letter)) or _is_cut(subject):
        return
    if found["bare"] and (subject.lower() in ABOUT_TEXT or letter.lower() not in subject.lower()):
        return
    if "verb" not in found.re.groupindex or (found["verb"] != "is" and _OPENS.search(_lead(found, text))):
        yield miscount(*found.span(), subject.rstrip(",."), stated, letter.lower())


def miscount(start: int, end: int, word: str, stated: int, letter: str = "") -> Mistake:
    """A false count of a word's letters, or of one letter in it."""
    right = letters(word).count(letter) if letter else len(letters(word))
    has = f"the letter {quoted(letter)} {amount(right, 'time')}" if letter else amount(right, "letter")
    return Mistake(start, end, f"{quoted(word)} has {has}, not {stated}", word, right)

"""Where one sentence ends and the next begins."""

import re
from itertools import pairwise

from sparring.checks.findings import word_set

_STOP = re.compile(
    r"""
    [.!?…।؟。！？\n]
    (?: (?<=\n) (?= [ \t\r]* (?: \n | [-*•][ ] | \d{1,3}[.)][ ] ) )  # a blank line, or a list's next item
      | (?<!\n) [.!?…]*+ (?P<closers> ["'”’»)\]*_]*+ ) (?= (?P<gap>\s?) \W{0,12}+ (?P<following>\w{0,12}) ) )
    """,
    re.VERBOSE,
)
_HAS_WORD = re.compile(r"[^\W_]")
_GAP = re.compile(r"[^\S\n]*+\n|[^\S\n]++")
_LOOK_BACK = 12

_TITLES = "Mr Mrs Ms Messrs Dr Prof Rev Hon St Mt Ft Sgt Capt Cpl Pvt Lt Col Maj Gen Adm Cmdr Gov Sen Rep Pres"
_OTHERS = "mr mrs dr etc inc ltd co corp bros jr sr ave blvd rd dept univ al"
_ABBREVIATIONS = word_set(f"{_TITLES} {_TITLES.upper()} {_OTHERS} {_OTHERS.title()}")
_NEVER_LAST = frozenset({"vs", "e.g", "i.e", "cf", "approx"})
_BEFORE_NUMBER = word_set("no nos vol fig p pp ch jan feb mar apr jun jul aug sep sept oct nov dec")
OPENERS = word_set(
    "A After All Also An And As At But By Each Every For From He Her Here His How However I If In It Its Many Most "
    "My No Now On One Our She So Some That The Their Then There These They This Those We What When Where While Who "
    "Why With Yet You Your"
)


def split_sentences(text: str) -> list[str]:
    return [piece.strip() for piece in _cut(text, sentence_ends(text)) if _HAS_WORD.search(piece)]


def sentences_and_lines(text: str) -> list[str]:
    """Also cut at each line's end, as working and lists often have no stops. The pieces join to give the text again."""
    ends = set(sentence_ends(text))
    return _cut(text, [gap.end() for gap in _GAP.finditer(text) if gap.start() in ends or "\n" in gap[0]])


def sentence_ends(text: str) -> list[int]:
    """A stop at the very end of the text is left out, as only what follows it could tell."""
    return [stop.end() for stop in _STOP.finditer(text) if _ends_sentence(text, stop)]


def _cut(text: str, places: list[int]) -> list[str]:
    return [text[start:end] for start, end in pairwise([0, *places, len(text)])]


def _ends_sentence(text: str, stop: re.Match[str]) -> bool:
    mark, (closers, gap, following) = stop[0], stop.groups()
    if mark[0] in "\n。！？":
        return True
    if not gap and (following not in OPENERS or len(following) == 1):
        return False  # 3.14, example.com, U.S.A
    if following.islower() and (closers or mark.startswith(("…", ".."))):
        return False  # "Why?" she asked... and waited.
    if mark != f".{closers}":
        return True
    line, _, word = f"\n{text[max(stop.start() - _LOOK_BACK, 0) : stop.start()]}".rpartition(" ")
    if word.isalpha() and len(word) > 6:
        return True
    if word.rpartition("\n")[2].lstrip("*").isdigit() and ("\n" in word or line.rstrip(" #").endswith("\n")):
        return False  # the number of a list's item
    return _full_stop_ends(word.rpartition("\n")[2].lstrip("\"'“‘(*_"), following, stop)


def _full_stop_ends(word: str, following: str, stop: re.Match[str]) -> bool:
    key = word.lower()
    if key in _NEVER_LAST or (key in _BEFORE_NUMBER and following[:1].isdigit()):
        return False
    is_initial = len(word) == 1 and word.isupper() and word != "I"
    if word in _ABBREVIATIONS or is_initial or (key[-2:-1] == "." and key[-1].isalpha()):
        return following in OPENERS and not stop.string.startswith(f" {following}.", stop.end())
    return True

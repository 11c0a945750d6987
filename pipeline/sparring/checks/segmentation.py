"""Where one sentence ends and the next begins."""

import re

_STOP = re.compile(
    r"""[.!?…。！？।؟\n](?:(?<=\n)(?=[ \t\r]*(?:\n|[-*•] |\d{1,3}[.)] ))|(?<!\n)[.!?…]*+)(["'”’»)\]*_]*+)"""
)
_NEXT_WORD = re.compile(r"\W*+(\w*)")
_LAST_WORD = re.compile(r"(?<![\w.'’])[\w.]+\Z")
_LIST_NUMBER = re.compile(r"^[ \t*#]*\d{1,3}\Z", re.MULTILINE)
_HAS_WORD = re.compile(r"[^\W_]")
_LOOK_BACK = 12

_LEADS_ON = frozenset(
    "mr mrs ms messrs dr prof rev hon st mt ft sgt capt cpl pvt lt col maj gen adm cmdr gov sen rep pres "
    "vs e.g i.e cf approx".split()
)
_MAY_END = frozenset("etc inc ltd co corp bros jr sr ave blvd rd dept univ ph.d al".split())
_BEFORE_NUMBER = frozenset("no nos vol fig p pp ch jan feb mar apr jun jul aug sep sept oct nov dec".split())
OPENERS = frozenset(
    "A After All Also An And As At But By Each Every For From He Her Here His How However I If In It Its Many Most "
    "My No Now On One Our She So Some That The Their Then There These They This Those We What When Where While Who "
    "Why With Yet You Your".split()
)


def split_sentences(text: str) -> list[str]:
    pieces, start = [], 0
    for stop in _STOP.finditer(text):
        if _ends_sentence(text, stop):
            end = stop.start() if stop[0][0] == "\n" else stop.end()
            pieces.append(text[start:end].strip())
            start = end
    pieces.append(text[start:].strip())
    return [piece for piece in pieces if _HAS_WORD.search(piece)]


def _ends_sentence(text: str, stop: re.Match[str]) -> bool:
    mark, after = stop[0], text[stop.end() : stop.end() + 24]
    if mark[0] in "\n。！？":
        return True
    if after and not after[0].isspace():
        return False
    following = next(_NEXT_WORD.finditer(after))[1]
    if following[:1].islower() and (stop[1] or mark[0] == "…" or mark.startswith("..")):
        return False  # "Why?" she asked... and waited.
    if mark.removesuffix(stop[1]) != ".":
        return True
    window = max(stop.start() - _LOOK_BACK, 0)
    last = _LAST_WORD.search(text, window, stop.start())
    if last is None:
        return True
    if last[0].isdigit():
        return not _LIST_NUMBER.search(text, window, stop.start())
    return _full_stop_ends(last[0], following)


def _full_stop_ends(word: str, following: str) -> bool:
    key = word.lower()
    if key in _BEFORE_NUMBER and following[:1].isdigit():
        return False
    if key in _LEADS_ON:
        return following in OPENERS and key not in ("e.g", "i.e", "vs") and len(following) > 1
    if key in _MAY_END or (len(word) == 1 and word.isupper() and word != "I") or key[-2:-1] == ".":
        return following in OPENERS
    return True

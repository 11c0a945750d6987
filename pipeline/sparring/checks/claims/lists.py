"""Lists and tables that give a number for each word, such as: The(3) old(3) lantern(6)."""

import re
from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple

from sparring.checks.claims.counts import ABOUT_TEXT, LARGEST_SLIP, miscount
from sparring.checks.claims.mistakes import Mistake
from sparring.checks.findings import quoted
from sparring.checks.text import letters

_WORD = r"[^\W\d_]{1,40}+(?:['-][^\W\d_]{1,40}+){0,3}+"
_ITEM = re.compile(
    rf"""(?<![\w'-])(?P<word>{_WORD})(?P<mark>[,.;!?]?)["*]?"""
    r"(?: ?\((?P<bracketed>\d{1,3})(?: letters?)?\)|"
    r"(?P<sign> ?[:=→—]| -) ?(?P<n>\d{1,3})(?: letters?)?(?=[,;.]?(?:\s|$))(?! [-+×*/=] \d))"
)
_ITEM_CUE = re.compile(r"\(\d{1,3}(?:\)| letter)|[:=→—-] ?\d{1,3}(?: letters?)?(?:[,;] |\n| [✓✔✅])")
_BETWEEN = re.compile(r"[^\w\n]{0,8}(?:\n[^\w\n]{0,8}(?:(?P<place>\d{1,3})[.)] \W?)?)?")
_TOTAL = re.compile(r"[ .✓]{0,3}(?:[=:→]|\s{0,2}Total:) ?(\d{1,4})(?: letters)?(?= ?(?:$|\n|[.,;](?!\d)|[✓✔✅(]))")
_NAMED_LETTER = re.compile(r"""(?:^|[\s(])(?:["']([a-zA-Z])["']|([a-zA-Z])'s\b|[lL]etter ([a-zA-Z])\b)""")
_TABLE = re.compile(r"^ *\|.*\n *\|[ :|-]+\n(?: *\|.*\n?)+", re.MULTILINE)
_WORD_CELL = re.compile(rf"""["*]?({_WORD})([,.;!?]?)["*]?""")
_NUMBER_CELL = re.compile(r"(\d{1,4})(?: letters?)?\W*")
_LENGTH_HEADING = re.compile(r"(?:actual |word |# |(?:#|no\.|number) of )?(?:letters?|length|len|count)(?: count)?")
_RUNNING_HEADING = re.compile(r"total|running|cumul|sum")
_FEWEST = 3


class _Item(NamedTuple):
    word: str
    mark: str  # the punctuation that goes with the word
    stated: int
    start: int
    end: int


def false_lists(text: str) -> Iterator[Mistake]:
    if sum(map(text.count, "(:=→—-")) < _FEWEST or len(_ITEM_CUE.findall(text)) < _FEWEST:
        return
    for found in _lists(text):
        items = [
            _Item(
                item["word"],
                item["mark"] or text[item.end() : item.end() + 1].strip(),
                int(item["n"] or item["bracketed"]),
                *item.span(),
            )
            for item in found
        ]
        start, end = items[0].start, items[-1].end
        lead = text[max(start - 60, 0) : start].rpartition("\n")[2]
        gap = _BETWEEN.fullmatch(text, items[-2].end, items[-1].start)
        total = _TOTAL.match(text, end)
        stated_total = _Item("", "", int(total[1]), start, total.end()) if total else None
        stated = [item.stated for item in items]
        # A numbered list has given the positions already.
        if not (gap and gap["place"]) and all(second - first == 1 for first, second in pairwise(stated)):
            continue
        for letter in ("", *_named_letters(lead)):
            if (mistakes := _judged(items, stated_total, letter)) is not None:
                yield from mistakes
                break
        else:
            yield from _running(items)


def _lists(text: str) -> Iterator[list[re.Match[str]]]:
    """Items of one style with nothing between them, in one line or one to a line."""
    items: list[re.Match[str]] = []
    for item in _ITEM.finditer(text):
        if item["sign"] and item["word"].lower() in ABOUT_TEXT and item["word"].istitle():
            continue
        if items and not _continues(items, item, text):
            if len(items) >= _FEWEST:
                yield items
            items = []
        items.append(item)
    if len(items) >= _FEWEST:
        yield items


def _continues(items: list[re.Match[str]], item: re.Match[str], text: str) -> bool:
    gap = _BETWEEN.fullmatch(text, items[-1].end(), item.start())
    if gap is None or item["sign"] != items[-1]["sign"]:
        return False
    return len(items) == 1 or ("\n" in gap[0]) == ("\n" in text[items[0].end() : items[1].start()])


def _named_letters(text: str) -> list[str]:
    return ["".join(groups).lower() for groups in _NAMED_LETTER.findall(text)]


def _judged(items: list[_Item], total: _Item | None, letter: str, headed: bool = False) -> list[Mistake] | None:
    """The mistakes in a list of lengths, or of one letter's counts. None if it is not such a list."""
    stated = [item.stated for item in items]
    rights = [letters(item.word).count(letter) if letter else len(letters(item.word)) for item in items]
    fits = [right for right, number in zip(rights, stated, strict=True) if right == number]
    # A few numbers fit by chance, and a tally of single letters fits as lengths of 1.
    enough = 2 * len(fits) >= len(items) if headed else len(fits) >= max(_FEWEST, 0.7 * len(items))
    if not enough or (not letter and max(fits) == 1):
        return None
    others = [accumulate(rights), (len(item.word) for item in items), (len(item.word + item.mark) for item in items)]
    if stated != rights and any(stated == list(reading) for reading in others):
        return []
    mistakes = [
        miscount(item.start, items[-1].end, item.word, item.stated, letter)  # a list does not correct itself
        for item, right in zip(items, rights, strict=True)
        if 0 < abs(item.stated - right) <= LARGEST_SLIP
    ]
    if total and total.stated not in (len(items), sum(rights), sum(stated)):
        over = total.stated - sum(stated)
        if abs(over) <= 2 * LARGEST_SLIP and (headed or over < len(items) - 1):  # more may take in the spaces
            subject = f"the counts from {quoted(items[0].word)} to {quoted(items[-1].word)}"
            sentence = f"{subject} add up to {sum(stated)}, not {total.stated}"
            mistakes.append(Mistake(total.start, total.end, sentence, f"{items[-1].word}({stated[-1]})", sum(stated)))
    return mistakes


def _running(items: list[_Item]) -> Iterator[Mistake]:
    """The first false step in a running total of letters."""
    steps = [(item, previous.stated, previous.stated + len(letters(item.word))) for previous, item in pairwise(items)]
    false = [(item, previous, right) for item, previous, right in steps if item.stated != right]
    if false and len(steps) - len(false) >= max(_FEWEST, 0.7 * len(steps)):
        item, previous, right = false[0]
        if abs(item.stated - right) <= LARGEST_SLIP and item.stated - previous != len(item.word + item.mark):
            sentence = f"{previous} and the letters of {quoted(item.word)} make {right}, not {item.stated}"
            yield Mistake(item.start, item.end, sentence, item.word, right)


def false_tables(text: str) -> Iterator[Mistake]:
    if "|" not in text:
        return
    for table in _TABLE.finditer(text):
        heading, _, *lines = table[0].splitlines(keepends=True)
        headings = _cells(heading.lower())
        if "word" not in headings:
            continue
        ends = accumulate(map(len, lines), initial=table.end() - sum(map(len, lines)))
        rows = [(_cells(line), span) for line, span in zip(lines, pairwise(ends), strict=True)]
        for column, name in enumerate(headings[:20]):
            named = _named_letters(name) or ([name] if len(name) == 1 and name.isalpha() else [])
            if not (named or _LENGTH_HEADING.fullmatch(name) or _RUNNING_HEADING.search(name)):
                continue
            # Side by side, each count belongs to the nearest word on its left.
            word = max((at for at in range(column) if headings[at] == "word"), default=headings.index("word"))
            items, total = _column(rows, word, column)
            if not items:
                continue
            if _RUNNING_HEADING.search(name):
                yield from _running(items)
            else:
                yield from (
                    _judged(items, total, "".join(named[:1]), headed="count" not in name or "letter" in name) or ()
                )


def _cells(line: str) -> list[str]:
    return [cell.strip() for cell in line.strip().strip("|").split("|")]


def _column(rows: list[tuple[list[str], tuple[int, int]]], word: int, column: int) -> tuple[list[_Item], _Item | None]:
    """A column's items, and its total if the last row gives one and every other row was read."""
    items: list[_Item] = []
    for at, (cells, (start, end)) in enumerate(rows):
        number = _NUMBER_CELL.fullmatch(cells[column]) if len(cells) > max(word, column) else None
        if number is None:
            continue
        if at == len(rows) - 1 and any(cell.lower().startswith(("total", "sum")) for cell in cells):
            return items, _Item("", "", int(number[1]), start, end - 1) if len(items) == at else None
        if found := _WORD_CELL.fullmatch(cells[word]):
            items.append(_Item(found[1], found[2], int(number[1]), start, end - 1))
    return items, None

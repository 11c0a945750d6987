"""The options of a multiple-choice question, and which of them a gold answer names."""

import re
from string import ascii_uppercase as letters
from typing import Any, NamedTuple

from sparring.records import SparringError
from sparring.records.digest import digest
from sparring.tasks.settings import AnswerAs
from sparring.tasks.values import Unusable, shown, structured, text_value

INDEXES: dict[AnswerAs, int] = {"index_from_0": 0, "index_from_1": 1}
_LABELLED = re.compile(r"\s*\(?([A-Za-z]|\d\d?) ?[).:]\s*(.*)", re.DOTALL)
_LABEL = re.compile(r"\(?(?:[A-Za-z]|\d\d?)[).]?")
_INDEX = re.compile(r"(-?\d{1,3})(?:\.0)?")  # a data frame writes 2 as 2.0 once a column has a blank


class Options(NamedTuple):
    """The options of a multiple-choice question."""

    texts: list[str]
    labels: list[str]  # as the row gives them; the prompt always has A, B, C

    def lines(self) -> str:
        return "\n".join(f"{letter}) {text}" for letter, text in zip(letters, self.texts, strict=False))

    def lettered_in(self, prompt: str) -> bool:
        return all(
            text in prompt and re.search(rf"(?<!\w)(?i:{letter})[ *]{{0,2}}[).:\]]\W{{0,3}}{re.escape(text)}", prompt)
            for letter, text in zip(letters, self.texts, strict=False)
        )

    def readings(self, gold: str) -> dict[AnswerAs, int]:
        """Each way to read the gold that fits, with the position of the option that it would then name."""
        gold, found = gold.strip(), dict[AnswerAs, int]()
        labels = [label.casefold() for label in self.labels]
        label, both = gold.strip("().").casefold(), _LABELLED.fullmatch(gold)
        if label in labels:
            found["label"] = labels.index(label)
        elif both and (both[1].casefold(), both[2]) in zip(labels, self.texts, strict=True):
            found["label"] = labels.index(both[1].casefold())
        elif index := _INDEX.fullmatch(gold):
            places = {name: int(index[1]) - first for name, first in INDEXES.items()}
            found |= {name: place for name, place in places.items() if 0 <= place < len(self.texts)}
        same = [place for place, text in enumerate(self.texts) if text == gold]
        same = same or [place for place, text in enumerate(self.texts) if text.casefold() == gold.casefold()]
        if len(same) == 1:
            found["text"] = same[0]
        return found


def options_in(cell: Any) -> Options | None:
    """From a list, a mapping of labels, lists of `text` and `label`, or text. None for a blank."""
    value = structured(cell)
    if isinstance(value, dict) and isinstance(value.get("text"), list):
        return options_of(value["text"], value.get("label"))
    if isinstance(value, dict):
        given = {label: text for label, text in value.items() if text is not None}  # Arrow fills in other rows' keys
        if not all(_LABEL.fullmatch(label) for label in given):
            raise SparringError(
                f"options in an object need letters or numbers as keys, not {shown(list(given))}. "
                "If these are no options, set the column aside with task.ignore."
            )
        order = sorted(given, key=lambda label: (len(label), label))
        return options_of([given[label] for label in order], order)
    if isinstance(value, list) and value and all(isinstance(item, dict) and "text" in item for item in value):
        return options_of([item["text"] for item in value], [item.get("label") for item in value])
    if isinstance(value, list):
        return options_of(value)
    return options_of(_split(text)) if (text := text_value(value)) else None


def options_of(cells: list[Any], labels: Any = None) -> Options | None:
    texts = [(text_value(cell) or "").strip() for cell in cells]
    while texts and not texts[-1]:
        texts.pop()
    if not texts:
        return None
    if not 2 <= len(texts) <= len(letters):
        raise Unusable(f"it must hold 2 to {len(letters)} options, as a list or as lettered text, not {shown(cells)}.")
    if "" in texts:
        raise Unusable(f"option {letters[texts.index('')]} is empty. Fill it in.")
    usual = list(letters[: len(texts)])
    marked = [match for match in map(_LABELLED.fullmatch, texts) if match and match[2]]
    if [match[1].upper() for match in marked] == usual:
        texts = [match[2] for match in marked]
    given = (
        [(text_value(label) or "").strip("(). ") for label in labels[: len(texts)]] if isinstance(labels, list) else []
    )
    return Options(texts, given if len(set(given)) == len(texts) else usual)


def among_distractors(gold: str, distractors: list[Any], question: str) -> Options | None:
    """In an order that the row alone decides, so that the gold is not always A."""
    texts = {gold.strip(), *(text.strip() for text in map(text_value, distractors) if text)}
    return options_of(sorted(texts, key=lambda text: digest([question, text])))


def _split(text: str) -> list[str]:
    """One option a line, or each after its letter, as in "a ) 38 , b ) 27"."""
    lines = [line for line in text.splitlines() if line.strip()]
    first = re.match(r"\s*(\(?)([Aa])( ?[).:])", text)
    if first is None:
        return lines
    starts = [0]
    before = r"\n *" if len(lines) > 1 else r"(?<=[\s,;|])"
    for letter in (letters if first[2] == "A" else letters.lower())[1:]:
        marks = list(re.compile(before + re.escape(first[1] + letter + first[3])).finditer(text, starts[-1]))
        if len(marks) > 1:
            raise Unusable(f"option {letter} begins twice in {shown(text)}. Give the options as a list.")
        if not marks:
            break
        starts.append(marks[0].start())
    return [text[start:end].rstrip(" \n,;|") for start, end in zip(starts, [*starts[1:], None], strict=True)]

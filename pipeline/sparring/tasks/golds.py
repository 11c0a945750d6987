"""A gold answer as public datasets give it: text, a list of aliases, an object around them, or an option."""

import re
from collections.abc import Callable
from typing import Any

from sparring.records import SparringError
from sparring.tasks.checks import Check, instructions_in
from sparring.tasks.columns import Layout, folded
from sparring.tasks.options import INDEXES, Options
from sparring.tasks.settings import AnswerAs, Rows
from sparring.tasks.values import Unusable, Written, items_of, shown, structured, text_value

_TEXT_KEYS = ("value", "text", "target", "aliases")  # as in TriviaQA, SQuAD and Search-R1
_PLACEHOLDERS = ("proof", "notfound", "<unk>")  # what NuminaMath and TriviaQA put where there is no gold
_OF_MATHS = ("problem", "final_answer", "solution")  # beside these, a list may be the parts of one answer
_MOST_WORDS, _MOST_WORDS_OF_A_SOLUTION = 30, 4
_SYNONYMS = {"true": "yes", "false": "no"}


class Gold:
    """Reads one row's gold answer."""

    def __init__(self, task: Rows, layout: Layout, in_table: bool) -> None:
        self._task, self._layout, self._in_table = task, layout, in_table
        self.has_passage = False
        self.reading: AnswerAs | None = None  # how it was read, where that was a choice

    def of_cell(self, cell: Any) -> tuple[str | None, list[Check]]:
        """The answer, and the checks that its form implies."""
        layout, task = self._layout, self._task
        if not layout.is_own and (instructions := instructions_in(cell)):
            return None, instructions
        if isinstance(cell, str) and cell.startswith(("[", "{")):
            cell = self._written_out(cell)
        if isinstance(cell, list | dict):
            gold, *aliases = self._aliases(cell)
        elif (text := text_value(cell)) is None:
            return None, []
        elif (self.has_passage or not layout.is_own) and (word := text.strip().casefold()) in _SYNONYMS:
            gold, aliases = word, [_SYNONYMS[word]]
        else:
            gold, aliases = text, []
        if aliases:
            return gold, [{"kind": "short_text", "aliases": aliases}]
        if not (layout.is_own or task.columns.answer or task.checker or task.answer_kind):
            _require_comparable(gold, folded(layout.answer or ""))
        return gold, []

    def place_among(self, options: Options, gold: str, of_file: Callable[[], set[AnswerAs]]) -> int:
        """`of_file` gives the readings that fit the other rows too."""
        readings = options.readings(gold)
        if stated := "text" if self._layout.distractors else self._task.answer_as:
            readings = {name: place for name, place in readings.items() if name == stated}
        if not readings:
            raise Unusable(f"the gold answer {shown(gold)} names no single one of its options, {shown(options.texts)}.")
        if not stated and (len(set(readings.values())) > 1 or readings.keys() & INDEXES):
            settled = {name: place for name, place in readings.items() if name in of_file()}
            if len(set(settled.values())) != 1:
                ways = (f"task.answer_as={name} for {shown(options.texts[at])}" for name, at in readings.items())
                raise SparringError(
                    f"the other rows do not settle which option the gold answer {shown(gold)} names. "
                    f"Give {' or '.join(ways)}."
                )
            readings = settled
        self.reading, place = next(iter(readings.items()))
        return place

    def require_no_option(self, gold: str, prompt: str, of_file: Callable[[], set[AnswerAs]]) -> None:
        """Some sets mix open questions with choices. In the others, a row with no options has lost them."""
        if len(gold) == 1 and gold.isupper():
            is_lost = not re.search(rf"(?<!\w){gold}[).:]", prompt)
        else:
            readings = {self._task.answer_as} if self._task.answer_as else of_file()
            is_lost = gold.isdigit() and readings <= INDEXES.keys()
        if is_lost:
            raise Unusable(f"it has no options for its gold answer {shown(gold)} to name. Fill them in.")

    def checks(self, implied: list[Check], given: list[Check]) -> list[Check]:
        """What compares an answer with the gold. A user's checker takes the place of what was only implied."""
        if kind := self._task.answer_kind:
            implied = [check for check in implied if check["kind"] == kind] or [{"kind": kind}]
        elif self._task.checker:
            return []
        return [check for check in implied if all(other.get("kind") != check["kind"] for other in given)]

    def _written_out(self, cell: str) -> Any:
        """A table holds a list as text, which may as well be the answer itself."""
        value, stated = structured(cell), self._task.answer_as
        if stated or not self._in_table:
            return value if stated == "aliases" else cell
        if isinstance(value, dict):
            return value if not self._layout.is_own or "aliases" in map(folded, value) else cell
        if not isinstance(value, list) or not all(type(item) in (str, dict) for item in value):
            return cell  # an interval, say
        if not self._layout.is_own:
            return value
        if value and not self._layout.is_graded:
            raise SparringError(
                f"{shown(cell)} may be a list of accepted answers, or one answer that is a list. "
                "Give task.answer_as=aliases or task.answer_as=text."
            )
        return cell

    def _aliases(self, cell: list[Any] | dict[str, Any]) -> list[str]:
        layout, task = self._layout, self._task
        if not (aliases := aliases_in(cell)):
            raise Unusable("it lists no answer.")
        if len(aliases) > 1 and task.answer_as != "aliases" and not task.checker:
            has_numbers = any(type(item) in (int, float, Written) for item in items_of(cell))
            is_maths = any(folded(name or "") in _OF_MATHS for name in (layout.prompt, layout.answer))
            if has_numbers or is_maths or task.answer_kind in ("number", "maths"):
                raise Unusable(
                    f"{shown(aliases)} may be the parts of one answer. Join them into one text, "
                    "or accept any one of them with task.answer_as=aliases."
                )
        self.reading = "aliases"
        return aliases


def aliases_in(cell: Any) -> list[str]:
    """Every accepted spelling, each once."""
    if isinstance(cell, dict):
        inner = {folded(key): item for key, item in cell.items()}
        if inner.keys().isdisjoint(_TEXT_KEYS):
            raise SparringError(f"it is an object, {shown(cell)}. Name its gold with task.columns.answer=COLUMN.KEY.")
        cell = [item for key in _TEXT_KEYS for item in items_of(inner.get(key))]
    items = (item.get("text", item) if isinstance(item, dict) else item for item in items_of(cell))
    return list(dict.fromkeys(filter(None, map(text_value, items))))


def marks_its_result(gold: str) -> bool:
    return "\\boxed" in gold or "####" in gold


def _require_comparable(gold: str, column: str) -> None:
    """No reply equals a proof, an essay or a table of tests, so every answer would be labelled wrong."""
    most = _MOST_WORDS_OF_A_SOLUTION if column == "solution" else _MOST_WORDS
    is_prose = len(gold.split()) > most and not marks_its_result(gold)
    if is_prose or gold in _PLACEHOLDERS or isinstance(structured(gold), dict):
        raise Unusable(
            f"{shown(gold)} has no short or boxed result to compare with. Grade with task.checker, set the column "
            f"aside with task.ignore=[{column}], or compare all of it with task.answer_kind=short_text."
        )

"""Stops a run that would leave out a column which looks like part of the task, or like its gold answer."""

from typing import Any

from sparring.records import Seed, SparringError
from sparring.tasks import shapes
from sparring.tasks.columns import Layout, folded
from sparring.tasks.conversations import is_chat
from sparring.tasks.golds import marks_its_result
from sparring.tasks.settings import Rows
from sparring.tasks.values import is_tag, shown, structured


class Unused:
    """The suspicious columns of one layout."""

    def __init__(self, layout: Layout, task: Rows) -> None:
        self._answer = layout.answer
        names = {name: folded(name.rpartition(".")[2]).rstrip("_0123456789") for name in layout.unused()}
        # Whoever writes a template has said what the task is. Beside tests, `code` is the reference solution.
        self._of_task = [
            name
            for name, bare in names.items()
            if not task.template and _names_a_task(name, bare) and not (layout.tests and bare == "code")
        ]
        chosen = layout.is_graded or task.columns.answer is not None
        self._of_gold = [name for name, bare in names.items() if not (chosen or layout.tests) and _names_a_gold(bare)]

    def __bool__(self) -> bool:
        return bool(self._of_task or self._of_gold)

    def refuse(self, cells: dict[str, Any], question: str, seed: Seed, has_options: bool) -> None:
        for name in self._of_task:
            if not (name == "context" and seed.context) and _adds_to(cells[name], question, seed):
                role = "prompt" if is_chat(structured(cells[name])) else "passage"
                raise SparringError(
                    f"column {shown(name)} looks like part of the task, and no seat would see it. Put it in the prompt "
                    f"with task.template or task.columns.{role}={name}, or set it aside with {_ignoring(name)}."
                )
        for name in self._of_gold:
            if self._answer is None and not seed.checks and (_texts(cells[name]) or type(cells[name]) in _SCALARS):
                raise SparringError(
                    f"column {shown(name)} looks like a gold answer, and nothing would be checked against it. "
                    f"Use it with task.columns.answer={name} or task.checker, or set it aside with {_ignoring(name)}."
                )
            if not has_options and folded(name) in shapes.USUAL["answer"][:-1] and _contradicts(cells[name], seed):
                raise SparringError(
                    f"columns {shown(self._answer)} and {shown(name)} give different gold answers. "
                    f"Choose one with task.columns.answer=NAME, or set one aside with {_ignoring(name)}."
                )


_SCALARS = (int, float, bool)


def _names_a_task(name: str, bare: str) -> bool:
    is_nested = "." in name  # such as verl's `extra_info.question`, which restates the prompt
    return (bare in shapes.TASK_NAMES and not is_nested) or bare.rpartition("_")[2] in shapes.TASK_WORDS


def _names_a_gold(bare: str) -> bool:
    words = {bare, *bare.split("_")}
    return not words.isdisjoint(shapes.GOLD_WORDS) and words.isdisjoint(shapes.METADATA_WORDS)


def _ignoring(name: str) -> str:
    return f"task.ignore=[{folded(name)}]"


def _adds_to(cell: Any, question: str, seed: Seed) -> bool:
    """Text around the question is the same task in someone else's template."""
    value = structured(cell)
    if is_chat(value):
        value = next((item for item in value if item.get("role", item.get("from")) != "system"), None)
    texts = _texts(value)
    if (len(texts) == 1 and is_tag(texts[0])) or any(question.strip() in text for text in texts):
        return False
    seen = [seed.prompt, seed.system or "", *(message.content for message in seed.history)]
    return not all(any(text.strip() in part for part in seen) for text in texts)


def _contradicts(cell: Any, seed: Seed) -> bool:
    if not (seed.answer and isinstance(cell, str | int) and str(cell).strip()) or seed.checks:
        return False
    if marks_its_result(seed.answer) or marks_its_result(str(cell)):
        return False
    return str(cell).strip("$ \n").casefold() != seed.answer.strip("$ \n").casefold()


def _texts(value: Any) -> list[str]:
    found, pending = [], [value]
    while pending:
        item = pending.pop()
        if isinstance(item, dict | list):
            pending += item.values() if isinstance(item, dict) else item
        elif isinstance(item, str) and item.strip():
            found.append(item)
    return found

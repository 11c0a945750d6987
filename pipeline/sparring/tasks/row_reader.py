"""From a user's row, whatever it was read from, to a seed."""

import re
from collections.abc import Callable, Generator
from contextlib import closing, suppress
from functools import cached_property, lru_cache
from itertools import islice
from string import ascii_uppercase as letters
from typing import Any, TypeVar

from msgspec.structs import astuple

from sparring.records import Image, Seed, SparringError
from sparring.records.digest import digest
from sparring.tasks import shapes
from sparring.tasks.attachments import Attachments
from sparring.tasks.checks import Check, checks_in, ifeval_checks, lacking_instructions, list_in
from sparring.tasks.code import posed, python_tests
from sparring.tasks.columns import Layout, folded, nested_cells
from sparring.tasks.conversations import Conversation, conversation_in, is_chat
from sparring.tasks.golds import Gold, aliases_in
from sparring.tasks.images import images_in, json_without_images
from sparring.tasks.options import Options, among_distractors, options_in, options_of
from sparring.tasks.settings import AnswerAs, Rows
from sparring.tasks.unused import Unused
from sparring.tasks.values import Cells, Unusable, is_tag, json_value, shown, storable, structured, text_value

Row = tuple[str, Any]  # where it stands ("line 3"), and its cells by column name
T = TypeVar("T")

SURVEYED_ROWS = 1000
_LONGEST_COINCIDENCE = 20  # characters; a shorter input, such as "2", can stand in a question by chance
_READINGS: dict[AnswerAs, str] = {
    "label": "an option's label",
    "text": "an option's text",
    "index_from_0": "an index from 0",
    "index_from_1": "an index from 1",
    "aliases": "a list, of which any one passes",
}


class RowReader:
    """Reads the rows of one file or dataset. `rows` starts them afresh, for what one row alone cannot settle."""

    def __init__(self, task: Rows, rows: Callable[[], Generator[Row, None, None]], attachments: Attachments) -> None:
        self.task = task
        self.attachments = attachments
        self.paths = [name for name in astuple(task.columns) if name and "." in name]
        self.layout = lru_cache(maxsize=256)(self._layout)
        # A column of images goes unseen only if the user has said which, if any, is to be seen.
        self.carry = json_value if task.columns.images is None else json_without_images
        self.template = None
        if task.template:
            from sparring.tasks.template import compiled  # it loads Jinja

            self.template = compiled(task.template)
        self._rows = rows
        self._inputs: set[str | None] = set()  # what an `input` column has been to the prompt

    def _layout(self, names: tuple[str, ...], nested: tuple[str, ...]) -> tuple[Layout, Unused | None]:
        layout = Layout(names, nested, self.task)
        if self.template and layout.answer and folded(layout.answer) in self.template.names:
            raise SparringError(
                f"task.template would show the gold answer, {shown(layout.answer)}. "
                "If that column is no gold answer, give task.columns.answer=''."
            )
        self._inputs.add("part" if layout.input else "whole" if folded(layout.prompt or "") == "input" else None)
        if self._inputs >= {"part", "whole"}:
            raise SparringError("some rows have an `input` with no question. Fill it in, or remove those rows.")
        return layout, Unused(layout, self.task) or None

    @cached_property
    def readings(self) -> set[AnswerAs]:
        """The ways to read a gold answer as an option that fit every one of the first rows."""
        fitting: list[set[AnswerAs]] = []
        # A bad row is named when its turn comes, which may be never.
        with suppress(SparringError), closing(self._rows()) as rows:
            for _, row in islice(rows, SURVEYED_ROWS):
                with suppress(SparringError):
                    parsed = ParsedRow(self, row)
                    if (options := parsed.options()) and (gold := parsed.gold_of_options()):
                        fitting.append(set(options.readings(gold)))
        return set(_READINGS).intersection(*filter(None, fitting))


class ParsedRow:
    """One row, with the layout of its columns."""

    def __init__(self, reader: RowReader, row: Any) -> None:
        if not isinstance(row, dict):
            raise SparringError(f'a row must be an object such as {{"prompt": "..."}}, not {shown(row)}.')
        self._reader, self._task, self._row = reader, reader.task, row
        nested = nested_cells(row, reader.paths)
        self._cells = nested | row if nested else row
        self._layout, self._unused = reader.layout(tuple(row), tuple(nested))
        self._gold = Gold(reader.task, self._layout, isinstance(row, Cells))
        self.own_id: str | None = None  # known once `seed` is called, even if that fails

    def seed(self) -> Seed:
        layout, task = self._layout, self._task
        if layout.id and (given := self._cell(layout.id, text_value)):
            self.own_id = given.strip()
        chat, options = self._conversation(), self.options() if layout.has_options else None
        prompt = self._stem(chat.prompt) if layout.passage or layout.input or task.template else chat.prompt
        system = (layout.system and self._cell(layout.system, text_value)) or chat.system
        checks = self._cell(layout.checks, checks_in) if layout.checks else []
        if layout.instructions:
            lists = (self._cell(name, list_in) for name in (layout.instructions, layout.kwargs))
            checks += ifeval_checks(*lists)
        if layout.tests:
            prompt, tests = self._with_tests(prompt, chat.prompt)
            checks += tests
        if options:
            prompt, answer, implied = self._with_options(prompt, options)
        else:
            self._gold.has_passage = prompt != chat.prompt
            answer, implied = self._cell(layout.answer, self._gold.of_cell)
            if answer and layout.has_options and not layout.is_own:
                self._gold.require_no_option(answer, prompt, lambda: self._reader.readings)
        if implied or task.answer_kind:
            checks += implied if answer is None else self._gold.checks(implied, checks)
        columns = self._columns(chat, checks, implied)
        images = self._cell(layout.images, self._images) if layout.images else ()
        if (seed_id := self.own_id) is None:
            others = {folded(name): value for name, value in columns.items() if value is not None} if columns else {}
            seed_id = digest([prompt, checks, answer, system, others, *images, *chat.history])
        seed = Seed(seed_id, prompt, checks, answer, system, task.sense, columns, images, chat.history)
        if self._unused:
            self._unused.refuse(self._cells, chat.prompt, seed, has_options=bool(options))
        return seed

    def wordings(self) -> tuple[list[str], tuple[Image, ...]]:
        """The texts by which the task would be known, the fullest last, and its images."""
        chat = self._conversation()
        stem = self._stem(chat.prompt)
        texts = [*(message.content for message in chat.history[:1]), stem]
        if chat.history:  # its later turns, such as "Go on.", are no problem by themselves
            texts[1] = "\n\n".join([*(message.content for message in chat.history), stem])
        with suppress(SparringError):
            if (options := self.options()) and not options.lettered_in(stem):
                texts.append(f"{texts[-1]}\n\n{options.lines()}")
        return texts, self._cell(self._layout.images, self._images) if self._layout.images else ()

    def recognised(self, seed: Seed) -> str | None:
        """How the row was read, unless it is in our own shape. Call it after `seed`."""
        layout, options = self._layout, self.options()
        spread = [*layout.option_columns.values(), *layout.distractors]
        parts = {
            "conversation" if is_chat(structured(self._cells.get(layout.prompt or ""))) else "prompt": (
                "task.template" if self._task.template else layout.prompt
            ),
            "passage": layout.passage,
            "input": layout.input,
            "options": options and (layout.options or f"{spread[0]} to {spread[-1]}"),
            "tests": layout.tests,
            "gold answer" if seed.answer else "instructions": (seed.answer or seed.checks) and layout.answer,
        }
        extras = (options, layout.passage, layout.input, layout.tests, self._gold.reading, seed.history)
        if layout.is_own and not (any(extras) or self._task.template):
            return None
        said = ", ".join(f"{role} from `{name}`" for role, name in parts.items() if name)
        return f"{said} ({_READINGS[self._gold.reading]})" if self._gold.reading else said

    def options(self) -> Options | None:
        layout = self._layout
        if layout.options:
            return self._cell(layout.options, options_in)
        if layout.distractors and (gold := self.gold_of_options()):
            distractors = [self._cells[name] for name in layout.distractors]
            return among_distractors(gold, distractors, self._conversation().prompt)
        if not layout.option_columns:
            return None
        names = list(layout.option_columns.values())
        if names[0] == "a" and len(names) < 4 and (self.gold_of_options() or "").lower() not in names:
            return None  # the operands of a sum, more likely
        return self._cell(names[0], lambda _: options_of([self._cells[name] for name in names]))

    def gold_of_options(self) -> str | None:
        named = self._cell(self._layout.answer, aliases_in)
        if len(named) > 1:
            raise Unusable(f"its gold answer names several options, {shown(named)}. Grade it with task.checker.")
        return named[0] if named else None

    def _cell(self, name: str | None, convert: Callable[[Any], T]) -> T:
        try:
            return convert(None if name is None else self._cells[name])
        except SparringError as error:
            raise type(error)(f"column {shown(name)}: {error}") from error

    def _conversation(self) -> Conversation:
        name = self._layout.prompt
        cell = self._cells[name] if name else None
        if type(cell) is str and "[" not in cell and not self._reader.template:
            return self._cell(name, conversation_in)
        is_written_out = isinstance(self._row, Cells) or (name and name.casefold() in shapes.CHATS)
        if is_written_out and is_chat(messages := structured(cell)):
            cell = messages
        if self._reader.template and not is_chat(cell):
            return Conversation(cell if isinstance(cell, str) else "")
        return self._cell(name, lambda _: conversation_in(cell))

    def _stem(self, question: str) -> str:
        if self._reader.template:
            return self._reader.template.render(self._row)
        before, after = (self._part(name, question) for name in (self._layout.passage, self._layout.input))
        return storable("\n\n".join(filter(None, (before, question, after))))

    def _part(self, name: str | None, question: str) -> str | None:
        if isinstance(self._cells.get(name or ""), dict | list):
            raise SparringError(
                f"column {shown(name)} is a list or an object. Put it in the prompt with task.template, "
                f"or set it aside with task.ignore=[{folded(name or '')}]."
            )
        text = self._cell(name, text_value)
        bare = (text or "").strip()
        if name == self._layout.passage and is_tag(bare):
            return None
        is_telling = self._layout.is_own or len(bare) > _LONGEST_COINCIDENCE or bare in question.splitlines()
        is_there = is_telling and bare in question and re.search(rf"(?<!\w){re.escape(bare)}(?!\w)", question)
        return None if is_there else text

    def _with_tests(self, prompt: str, question: str) -> tuple[str, list[Check]]:
        def other(name: str) -> Any:
            return self._cells.get(self._layout.usual(name) or "")

        if self._task.checker and self._layout.is_own:
            return prompt, []
        try:
            check = self._cell(self._layout.tests, lambda tests: python_tests(tests, question, other))
        except Unusable:
            if self._task.checker:
                return prompt, []
            raise
        return prompt if self._task.template else posed(prompt, check), [] if self._task.checker else [check]

    def _with_options(self, prompt: str, options: Options) -> tuple[str, str | None, list[Check]]:
        was_lettered = is_lettered = options.lettered_in(prompt)
        if not was_lettered and not self._task.template:
            is_ending = folded(self._layout.options or self._layout.option_columns.get("0", "")).startswith("ending")
            lead = "Which ending is the most likely?\n" if is_ending else ""
            prompt, is_lettered = storable(f"{prompt.rstrip()}\n\n{lead}{options.lines()}"), True
        elif not was_lettered and not all(text in prompt for text in options.texts):
            raise SparringError(
                "task.template leaves out the options. Add them, as in {{ choices | lettered }}, "
                "or give task.columns.options=''."
            )
        if (gold := self.gold_of_options()) is None:
            return prompt, None, []
        place = self._gold.place_among(options, gold, lambda: self._reader.readings)
        if not is_lettered or self._task.answer_kind not in (None, "choice"):
            return prompt, options.texts[place], []
        if was_lettered and gold.strip("()") == letters[place] and place < 10:
            return prompt, gold, []  # the row was complete as it came, and a stored run knows it so
        return prompt, letters[place], [{"kind": "choice"}]

    def _columns(self, chat: Conversation, checks: list[Check], implied: list[Check]) -> dict[str, Any]:
        layout, carried = self._layout, self._layout.carried
        if layout.instructions and self._task.checker and lacking_instructions(checks):
            carried = carried | {name: name for name in (layout.instructions, layout.kwargs) if name}
        columns = {name: self._cell(source, self._reader.carry) for name, source in carried.items()}
        if layout.context_file and (context := self._cell(layout.context_file, self._context)):
            if columns.get("context") or (layout.passage == "context" and self._cells["context"]):
                raise SparringError("it has both a `context` and a `context_file`. Keep one.")
            columns["context"] = context
        elif self._reader.template and "context" in self._reader.template.names:
            columns.pop("context", None)  # it is in the prompt, and so no longer a document to explore
        if chat.reference:
            columns.setdefault("reference", chat.reference)
        if self._task.checker and implied and "aliases" in implied[0]:
            columns.setdefault("aliases", implied[0]["aliases"])
        return columns

    def _context(self, cell: Any) -> str | None:
        name = text_value(cell)
        return name and self._reader.attachments.text(name.strip())

    def _images(self, cell: Any) -> tuple[Image, ...]:
        try:
            return images_in(cell, self._reader.attachments)
        except SparringError as error:
            raise SparringError(f"{error} To make it an ordinary column, give task.columns.images=''.") from error

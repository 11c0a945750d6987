"""Which of a user's columns plays which role."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from msgspec.structs import asdict

from sparring.records import SparringError
from sparring.tasks import shapes
from sparring.tasks.settings import Columns, Rows
from sparring.tasks.values import Cells, shown, storable, structured

_SEPARATORS = re.compile(r"[\s_\-\u200b\ufeff]+")
_ABSENT = object()


@lru_cache(maxsize=1024)
def folded(name: str) -> str:
    """Headers match whatever their case and spacing."""
    return _SEPARATORS.sub("_", name).strip("_").casefold()


def prompt_names(task: Rows) -> list[set[str]]:
    """The names by which a header or a row is told from what surrounds it, the surer ones first."""
    if task.columns.prompt:
        return [{folded(task.columns.prompt), folded(task.columns.prompt.partition(".")[0])}]
    others = {*shapes.USUAL["prompt"], *shapes.PROMPTS_IN_COMPANY}
    if task.template:
        from sparring.tasks.template import compiled  # it loads Jinja

        others |= compiled(task.template).names
    return [set(shapes.OWN_PROMPTS), others]


def missing_column(role: str, columns: Columns, names: Iterable[object]) -> SparringError:
    asked = getattr(columns, role)
    wanted = shown(asked) if asked else "`prompt` or `question`"
    return SparringError(
        f"there is no {wanted} column among {', '.join(map(shown, list(names)[:20])) or 'none'}. "
        f"Name the right one with task.columns.{role}=NAME"
        f"{', or build the prompt with task.template' if role == 'prompt' else ''}."
    )


def nested_cells(row: dict[str, Any], paths: list[str]) -> dict[str, Any]:
    """What lies one level inside the row's objects, and at these dotted paths, each under its path."""
    found: dict[str, Any] = {}
    in_table = type(row) is Cells
    for name, cell in row.items():
        if in_table and type(cell) is str and cell[:1] == "{":
            cell = structured(cell)
        if type(cell) is dict:
            found |= {f"{name}.{key}": inner for key, inner in cell.items()}
    for path in paths:
        if (cell := _at(row, path)) is not _ABSENT:
            found[path] = cell
    return found


def _at(value: Any, path: str) -> Any:
    for step in path.split("."):
        value = structured(value)
        if isinstance(value, dict):
            value = value.get(step, next((cell for key, cell in value.items() if folded(key) == folded(step)), _ABSENT))
        elif isinstance(value, list) and re.fullmatch(r"-?\d{1,9}", step) and -len(value) <= int(step) < len(value):
            value = value[int(step)]
        elif value is not None:
            return _ABSENT
    return value


class Layout:
    """The roles of one set of column names, worked out once for all the rows that share it."""

    def __init__(self, names: tuple[str, ...], nested: tuple[str, ...], task: Rows) -> None:
        self._names, self._columns = (*names, *nested), task.columns
        self._ignored = set(map(folded, task.ignore))
        self._spellings: dict[str, list[str]] = {}
        for name in dict.fromkeys(self._names):
            self._spellings.setdefault(folded(storable(name)), []).append(name)
        self._used: set[str | None] = {self._mapped(role) for role, name in asdict(task.columns).items() if name}

        self.instructions = self.usual("instruction_id_list")
        self.kwargs = self.usual("kwargs") if self.instructions else None
        self.checks = self._role("checks", "checks")
        self.options = self._role("options")
        self.option_columns = self._option_columns() if task.columns.options is None and not self.options else {}
        self.distractors = [] if task.columns.options is not None else self._distractors()
        self.has_options = has_options = bool(self.options or self.option_columns or self.distractors)
        self.tests = self._tests()
        in_company = shapes.PROMPTS_IN_COMPANY if has_options or self.tests else ()
        self.prompt = self._role("prompt", *shapes.USUAL["prompt"], *in_company)
        if self.prompt is None and not task.template:
            raise missing_column("prompt", task.columns, names)

        # In our own shape, other columns may be meant for the user's checker, and `context` for a seat to explore.
        is_own = bool(task.columns.prompt) or folded(self.prompt or "") in shapes.OWN_PROMPTS
        is_own = is_own and not (self.options or self.distractors)
        self.is_graded = bool(self.checks or self.instructions or task.checker)
        self.answer = self._answer(has_options, is_own, left_to_checker=is_own and bool(task.checker))
        self.is_own = is_own and (bool(task.columns.answer) or folded(self.answer or "answer") == "answer")
        if self.is_own and "context" in names:
            self._ignored.add("context")
        self.passage = None if task.template else self._role("passage")
        is_private = self.is_own and task.checker and not task.columns.input
        self.input = None if task.template or is_private else self._role("input")
        self._ignored = set(map(folded, task.ignore))

        is_tested = self.tests and not task.checker
        self.id = self._role("id", "id", *["key"] * bool(self.instructions), *["task_id"] * bool(is_tested))
        self.system = self._role("system")
        self.images = self._role("images")
        self.context_file = self._role("context_file", "context_file")
        taken = {self.prompt, self.instructions, self.kwargs, self.id, self.checks, self.system}
        taken |= {self.images, self.context_file}
        if task.columns.answer or folded(self.answer or "") == "answer":
            taken.add(self.answer)
        if self.passage == "context":  # it is in the prompt, and so no longer a document to explore
            taken.add(self.passage)
        # The name under which each other column is carried, to its name in the row.
        self.carried = {name.strip(): name for name in names if name not in taken}
        if len(self.carried) < len(set(names) - taken):
            raise SparringError("two columns have names that differ only in spaces. Rename one.")
        if response := self._role("response", "response"):
            self.carried.pop(response.strip(), None)
            self.carried["response"] = response

    def unused(self) -> list[str]:
        """The columns that no role took and that the user has not set aside, with what is nested in them."""
        used = [name for name in self._used if name]
        aside = self._ignored | {folded(name) for name in used}
        for role, usual in shapes.USUAL.items():
            if getattr(self._columns, role, None) == "":
                aside |= {*usual, *(shapes.ANSWERS_OF_OPTIONS + shapes.ANSWERS_IN_COMPANY if role == "answer" else ())}
        holders = {name.partition(".")[0] for name in used}
        return [
            name
            for name in self._names
            if name not in holders
            and aside.isdisjoint((folded(name), folded(name.partition(".")[0])))
            and not (self._columns.options == "" and shapes.OPTION_COLUMN.fullmatch(folded(name)))
        ]

    def usual(self, name: str) -> str | None:
        """The row's own spelling of a folded name."""
        if not self._ignored.isdisjoint((name, name.partition(".")[0])):
            return None
        first, *others = self._spellings.get(name) or [""]
        if others:
            raise SparringError(f"{shown(first)} and {shown(others[0])} name the same column. Rename one.")
        return first or None

    def _role(self, role: str, *usual: str) -> str | None:
        asked: str | None = getattr(self._columns, role, None)
        if asked is not None:
            return self._mapped(role) if asked else None
        found = filter(None, map(self.usual, usual or shapes.USUAL[role]))
        # Our own names may serve twice, as when the gold answer is also the response to grade.
        name = next((name for name in found if name not in self._used or folded(name) == role != "input"), None)
        self._used.add(name)
        return name

    def _mapped(self, role: str) -> str:
        asked: str = getattr(self._columns, role)
        found = asked if asked in self._names else self.usual(folded(asked))
        if found is None:
            raise missing_column(role, self._columns, self._names)
        return found

    def _answer(self, has_options: bool, is_own: bool, left_to_checker: bool) -> str | None:
        if self.checks or self.instructions or self.tests or (left_to_checker and not has_options):
            return self._role("answer", "answer")
        *firm, solution = shapes.USUAL["answer"]
        of_options = shapes.ANSWERS_OF_OPTIONS if has_options else ()
        in_company = shapes.ANSWERS_IN_COMPANY if has_options or not is_own else ()
        return self._role("answer", *firm, *of_options, *in_company, solution)

    def _tests(self) -> str | None:
        """A bare `test` may be anything, so it counts only with the name of the function that it calls."""
        names = [name for name in shapes.USUAL["tests"] if name != "test" or self.usual("entry_point")]
        return self._role("tests", *names)

    def _option_columns(self) -> dict[str, str]:
        """Each option's letter or number, to its column."""
        families: dict[str, dict[str, str]] = {}
        for name, (spelling, *_) in self._spellings.items():
            if (match := shapes.OPTION_COLUMN.fullmatch(name)) and name not in self._ignored:
                families.setdefault(match[1] or match[3] or "", {})[match[2] or match[4]] = spelling
        family = max(families.values(), key=len, default={})
        order = "abcdefghij" if "a" in family else list(map(str, range(0 if "0" in family else 1, 100)))
        labels = next(order[:size] for size in range(len(family), -1, -1) if family.keys() >= set(order[:size]))
        if len(labels) < 2:
            return {}
        self._used.update(family[label] for label in labels)
        return {label: family[label] for label in labels}

    def _distractors(self) -> list[str]:
        names = filter(shapes.DISTRACTOR_COLUMN.fullmatch, sorted(self._spellings))
        found = list(filter(None, map(self.usual, names)))
        self._used.update(found)
        return found

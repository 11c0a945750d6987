"""Which of a user's columns plays which role."""

import re
from collections.abc import Iterable

from sparring.records import SparringError
from sparring.tasks.settings import Columns
from sparring.tasks.values import shown, storable

_SEPARATORS = re.compile(r"[\s_\-\u200b\ufeff]+")


def folded(name: str) -> str:
    """Headers match whatever their case and spacing."""
    return _SEPARATORS.sub("_", name).strip("_").casefold()


def prompt_names(columns: Columns) -> list[str]:
    return [folded(columns.prompt)] if columns.prompt else ["prompt", "question"]


def missing_column(role: str, columns: Columns, names: Iterable[object]) -> SparringError:
    asked = getattr(columns, role)
    wanted = shown(asked) if asked else "`prompt` or `question`"
    return SparringError(
        f"there is no {wanted} column among {', '.join(map(shown, list(names)[:20])) or 'none'}. "
        f"Name the right one with task.columns.{role}=NAME."
    )


class Layout:
    """The roles of one set of column names, worked out once for all the rows that share it."""

    def __init__(self, names: tuple[str, ...], columns: Columns) -> None:
        self._names = names
        self._columns = columns
        self._spellings: dict[str, list[str]] = {}
        for name in names:
            self._spellings.setdefault(folded(storable(name)), []).append(name)
        self.prompt = self._role("prompt", *prompt_names(columns))
        if self.prompt is None:
            raise missing_column("prompt", columns, names)
        self.instructions = self._usual("instruction_id_list")
        self.kwargs = self._usual("kwargs") if self.instructions else None
        self.id = self._role("id", "id", "key") if self.instructions else self._role("id", "id")
        self.answer = self._role("answer", "answer")
        self.checks = self._role("checks", "checks")
        self.system = self._role("system", "system")
        self.images = self._role("images", "images", "image")
        self.context_file = self._role("context_file", "context_file")
        taken = {self.prompt, self.instructions, self.kwargs, self.id, self.answer, self.checks, self.system}
        taken |= {self.images, self.context_file}
        # The name under which each other column is carried, to its name in the row.
        self.carried = {name.strip(): name for name in names if name not in taken}
        if len(self.carried) < len(set(names) - taken):
            raise SparringError("two columns have names that differ only in spaces. Rename one.")
        if response := self._role("response", "response"):
            self.carried.pop(response.strip(), None)
            self.carried["response"] = response
        self.folded = [folded(name) for name in self.carried]

    def _role(self, role: str, *usual: str) -> str | None:
        asked: str | None = getattr(self._columns, role)
        if asked is None:
            return next(filter(None, map(self._usual, usual)), None)
        if not asked:
            return None
        found = asked if asked in self._names else self._usual(folded(asked))
        if found is None:
            raise missing_column(role, self._columns, self._names)
        return found

    def _usual(self, name: str) -> str | None:
        first, *others = self._spellings.get(name) or [""]
        if others:
            raise SparringError(f"{shown(first)} and {shown(others[0])} name the same column. Rename one.")
        return first or None

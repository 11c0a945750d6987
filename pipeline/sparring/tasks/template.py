"""`task.template`. It is compiled once, and a row's text is only ever a value inside it."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from jinja2 import StrictUndefined, TemplateSyntaxError, meta, nodes
from jinja2.sandbox import ImmutableSandboxedEnvironment

from sparring.records import SparringError
from sparring.tasks.columns import folded
from sparring.tasks.options import options_in
from sparring.tasks.values import MAX_CHARACTERS, Unusable, shown, storable, structured


def _lettered(cell: Any) -> str:
    options = options_in(cell)
    return options.lines() if options else ""


class Template:
    """Builds a prompt from a row, in a sandbox."""

    def __init__(self, source: str) -> None:
        jinja = ImmutableSandboxedEnvironment(
            undefined=StrictUndefined, finalize=lambda value: "" if value is None else value
        )
        jinja.filters |= {"lettered": _lettered, "parsed": structured}
        try:
            tree = jinja.parse(source)
            self._compiled = jinja.from_string(source)
        except TemplateSyntaxError as error:
            raise SparringError(f"task.template: line {error.lineno}: {error.message}. Fix it.") from error
        self.names = set(map(folded, (*meta.find_undeclared_variables(tree), *_keys_of_row(tree))))

    def render(self, row: dict[str, Any]) -> str:
        values = {"row": row} | {folded(name): cell for name, cell in row.items()} | row
        text = ""
        try:
            for piece in self._compiled.generate(values):
                if len(text := text + piece) > MAX_CHARACTERS:
                    break
        except Exception as error:  # a template can raise whatever Python's operators and Jinja's filters do
            columns = ", ".join(map(shown, list(row)[:20]))
            raise SparringError(f"task.template: {error}. The row's columns are {columns}.") from error
        if not text.strip():
            raise Unusable("task.template gives an empty prompt for it.")
        return storable(text)


def _keys_of_row(tree: nodes.Template) -> Iterator[str]:
    """The names in `row["a name"]` and `row.name`."""
    for node in tree.find_all((nodes.Getitem, nodes.Getattr)):
        match node:
            case nodes.Getitem(node=nodes.Name(name="row"), arg=nodes.Const(value=key)):
                yield str(key)
            case nodes.Getattr(node=nodes.Name(name="row"), attr=key):
                yield key


compiled = lru_cache(maxsize=8)(Template)

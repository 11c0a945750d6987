"""A view that is one function of the user's: it gives the rows of a built-in view another form."""

import inspect
import re
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, get_type_hints

import msgspec

from sparring.curate.exclusions import ROW_KEY, row_key
from sparring.curate.groups import Candidate, SeedGroup
from sparring.curate.rows import Row
from sparring.curate.settings import DatasetSettings
from sparring.curate.summary import OWN_VIEW_NAME
from sparring.curate.targets import Unfit
from sparring.records import Message, SparringError
from sparring.records.arrow import schema_of
from sparring.records.user_code import call_user_code, load_function, title_of

if TYPE_CHECKING:
    from sparring.curate.views import View

_KEPT_COLUMNS = ("debate_id", "turn", "model", "label_source")  # where the built-in row has them


class _Reshaped(Row, kw_only=True, gc=True, dict=True):
    """Filters judge it by the texts of the row that it was made from."""

    def texts(self) -> tuple[list[Message], list[str]]:
        original: Row = vars(self)["original"]
        return original.texts()


class CustomView:
    """`function(candidate, row)` returns the new row, or None. The type of `row` says which view it is made from."""

    def __init__(self, name: str, built_in: dict[str, "View"]) -> None:
        self._name, title = name, title_of(name)
        self._function = load_function(name, "dataset.views", "candidate", "row").found
        if title in built_in or not re.fullmatch(OWN_VIEW_NAME, title):
            raise SparringError(f"dataset.views: {title} cannot be the name of a view. Rename the function.")
        signature = call_user_code(name, lambda: inspect.signature(self._function, eval_str=True))
        given = list(signature.parameters.values())[1].annotation
        # The filters know `tools` by its name, so it cannot be built under another.
        bases = {get_type_hints(view.row_of)["return"]: key for key, view in built_in.items() if key != "tools"}
        base = "sft" if given is signature.empty else bases.get(given)
        if base is None:
            raise SparringError(f"dataset.views: the `row` of {title} must be of a row type from sparring.parts.")
        self._base = built_in[base]
        self._row_type = _row_type(title, signature.return_annotation, self._base.row_of)
        self.HOLDS = f"The rows of `{base}`, in a form of their maker's own."

    def candidates(self, group: SeedGroup, settings: DatasetSettings) -> Iterable[Candidate]:
        return self._base.candidates(group, settings)

    def row_of(self, candidate: Candidate, settings: DatasetSettings) -> Row:
        original = self._base.row_of(candidate, settings)
        returned = call_user_code(self._name, self._function, candidate, original)
        if returned is None:
            raise Unfit(f"{title_of(self._name)} gave no row for it")
        kept = {name: getattr(original, name, None) for name in (*Row.__struct_fields__, *_KEPT_COLUMNS)}
        kept[ROW_KEY] = row_key(lambda name: getattr(original, name, None))
        kept = {name: value for name, value in kept.items() if name in self._row_type.__struct_fields__}
        try:
            row = msgspec.convert(kept | msgspec.to_builtins(returned), self._row_type)
        except (msgspec.ValidationError, TypeError) as error:
            raise SparringError(f"{self._name} returned a row that is not of its declared type: {error}") from error
        vars(row)["original"] = original
        return row


def _row_type(title: str, declared: Any, row_of: Callable[..., Row]) -> type[_Reshaped]:
    """A schema comes from the declared type, so that no first row decides it."""
    base = _without_none(get_type_hints(row_of)["return"])
    traced = {name: kind for name, kind in get_type_hints(base).items() if name in _KEPT_COLUMNS}
    if traced:
        traced[ROW_KEY] = str
    try:
        if not (own := get_type_hints(_without_none(declared))):
            raise TypeError(declared)
        fields = list((own | traced).items())
        row_type = msgspec.defstruct(title, fields, bases=(_Reshaped,), kw_only=True, forbid_unknown_fields=True)
        schema_of(row_type)
    except (TypeError, KeyError, ValueError, NameError) as error:
        raise SparringError(
            f"dataset.views: {title} must declare what it returns, as a TypedDict, a dataclass or a msgspec Struct. "
            "Its fields may be str, int, float, bool, lists and other such types, each of them also optional."
        ) from error
    return row_type  # type: ignore[return-value]


def _without_none(declared: Any) -> Any:
    return next(each for each in getattr(declared, "__args__", [declared]) if each is not type(None))

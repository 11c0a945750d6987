"""What a cell may hold: JSON values that every later stage can store and send."""

import ast
import datetime
import json
import math
import re
import warnings
from collections import Counter
from decimal import Decimal
from typing import Any
from uuid import UUID

from sparring.records import SparringError

MAX_CHARACTERS = 16_000_000
MAX_DEPTH = 64
_TOO_DEEP = f"it is nested more than {MAX_DEPTH} levels deep, which is the limit. Flatten it."

_TAG = re.compile(r"[\w./-]{0,40}", re.ASCII)
_OPENS = re.compile(r"\s*[\[{]")
# A string, and whether another follows it with no comma, as NumPy prints them; or NumPy's wrapping of a list.
_PRINTED = re.compile(
    r"""('(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")(\s++(?=['"]))?|array\(|,\s*+dtype=\w+\)|(?<=\])\)""", re.DOTALL
)
_LONGEST_PRINTED = 1_000_000  # characters; Python's parser takes a hundred times that in memory


class Unusable(SparringError):
    """A row that is no seed we can debate or grade, though the rows around it may be."""


class Cells(dict[str, Any]):
    """A row of a CSV file or a workbook, where a list or an object can only be written as text."""


class Written(str):
    """A JSON fraction as it was written, so that the gold answer 1.50 does not become 1.5."""


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs):
        ((repeated, _),) = Counter(key for key, _ in pairs).most_common(1)
        raise SparringError(f"the key {shown(repeated)} is given twice in one object. Keep one.")
    return found


_JSON = json.JSONDecoder(parse_float=Written, object_pairs_hook=_without_repeats)


def json_at(text: str, start: int) -> tuple[Any, int]:
    """The JSON value that begins at `start`, and where it ends. Bad syntax raises `json.JSONDecodeError`."""
    try:
        return _JSON.raw_decode(text, start)
    except RecursionError:
        raise SparringError(_TOO_DEEP) from None
    except json.JSONDecodeError:
        raise
    except ValueError as error:
        raise SparringError("a number has too many digits. Put it in quotes.") from error


def parse_json(text: str) -> Any:
    """One JSON value on one line or in one cell."""
    text = text.strip()
    try:
        value, end = json_at(text, 0)
        if end < len(text):
            raise json.JSONDecodeError("Extra data", text, end)
    except json.JSONDecodeError as error:
        near = shown(text[max(0, error.pos - 20) : error.pos + 20])
        raise SparringError(f"this is not JSON ({error.msg}: character {error.pos + 1}, in {near}). Fix it.") from error
    return value


def structured(cell: Any) -> Any:
    """The list or object that a text spells, in JSON or as Python and NumPy print it. Anything else as it is."""
    if type(cell) is not str or not _OPENS.match(cell):
        return cell
    try:
        return parse_json(cell)
    except SparringError:
        if len(cell) > _LONGEST_PRINTED:
            return cell
    try:
        with warnings.catch_warnings(action="ignore"):  # about LaTeX's backslashes
            source = _PRINTED.sub(lambda found: (found[1] or "") + ("," if found[2] else ""), cell.strip())
            value = ast.literal_eval(source)
        return json_value(value) if isinstance(value, list | dict) else cell
    except (SparringError, SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        return cell


def is_tag(text: str) -> bool:
    """Whether it is one plain word or code, which labels a row and tells a model nothing."""
    return _TAG.fullmatch(text.strip()) is not None


def items_of(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def json_value(value: Any, depth: int = 0) -> Any:
    kind = type(value)
    if kind is str:
        return storable(value)
    if value is None or kind is int or kind is bool:
        return value
    if depth >= MAX_DEPTH:
        raise SparringError(_TOO_DEEP)
    if isinstance(value, dict):
        return {storable(str(key)): json_value(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [json_value(item, depth + 1) for item in value]
    if isinstance(value, float | Written):
        return float(value) if math.isfinite(float(value)) else None
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, Decimal | UUID | datetime.timedelta):
        return str(value)
    advice = ", or name the column of images with task.columns.images=NAME" if kind is bytes else ""
    raise SparringError(f"it holds {kind.__name__}, which is not text or JSON. Remove the column{advice}.")


def text_value(value: Any) -> str | None:
    """A prompt, id or gold answer as it was typed; None for a blank."""
    if isinstance(value, str):
        return storable(str(value)) if value and not value.isspace() else None
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return None
    if isinstance(value, bool):
        return json.dumps(value)
    if isinstance(value, float) and not value.is_integer():
        return str(float(f"{value:.15g}"))  # a computed 0.1 + 0.2 is 0.3
    if isinstance(value, int | float | Decimal | UUID):
        return str(value)
    if isinstance(value, datetime.date | datetime.time | datetime.timedelta):
        raise SparringError(
            f"it is stored as a date or time ({value}), so what was typed is lost. Format it as text and type it again."
        )
    raise SparringError(f"it must be text or a number, not {shown(value)}. Fix it, or see task.columns.")


def storable(text: str) -> str:
    if len(text) > MAX_CHARACTERS:
        raise SparringError(f"it is longer than {MAX_CHARACTERS:,} characters, which is the limit. Shorten it.")
    if "\0" in text:
        raise SparringError("it holds a NUL character (\\u0000). Remove it.")
    if not (text.isascii() or is_unicode(text)):
        raise SparringError("it holds half of a surrogate pair, such as an emoji cut in two. Remove it.")
    return text


def is_unicode(text: str) -> bool:
    try:
        return text.isascii() or bool(text.encode())
    except UnicodeEncodeError:
        return False


def shown(value: object) -> str:
    """A user's value, short and printable enough for a message."""
    text = repr(value)
    return text if len(text) <= 80 else f"{text[:77]}..."

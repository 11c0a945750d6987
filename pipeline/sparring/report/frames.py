"""Transcripts as narrow data frames, a batch of whole seeds at a time. Whole replies are never read."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, cast

import msgspec
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import xxhash
from numpy.typing import NDArray

from sparring.checks import task_type
from sparring.curate.splits import constraint_kinds
from sparring.records import Act, Grade, Outcome, Seed, Turn
from sparring.records.arrow import schema_of
from sparring.records.transcript import disputed

BATCH_DEBATES = 4096
NONE = -1  # in a column that names a turn

_TURN_FIELDS = (
    *("role", "model", "act", "stop", "quotes", "told", "about", "parent", "answer", "passed", "verdict.status"),
    *("review.approves", "review.grade", "score", "criterion", "usage", "cost_usd", "borrowed"),
)
COLUMNS = [
    *("format_version", "seed", "outcome", "answer_turn", "verified", "cost_usd"),
    *(f"turns.list.element.{name}" for name in _TURN_FIELDS),
]
_TURN = schema_of(Turn)
_decode_seed = msgspec.json.Decoder(Seed).decode


@dataclass(frozen=True)
class Batch:
    """The debates and turns of some whole seeds."""

    debates: pd.DataFrame  # one whose answer is `disputed` is not `verified`
    turns: pd.DataFrame  # `debate` is a row of `debates`; `about` and `heard` are rows of `turns`


def batches(tables: Iterable[pa.Table], checker: str = "") -> Iterator[Batch]:
    """A seed's debates are adjacent. Under another `checker` it is another seed, as its labels cannot be compared."""
    waiting: list[pa.Table] = []
    for table in tables:
        waiting.append(_with_seed_keys(table, checker))
        if sum(map(len, waiting)) >= BATCH_DEBATES:
            table = pa.concat_tables(waiting)
            keys = table["seed"].to_numpy()
            if changes := np.flatnonzero(keys[1:] != keys[:-1])[-1:].tolist():
                yield _batch(table.slice(0, changes[0] + 1))
                waiting = [table.slice(changes[0] + 1)]
    if waiting:
        yield _batch(pa.concat_tables(waiting))


def _with_seed_keys(table: pa.Table, checker: str) -> pa.Table:
    """A seed may hold images or a long document, so it gives way at once to its fingerprint and its kinds of check."""
    seeds = table["seed"].combine_chunks().cast(pa.binary()).dictionary_encode()
    texts, salt = seeds.dictionary.to_pylist(), xxhash.xxh3_64_intdigest(checker.encode())
    keys = pa.array([xxhash.xxh3_64_intdigest(text, salt) for text in texts], pa.uint64())
    kinds, has_one_result = zip(*(_traits_of(_decode_seed(text)) for text in texts), strict=True)
    table = table.drop_columns("seed").append_column("seed", keys.take(seeds.indices))
    table = table.append_column("has_one_result", pa.array(has_one_result).take(seeds.indices))
    return table.append_column("kinds", pa.array(kinds, pa.list_(pa.string())).take(seeds.indices))


def _traits_of(seed: Seed) -> tuple[list[str], bool]:
    return list(constraint_kinds(seed)), task_type(seed) == "result"


def _batch(table: pa.Table) -> Batch:
    lists = table["turns"].combine_chunks()
    lengths = pc.list_value_length(lists).to_numpy()
    starts = np.cumsum(lengths) - lengths
    turns = _turns(lists.flatten(), np.repeat(np.arange(len(table)), lengths), np.repeat(starts, lengths))
    debates = pd.DataFrame(
        {
            "seed": table["seed"].to_numpy(),
            "kinds": table["kinds"].to_pandas(types_mapper=pd.ArrowDtype),
            "has_one_result": _filled(table["has_one_result"], False),
            "outcome": _names(table["outcome"].combine_chunks()),
            "checked": table["verified"].is_valid().to_numpy(),
            "verified": _filled(table["verified"], False),
            "paid_usd": _filled(table["cost_usd"], 0.0),
            "start": starts,
            "answer": _row_of(table["answer_turn"], starts),
        }
    )
    debates["disputed"] = debates["answer"].isin(np.flatnonzero(turns["disputed"]))
    debates["verified"] &= ~debates["disputed"]
    debates["won"] = _winning_turn(debates, turns, starts + lengths - 1)
    won = np.repeat(debates["won"].to_numpy(), lengths)
    turns["after_the_win"] = (won != NONE) & (np.arange(len(turns)) > won)
    return Batch(debates, turns)


def _turns(turns: pa.StructArray, debate: NDArray[np.int64], start: NDArray[np.int64]) -> pd.DataFrame:
    def field(path: str) -> pa.Array:
        if path in _TURN.names and path not in turns.type.names:  # the file is older than the field
            return pa.nulls(len(turns), _TURN.field(path).type)
        return pc.struct_field(turns, path.split("."))

    quotes = field("quotes")
    first_quote = pc.list_slice(quotes, 0, 1, return_fixed_size_list=True).values
    columns: dict[str, Any] = {
        "debate": debate,
        **{name: _names(field(name)) for name in ("role", "model", "act", "stop", "criterion")},
        "status": _names(field("verdict.status")),
        "grade": _names(field("review.grade")),
        "approves": _filled(field("review.approves"), False),
        "about": _row_of(field("about"), start),
        "heard": _row_of(first_quote, start),
        "told": pc.list_value_length(field("told")).to_numpy() > 0,
        "answered": field("answer").is_valid().to_numpy(zero_copy_only=False),
        "passed": _filled(field("passed"), False),
        "failed": ~_filled(field("passed"), True),
        "score": _filled(field("score"), np.nan),
        **{name: _filled(field(f"usage.{name}"), 0) for name in ("input_tokens", "output_tokens", "reasoning_tokens")},
        "usd": _filled(field("cost_usd"), 0.0),
        "borrowed": _filled(field("borrowed"), False),
    }
    columns["tokens"] = columns["input_tokens"] + columns["output_tokens"]
    columns["disputed"] = np.zeros(len(turns), bool)
    if Grade.DISPUTE in columns["grade"].categories:  # only disputes need answers told apart
        columns["answer_code"] = _filled(field("answer").dictionary_encode().indices, NONE)
        columns["disputed"][_disputed_rows(columns, _row_of(field("parent"), start))] = True
    return pd.DataFrame(columns, copy=False)


class _Outline(msgspec.Struct, gc=False):
    """What `disputed` reads of a turn."""

    index: int
    about: int
    parent: int
    passed: bool
    answer: tuple[int, int]  # with its debate, so that one call can take many debates
    grade: Grade | None


def _disputed_rows(turns: dict[str, Any], parent: NDArray[np.int64]) -> list[int]:
    debate, grade = turns["debate"], turns["grade"]
    rows = np.flatnonzero(np.isin(debate, debate[grade == Grade.DISPUTE]))
    links = (column.tolist() for column in (rows, turns["about"][rows], parent[rows], turns["passed"][rows]))
    answers = zip(debate[rows].tolist(), turns["answer_code"][rows].tolist(), strict=True)
    grades = np.array([*map(Grade, grade.categories), None], object)[grade.codes[rows]]
    return list(disputed(cast(list[Turn], list(map(_Outline, *links, answers, grades)))))


def _winning_turn(debates: pd.DataFrame, turns: pd.DataFrame, last: NDArray[np.int64]) -> NDArray[np.int64]:
    """The turn after which a verified debate could have been stopped with its answer.

    Under a referee that is the answer, or the last rival to it, as in a vote. Otherwise nobody knows until the end.
    """
    debate, answer = turns["debate"].to_numpy(), debates["answer"].to_numpy()
    rivals = np.flatnonzero((turns["act"] == Act.PROPOSAL).to_numpy() & (turns["about"].to_numpy() != answer[debate]))
    settled = answer.copy()
    np.maximum.at(settled, debate[rivals], rivals)
    return np.where(debates["verified"], np.where(debates["outcome"] == Outcome.SOLVED, settled, last), NONE)


def _row_of(index: pa.Array, start: NDArray[np.int64]) -> NDArray[np.int64]:
    within = _filled(index, NONE)
    return np.where(within == NONE, NONE, start + within)


def _filled(values: pa.Array, default: object) -> NDArray[Any]:
    filled: NDArray[Any] = values.fill_null(default).to_numpy(zero_copy_only=False)
    return filled


def _names(values: pa.Array) -> pd.Categorical:
    encoded = values.dictionary_encode()
    return pd.Categorical.from_codes(_filled(encoded.indices, NONE), encoded.dictionary.to_pylist(), validate=False)

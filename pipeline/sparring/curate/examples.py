"""The `trainset` view as DSPy examples, and the metric that scores a program on them."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import dspy
import msgspec

from sparring.checks import answer_form, marked_answer
from sparring.curate.exclusions import current_dataset_in
from sparring.curate.formats import read_rows
from sparring.curate.images import COLUMN, data_uri, images_of
from sparring.curate.rewards import SEED_COLUMNS, Function, grader_for, names_of, seed_of
from sparring.curate.rows import MODEL_LABELLED
from sparring.curate.summary import read_summary
from sparring.records import SparringError, Status

GRADING = "sparring"  # the field of an example that `metric` reads; never an input
_GRADING_COLUMNS = (*SEED_COLUMNS, "prompt", "approves")
_INPUTS = (COLUMN, "prompt", "proposal")


class Score(dspy.Prediction):  # type: ignore[misc]
    """Bootstrapping takes a metric's truth as its verdict, and a plain Prediction would always be true."""

    def __bool__(self) -> bool:
        return bool(self.score)


def load_trainset(
    folder: str | os.PathLike[str],
    split: str = "train",
    *,
    seat: str | None = None,
    fields: Mapping[str, str] | None = None,
    checker: Function | None = None,
    check_kinds: Sequence[Function] = (),
    model_labelled: bool = False,
) -> list[dspy.Example]:
    """Examples from a run's or an export's dataset, with their inputs marked.

    With no `seat`, one a seed: `prompt -> answer`. For a seat that proposes, `prompt -> reply, answer`; for one that
    reviews, `prompt, proposal -> reply, approves`. `fields` renames them, as in `{"prompt": "question"}`.
    `checker` and `check_kinds` are your own, where the run had any. `model_labelled` adds the answers that only a judge
    vouches for, which need a metric of your own. Where the seeds had images, `images` is one more input.
    """
    code = dict(zip(("checker", "check_kinds"), names_of(checker, check_kinds), strict=True))
    rows = _rows_of(current_dataset_in(Path(folder)), split)
    rows = [row for row in rows if model_labelled or row.get("label_source") != MODEL_LABELLED]
    if not rows:
        raise SparringError(
            f"The trainset's {split} split is all model-labelled, and sparring.metric cannot score a seed that has no "
            "checker. Pass model_labelled=True, and use a metric of your own."
        )
    if seat is None:
        answers = {(row["seed_id"], row["prompt"], images_of(row)): row for row in rows if row["proposal"] is None}
        return [_example(row, ("prompt", "answer"), fields or {}, code) for row in answers.values()]
    if seat not in (seats := sorted({row["seat"] for row in rows})):
        raise SparringError(f"The trainset's {split} split has no seat {seat!r}. It has: {', '.join(seats)}.")
    return [_example(row, _fields_of(row), fields or {}, code) for row in rows if row["seat"] == seat]


def metric(example: Any, prediction: Any, trace: Any = None, pred_name: Any = None, pred_trace: Any = None) -> Score:
    """1 if the checker passes the prediction, or a critic's verdict is right, else 0; with feedback for GEPA."""
    if GRADING not in example:
        raise SparringError("sparring.metric scores only examples that come from sparring.load_trainset.")
    grading = msgspec.json.decode(example[GRADING])
    field = grading["output"]
    if (given := prediction.get(field)) is None:
        return Score(score=0.0, feedback=f"The prediction has no `{field}`.")
    if grading["approves"] is not None:
        if str(given).strip().lower() == str(grading["approves"]).lower():
            return Score(score=1.0, feedback="The verdict is right.")
        truth = "passes" if grading["approves"] else "fails"
        return Score(score=0.0, feedback=f"The proposal {truth} its checks, so `{field}` is {grading['approves']}.")
    seed, text = seed_of(grading, grading["prompt"], grading["checker"]), str(given)
    grader = grader_for(seed, grading["checker"], grading.get("checker_timeout_s"), (*grading.get("check_kinds", ()),))
    verdict = grader.grade(seed, text)[1]
    if verdict and verdict.unread and answer_form(seed) != "whole" and marked_answer(text) is None:
        verdict = grader.grade(seed, f"<answer>{text}</answer>")[1]  # the field is the answer, even of many paragraphs
    assert verdict is not None
    if verdict.status is Status.ERROR:
        raise SparringError(f"The checker broke on seed {grading['seed_id']}: {'; '.join(verdict.findings)}")
    feedback = "; ".join(verdict.findings + verdict.sense_findings) or "The answer passes every check."
    return Score(score=float(verdict.passed), feedback=feedback)


def _rows_of(dataset: Path, split: str) -> list[dict[str, Any]]:
    splits = read_summary(dataset).rows.get("trainset", {})
    if split not in splits:
        held = f"It has: {', '.join(splits)}." if splits else "Its card says why."
        raise SparringError(f"{dataset} has no trainset rows in a split {split!r}. {held}")
    return [row for rows in read_rows(dataset, "trainset", split) for row in rows]


def _fields_of(row: dict[str, Any]) -> tuple[str, ...]:
    return ("prompt", "reply", "answer") if row["proposal"] is None else ("prompt", "proposal", "reply", "approves")


def _example(row: dict[str, Any], own: tuple[str, ...], renames: Mapping[str, str], code: dict[str, Any]) -> Any:
    """The last of the `own` fields is the one that `metric` scores."""
    if COLUMN in row:
        own, row = (COLUMN, *own), row | {COLUMN: tuple(dspy.Image(data_uri(image)) for image in images_of(row))}
    names = {field: renames.get(field, field) for field in own}
    if renames.keys() - own or len({*names.values(), GRADING}) <= len(own):
        raise SparringError(f"fields= may rename only {', '.join(own)}, each to a name of its own.")
    values = {names[field]: row[field] for field in own}
    # The seed's own system prompt is part of its task.
    values[names["prompt"]] = f"{row['seed_system']}\n\n{row['prompt']}" if row["seed_system"] else row["prompt"]
    grading = {column: row[column] for column in _GRADING_COLUMNS if column in row}
    grading |= {"output": names[own[-1]], **code}
    values[GRADING] = msgspec.json.encode(grading).decode()  # as text, because optimisers hash examples
    return dspy.Example(values).with_inputs(*(names[field] for field in own if field in _INPUTS))

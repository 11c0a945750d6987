"""The columns of each view. Arrow schemas are derived from these types."""

from typing import TypedDict

import msgspec

from sparring.curate.groups import Candidate, DebateTurn, SeedGroup
from sparring.records import Message

CHECKER_VERIFIED, MODEL_LABELLED = "checker-verified", "model-labelled"


class Row(msgspec.Struct, kw_only=True, gc=False):
    """The columns that every view has."""

    seed_id: str
    columns: str  # the seed's other columns, as JSON

    def texts(self) -> tuple[list[Message], list[str]]:
        """The prompt, and the replies to it that the row holds, the target first."""
        raise NotImplementedError


class TracedRow(Row, kw_only=True):
    """A row that names the turn that it came from."""

    debate_id: str
    turn: int
    model: str
    label_source: str | None


class Trace(TypedDict):
    """The columns of a `TracedRow`, as keywords."""

    seed_id: str
    columns: str
    debate_id: str
    turn: int
    model: str
    label_source: str | None


def trace_of(candidate: Candidate, reply: DebateTurn) -> Trace:
    return {
        "seed_id": reply.debate.seed_id,
        "columns": candidate.group.columns,
        "debate_id": reply.debate.debate_id,
        "turn": reply.turn.index,
        "model": reply.turn.model,
        "label_source": _label_source(candidate),
    }


def _label_source(candidate: Candidate) -> str | None:
    if candidate.kind == "dialogue" and not candidate.must_pass:
        return None
    return MODEL_LABELLED if candidate.model_labelled else CHECKER_VERIFIED


class Grading(TypedDict):
    """The columns from which a seed can be graded again."""

    checks: str  # JSON
    gold: str | None
    seed_system: str | None
    sense: bool
    custom_checker: bool  # only whether there is one: to name it would be to run code that a dataset chose
    checker_timeout_s: float


def grading_of(group: SeedGroup) -> Grading:
    return {
        "checks": msgspec.json.encode(group.seed.checks).decode(),
        "gold": group.seed.answer,
        "seed_system": group.seed.system,
        "sense": group.seed.sense,
        "custom_checker": group.grader.checker is not None,
        "checker_timeout_s": group.grader.timeout_s,
    }


class CompletionRow(TracedRow):
    """A prompt and one reply to it."""

    prompt: list[Message]
    completion: list[Message]

    def texts(self) -> tuple[list[Message], list[str]]:
        return self.prompt, [self.completion[0].content]


class DroppedRow(msgspec.Struct):
    """A row that a filter dropped, and why."""

    view: str
    kind: str
    filter: str
    reason: str
    seed_id: str
    debate_id: str | None
    turn: int | None
    model: str | None
    text: str  # the turn's answer if it has one, else how it begins


def said(text: str) -> list[Message]:
    return [Message("assistant", text)]

"""Turns in which a seat used tools, in the tool-calling form that TRL and chat templates take."""

from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter
from typing import Any

import msgspec

from sparring.curate.groups import Candidate, SeedGroup
from sparring.curate.rows import TracedRow, trace_of
from sparring.curate.settings import DatasetSettings
from sparring.curate.targets import Unfit, objected_to, prompt_and_targets, require_true
from sparring.records import Message, Step, Turn
from sparring.records.arrow import JsonTexts


class ToolsRow(TracedRow):
    """A row of `tools`."""

    prompt: list[Message]
    completion: JsonTexts  # messages, whose keys differ by role
    tools: str  # their schemas, as JSON
    kind: str

    def texts(self) -> tuple[list[Message], list[str]]:
        return self.prompt, ["\n".join(self.completion)]


HOLDS = "One verified turn that used tools a row: its calls, their results and its reply."


def candidates(group: SeedGroup, settings: DatasetSettings) -> Iterator[Candidate]:
    for reply in group.proposals:
        if reply.turn.tools and _uses(reply.turn):
            yield Candidate(
                "revision" if reply.earlier else "answer", group, reply, in_context=not reply.fresh, marks_suffice=True
            )
    for review in group.reviews:
        if review.turn.tools and _uses(review.turn):
            yield Candidate("critique", group, review, in_context=True)


def row_of(candidate: Candidate, settings: DatasetSettings) -> ToolsRow:
    assert candidate.target is not None
    turn = candidate.target.turn
    # To keep a failure would teach it, and to cut it out would leave later steps that lean on nothing.
    if any(step.failed for step in _last_try(turn)):
        raise Unfit("one of its calls or tools failed")
    prompt, (text,) = prompt_and_targets(candidate, settings)
    uses = _uses(turn)
    for together in uses:  # a model may guess a result before it asks for it
        require_true(candidate.group, together[0].thought, objected_to(candidate.target))
    messages = [message for together in uses for message in _exchange(together)]
    completion = [msgspec.json.encode(message).decode() for message in (*messages, Message("assistant", text))]
    return ToolsRow(prompt, completion, turn.tools or "[]", candidate.kind, **trace_of(candidate, candidate.target))


def _last_try(turn: Turn) -> tuple[Step, ...]:
    starts = (place + 1 for place, step in enumerate(turn.steps) if step.kind == "check" and step.failed)
    return turn.steps[max(starts, default=0) :]


def _uses(turn: Turn) -> list[list[Step]]:
    """The uses that each model call asked for together."""
    offered = {tool["function"]["name"] for tool in msgspec.json.decode(turn.tools or "[]")}
    runs = groupby(_last_try(turn), attrgetter("kind"))
    uses = ([step for step in run if step.name in offered] for kind, run in runs if kind == "tool")
    return [together for together in uses if together]


def _exchange(together: list[Step]) -> list[dict[str, Any]]:
    calls = [
        {"type": "function", "function": {"name": step.name, "arguments": msgspec.Raw(step.given)}} for step in together
    ]
    results = [{"role": "tool", "name": step.name, "content": step.result} for step in together]
    return [{"role": "assistant", "content": together[0].thought, "tool_calls": calls}, *results]

"""Filters for rows that lean on a document or a tool which they do not hold. A student would learn to make it up."""

import re

from sparring.curate.groups import Candidate
from sparring.curate.rows import Row
from sparring.programs.toolbox import TOOLS
from sparring.records import Turn

_SANDBOX = "python"
_EXEMPT = ("tools", "dialogues")  # the one holds the calls, and the other is not for training
_FROM_THE_PROMPT_ALONE = {*TOOLS, _SANDBOX}
_TOOL_TALK = re.compile(rf"\b(?:tools?|calculator|count_letter|repl)\b|\b(?:{'|'.join(TOOLS)})[`(]", re.IGNORECASE)


def context(candidate: Candidate) -> str | None:
    group = candidate.group
    if not (group.has_programs and group.seed.context):
        return None
    if candidate.view == "tools" and candidate.target and _SANDBOX in _used_in(candidate.target.turn):
        return None
    return "a program read its context, which the row would not hold"


def own_tool(candidate: Candidate) -> str | None:
    """A user's tool may know what no prompt says, and the debate's later turns may repeat it."""
    if not candidate.group.has_programs or candidate.target is None or candidate.view in _EXEMPT:
        return None
    for turn in candidate.target.debate.turns[: candidate.target.turn.index + 1]:
        if turn.tools and (own := _used_in(turn) - _FROM_THE_PROMPT_ALONE):
            return f"it may rest on what {min(own)} returned, which the row would not hold"
    return None


def tool_talk(candidate: Candidate, row: Row) -> str | None:
    if not (candidate.target and candidate.target.turn.tools) or candidate.view in _EXEMPT:
        return None
    task = candidate.group.seed.prompt.lower()
    talk = (found for reply in row.texts()[1] for found in _TOOL_TALK.findall(reply) if found.lower() not in task)
    return next((f'it speaks of a tool that the row does not call: "{found}"' for found in talk), None)


def _used_in(turn: Turn) -> set[str]:
    return {step.name for step in turn.steps if step.kind == "tool"}

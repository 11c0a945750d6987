"""What the judge's marks say of an answer. They can drop a verified one, and they alone label an unchecked one."""

from collections.abc import Mapping

from sparring.curate.groups import DebateTurn
from sparring.protocols import Criterion


def shortfall(reply: DebateTurn, least: Mapping[Criterion, float | None]) -> str | None:
    """Why the marks keep this answer out, if they do. A criterion whose least mark is None is not read."""
    turns = reply.debate.turns
    marks = {turn.criterion: turn for turn in turns if turn.criterion}  # a repair replaces the mark before it
    if reply.unchecked and ("quality" not in marks or least.get("quality") is None):
        return "it has no checker, and no quality mark that counts"
    for criterion, minimum in least.items():
        if minimum is None or (mark := marks.get(criterion)) is None:
            continue
        if mark.about is None or turns[mark.about].answer != reply.turn.answer:
            return "the judge marked another answer of its debate"
        if mark.score is None:
            return f"its {criterion} mark is unreadable"
        if mark.score < minimum:
            return f"its {criterion} mark is {mark.score:g}, under {minimum:g}"
    return None

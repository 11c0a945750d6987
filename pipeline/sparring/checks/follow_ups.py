"""What there is to grade in a turn that follows an earlier answer: a marked solution, a restated answer, or talk."""

import re

from sparring.checks.answers import marked_answer
from sparring.checks.commands import without_command
from sparring.checks.rubric import answer_form
from sparring.records import Seed, Turn

_SOLUTION = re.compile(r"<solution>(?!\W{0,2}(?:tags?|and)\b)", re.IGNORECASE)
_SOLUTION_END = re.compile(r"</solution>", re.IGNORECASE)
_TELLING_WORD = re.compile(r"\w{4,}")
_BREAK = re.compile(r"\n|(?<=[.!?:]) ")
_LEAST_SHARED, _MOSTLY = 0.4, 0.6


def split_solution(text: str, seed: Seed) -> tuple[str, str] | None:
    """What a reply says to the other seats, and the solution that it marks as standing alone, if it marks one."""
    if "olution>" not in text or "<solution" in seed.prompt or len(parts := _SOLUTION.split(text)) == 1:
        return None
    inside, *after = _SOLUTION_END.split(without_command(parts[-1]), maxsplit=1)
    if after and answer_form(seed) != "whole" and marked_answer(inside) is None and marked_answer(after[0]):
        inside = f"{inside.rstrip()}\n\n{after[0].lstrip()}"  # its answer follows the closing tag
    return parts[0].strip(), inside.strip("\r\n").rstrip().removeprefix(" ")


def offered(turn: Turn, seed: Seed) -> str:
    """The part of a proposal that is graded."""
    parts = split_solution(turn.text, seed)
    return parts[1] if parts else turn.text


def restates(answer: str | None, proposal: Turn) -> bool:
    """Whether an answer, given alone, is one that the proposal already held, so that its working leads there."""
    held = proposal.answer or proposal.text[-300:]
    return answer is not None and re.search(rf"(?<![\w.,/-]){re.escape(answer)}(?![\w/]|[.,]\d)", held) is not None


def is_remark(turn: Turn, standing: Turn, seed: Seed) -> bool:
    """Whether it only talks about the standing answer. "It needs no change" has no comma, and must not pass for that.

    When in doubt it is a remark: a right answer missed costs a turn, and talk that passes poisons a dataset.
    """
    if split_solution(turn.text, seed):
        return False
    if answer_form(seed) != "whole":
        knows_the_form = marked_answer(standing.text) is not None
        newly_closing = turn.command is not None and standing.command is None
        return marked_answer(turn.text) is None and (knows_the_form or newly_closing)
    reply, earlier = without_command(turn.text).casefold(), (standing.answer or "").casefold()
    is_a_rewrite = _share_of(reply, earlier) > _LEAST_SHARED
    return not is_a_rewrite and (turn.command is not None or 2 * len(reply) < len(earlier))


def is_an_edit(text: str, earlier: str) -> bool:
    """Whether a text begins and ends in an earlier one's words, and so has no talk before or after it."""
    parts = [part for part in _BREAK.split(without_command(text).casefold()) if part.strip()]
    return bool(parts) and min(_share_of(part, earlier.casefold()) for part in (parts[0], parts[-1])) > _MOSTLY


def _share_of(text: str, earlier: str) -> float:
    words = set(_TELLING_WORD.findall(text))
    return len(words.intersection(_TELLING_WORD.findall(earlier))) / len(words) if words else 0

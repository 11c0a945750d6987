"""Telling a new answer from talk about the old one. "It needs no change" has no comma, and must not pass for that."""

import re

from sparring.checks import marked_answer, without_command
from sparring.records import Turn

_TELLING_WORD = re.compile(r"\w{4,}")
_LEAST_SHARED = 0.4


def is_remark(turn: Turn, standing: Turn, *, whole_reply: bool) -> bool:
    """When in doubt it is a remark: a right answer missed costs a turn, and talk that passes poisons a dataset."""
    if not whole_reply:
        knows_the_form = marked_answer(standing.text) is not None
        newly_closing = turn.command is not None and standing.command is None
        return marked_answer(turn.text) is None and (knows_the_form or newly_closing)
    reply, earlier = without_command(turn.text).casefold(), (standing.answer or "").casefold()
    words = set(_TELLING_WORD.findall(reply))
    is_a_rewrite = len(words.intersection(_TELLING_WORD.findall(earlier))) > _LEAST_SHARED * len(words)
    return not is_a_rewrite and (turn.command is not None or 2 * len(reply) < len(earlier))

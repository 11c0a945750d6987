"""A debate's tries and the checks of them as thinking, and then the verified answer."""

import re
from collections.abc import Iterator

from sparring.checks.reviews import without_markup
from sparring.curate.critics import is_sound
from sparring.curate.groups import Candidate, DebateTurn, SeedGroup
from sparring.curate.markup import FINAL_ANSWER, names_of, stray_mark, stray_name, without_marks, working_in
from sparring.curate.rows import CompletionRow, TracedRow, trace_of
from sparring.curate.settings import DatasetSettings
from sparring.curate.targets import (
    Unfit,
    answer,
    bare_task,
    findings_in_words,
    require_alone,
    require_true,
    system_of,
    with_system,
)
from sparring.curate.templates import ThinkingMessage, best_form, thought
from sparring.records import Grade, Message


class ThinkingRow(TracedRow):
    """A row of `reasoning` that holds its thinking in fields of its own."""

    prompt: list[Message]
    completion: list[ThinkingMessage]

    def texts(self) -> tuple[list[Message], list[str]]:
        return self.prompt, [thought("plain", self.completion[0].thinking, self.completion[0].content).content]


HOLDS = (
    "Each wrong try with what a critic or the checker found in it, then the right working and the verified answer. "
    "It is put together from the debate's visible turns, and is no model's own chain of thought."
)
_ADDRESSED = re.compile(r"\byour?\b", re.IGNORECASE)


def candidates(group: SeedGroup, settings: DatasetSettings) -> Iterator[Candidate]:
    for best, replies in group.best_answers():
        steps = _checked_tries(group, replies[: best.turn.index], settings) if best.turn.passed else []
        yield Candidate("reasoning", group, best, borrows=tuple(steps))


def row_of(candidate: Candidate, settings: DatasetSettings) -> CompletionRow | ThinkingRow:
    group, target = candidate.group, candidate.target
    assert target is not None
    form = best_form(settings.filters.tokenizer) if settings.reasoning.format == "auto" else settings.reasoning.format
    system = system_of(group, target, settings)
    instructions = f"{system}\n{group.seed.prompt}"
    if form == "plain" and group.task_type == "whole":
        raise Unfit("the task's instructions cover the whole reply, which leaves no room for thinking in plain text")
    final = answer(group, target, instructions, worked=False, alone=True)
    thinking = "\n\n".join(filter(None, [*_thoughts(candidate), _working(group, target)]))
    if not thinking:
        raise Unfit("it has no working and no checked try, so there is no thinking to show")
    if mark := stray_mark(thinking, ""):
        raise Unfit(f"its thinking holds {mark}")
    if form == "plain":
        if group.is_code or group.asks_for_box:  # the solution marks its own answer, which is not to stand twice
            thinking = "\n\n".join(filter(None, _thoughts(candidate)))
            final = answer(group, target, instructions, worked=True, alone=True)
        elif final == target.turn.answer:
            final = f"{FINAL_ANSWER}{final}"
        if not group.keeps_label(target, thought(form, thinking, final).content):
            raise Unfit("after its thinking, its answer no longer gets the same label")
    prompt, reply = with_system(system, bare_task(group)), thought(form, thinking, final)
    if isinstance(reply, ThinkingMessage):
        return ThinkingRow(prompt, [reply], **trace_of(candidate, target))
    return CompletionRow(prompt, [reply], **trace_of(candidate, target))


def _checked_tries(group: SeedGroup, replies: list[DebateTurn], settings: DatasetSettings) -> list[DebateTurn]:
    """Each different wrong try, followed by a right objection to it if there is one.

    Without one, the checker's findings serve only where a reader of the task could have found the same by counting.
    """
    steps: list[DebateTurn] = []
    seen: set[str | None] = set()
    for attempt in replies:
        if not attempt.wrong or attempt.turn.answer in seen or not _shown(group, attempt):
            continue
        reviews = (reply for reply in replies if reply.turn.review and reply.turn.about == attempt.turn.index)
        objection = next((review for review in reviews if _reads_as_a_check(group, review, settings)), None)
        if objection or group.task_type in ("prose", "whole"):
            steps += filter(None, [attempt, objection])
            seen.add(attempt.turn.answer)
    return steps


def _reads_as_a_check(group: SeedGroup, review: DebateTurn, settings: DatasetSettings) -> bool:
    """A later review leans on the earlier ones, and one that speaks to or of the author is not the author's thought."""
    turn = review.turn
    if turn.grade is not Grade.TRUE_OBJECTION or turn.parent is not None or not is_sound(group, review, settings):
        return False
    prose, others = without_markup(turn.text), names_of(review.debate.turns, turn.role)
    return not (_ADDRESSED.search(prose) or stray_name(prose, group.seed.prompt, others))


def _thoughts(candidate: Candidate) -> Iterator[str]:
    objected = {reply.turn.about for reply in candidate.borrows if reply.turn.review}
    for reply in candidate.borrows:
        if reply.turn.review:
            yield without_markup(reply.turn.text)
        else:
            yield _shown(candidate.group, reply)
            yield "" if reply.turn.index in objected else findings_in_words(reply.turn.verdict)


def _shown(group: SeedGroup, attempt: DebateTurn) -> str:
    """A wrong try as far as it stands alone. A bare wrong result shows nothing that a check could be about."""
    source = group.standalone(attempt)
    if source is None and group.task_type in ("result", "whole"):
        return ""
    text = without_marks(source or group.in_form(attempt.turn.answer or ""), label="")
    others = [] if attempt.fresh else names_of(attempt.debate.turns, attempt.turn.role)
    return "" if stray_name(text, group.seed.prompt, others) else text


def _working(group: SeedGroup, target: DebateTurn) -> str:
    source = group.standalone(target)
    if source is None and group.task_type == "result":
        raise Unfit("its working answers another seat, and it marks no solution that stands alone")
    steps = working_in(source, target.turn.answer or "") if source and group.task_type != "whole" else ""
    require_alone(group, target, steps)
    require_true(group, steps)
    return steps

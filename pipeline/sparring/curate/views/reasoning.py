"""A debate's tries and the checks of them as thinking, and then the verified answer."""

import re
from collections.abc import Iterator

from sparring.checks.reviews import without_markup
from sparring.curate.case import Case, Draft, Reply
from sparring.curate.critics import is_sound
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
    prompt: list[Message]
    completion: list[ThinkingMessage]

    def texts(self) -> tuple[list[Message], list[str]]:
        return self.prompt, [thought("plain", self.completion[0].thinking, self.completion[0].content).content]


HOLDS = (
    "Each wrong try with what a critic or the checker found in it, then the right working and the verified answer. "
    "It is put together from the debate's visible turns, and is no model's own chain of thought."
)
_ADDRESSED = re.compile(r"\byour?\b", re.IGNORECASE)


def drafts(case: Case, settings: DatasetSettings) -> Iterator[Draft]:
    for best, replies in case.best_answers():
        steps = _checked_tries(case, replies[: best.turn.index], settings) if best.turn.passed else []
        yield Draft("reasoning", case, best, borrows=tuple(steps))


def word(draft: Draft, settings: DatasetSettings) -> CompletionRow | ThinkingRow:
    case, target = draft.case, draft.target
    assert target is not None
    form = best_form(settings.filters.tokenizer) if settings.reasoning.format == "auto" else settings.reasoning.format
    system = system_of(case, target, settings)
    instructions = f"{system}\n{case.seed.prompt}"
    if form == "plain" and case.task_type == "whole":
        raise Unfit("the task's instructions cover the whole reply, which leaves no room for thinking in plain text")
    final = answer(case, target, instructions, worked=False, alone=True)
    thinking = "\n\n".join(filter(None, [*_thoughts(draft), _working(case, target)]))
    if not thinking:
        raise Unfit("it has no working and no checked try, so there is no thinking to show")
    if mark := stray_mark(thinking, ""):
        raise Unfit(f"its thinking holds {mark}")
    if form == "plain":
        final = f"{FINAL_ANSWER}{final}" if final == target.turn.answer else final
        if not case.keeps_label(target, thought(form, thinking, final).content):
            raise Unfit("after its thinking, its answer no longer gets the same label")
    prompt, reply = with_system(system, bare_task(case)), thought(form, thinking, final)
    if isinstance(reply, ThinkingMessage):
        return ThinkingRow(prompt, [reply], **trace_of(draft, target))
    return CompletionRow(prompt, [reply], **trace_of(draft, target))


def _checked_tries(case: Case, replies: list[Reply], settings: DatasetSettings) -> list[Reply]:
    """Each different wrong try, followed by a right objection to it if there is one.

    Without one, the checker's findings serve only where a reader of the task could have found the same by counting.
    """
    steps: list[Reply] = []
    seen: set[str | None] = set()
    for attempt in replies:
        if not attempt.wrong or attempt.turn.answer in seen or not _shown(case, attempt):
            continue
        reviews = (reply for reply in replies if reply.turn.review and reply.turn.about == attempt.turn.index)
        objection = next((review for review in reviews if _reads_as_a_check(case, review, settings)), None)
        if objection or case.task_type in ("prose", "whole"):
            steps += filter(None, [attempt, objection])
            seen.add(attempt.turn.answer)
    return steps


def _reads_as_a_check(case: Case, review: Reply, settings: DatasetSettings) -> bool:
    """A later review leans on the earlier ones, and one that speaks to or of the author is not the author's thought."""
    turn = review.turn
    if turn.grade is not Grade.TRUE_OBJECTION or turn.parent is not None or not is_sound(case, review, settings):
        return False
    prose, others = without_markup(turn.text), names_of(review.debate.turns, turn.role)
    return not (_ADDRESSED.search(prose) or stray_name(prose, case.seed.prompt, others))


def _thoughts(draft: Draft) -> Iterator[str]:
    objected = {reply.turn.about for reply in draft.borrows if reply.turn.review}
    for reply in draft.borrows:
        if reply.turn.review:
            yield without_markup(reply.turn.text)
        else:
            yield _shown(draft.case, reply)
            yield "" if reply.turn.index in objected else findings_in_words(reply.turn)


def _shown(case: Case, attempt: Reply) -> str:
    """A wrong try as far as it stands alone. A bare wrong result shows nothing that a check could be about."""
    source = case.standalone(attempt)
    if source is None and case.task_type in ("result", "whole"):
        return ""
    text = without_marks(source or attempt.turn.answer or "", label="")
    others = [] if attempt.fresh else names_of(attempt.debate.turns, attempt.turn.role)
    return "" if stray_name(text, case.seed.prompt, others) else text


def _working(case: Case, target: Reply) -> str:
    source = case.standalone(target)
    if source is None and case.task_type == "result":
        raise Unfit("its working answers another seat, and it marks no solution that stands alone")
    steps = working_in(source, target.turn.answer or "") if source and case.task_type != "whole" else ""
    require_alone(case, target, steps)
    require_true(case, steps)
    return steps

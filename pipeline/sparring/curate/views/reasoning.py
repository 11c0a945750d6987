"""A debate retold as one speaker's thinking: try, check, correct, and then the verified answer."""

from collections.abc import Iterator

from sparring.curate.case import Case, Draft, Reply
from sparring.curate.rows import CompletionRow, Row, said, trace_of
from sparring.curate.settings import DatasetSettings
from sparring.curate.talk import as_prose, in_first_person, stray_mark, stray_talk, without_talk
from sparring.curate.targets import Unfit, answer, system_of, with_system, working_of
from sparring.records import Grade, Message

ROW: type[Row] = CompletionRow
HOLDS = (
    "A debate as one speaker's thinking, then the verified answer. The thinking is assembled by template "
    "from visible working and the checker's findings: it is no model's own chain of thought."
)


def drafts(case: Case, settings: DatasetSettings) -> Iterator[Draft]:
    for conclusion, replies in case.best_answers():
        steps = _failed_steps(case, replies[: conclusion.turn.index]) if conclusion.turn.passed else []
        yield Draft("reasoning", case, conclusion, borrows=tuple(steps))


def word(draft: Draft, settings: DatasetSettings) -> CompletionRow:
    case, target, words = draft.case, draft.target, settings.reasoning
    assert target is not None
    task, system = case.seed.prompt, system_of(case, target, settings)
    instructions = f"{system}\n{task}"
    final = answer(case, target, instructions, worked=False, alone=True)
    if not draft.borrows and not working_of(target):
        raise Unfit("it passed at once with no working, so there is no thinking to show")
    thoughts = []
    for reply in draft.borrows:
        if verdict := reply.turn.verdict:
            findings = "; ".join(verdict.findings + verdict.sense_findings).rstrip(".")
            check = _objection_to(reply, draft) or f"{findings}."
            thoughts += [*_attempt(reply, task, words.attempt), f"{words.failed} {check} {words.retry}"]
    thinking = "\n\n".join([*thoughts, *_attempt(target, task, words.attempt), words.passed])
    if mark := stray_mark(thinking, ""):
        raise Unfit(f"its thinking holds {mark}")
    return CompletionRow(
        with_system(system, [Message("user", task)]),
        said(f"{words.opening}{thinking}{words.closing}{final}"),
        **trace_of(draft, target),
    )


def _failed_steps(case: Case, replies: list[Reply]) -> list[Reply]:
    """Each different wrong try. Where a gold answer leaves the checker little to say, the objections to them too."""
    tries: dict[str | None, Reply] = {}
    for reply in replies:
        if reply.wrong and (reply.fresh or not stray_talk(reply.turn.answer or "", case.seed.prompt, reply.others)):
            tries.setdefault(reply.turn.answer, reply)
    if case.seed.answer is None:
        return list(tries.values())
    tried = {reply.turn.index for reply in tries.values()}
    return [*tries.values(), *(reply for reply in replies if reply.turn.about in tried and _rightly_objects(reply))]


def _rightly_objects(reply: Reply) -> bool:
    review = reply.turn.review
    return review is not None and review.grade is Grade.TRUE_OBJECTION and not review.false_findings


def _objection_to(attempt: Reply, draft: Draft) -> str:
    for reply in draft.borrows:
        if reply.turn.review and reply.turn.about == attempt.turn.index:
            return in_first_person(without_talk(as_prose(reply.turn.text), draft.case.seed.prompt))
    return ""


def _attempt(reply: Reply, task: str, lead: str) -> list[str]:
    steps = working_of(reply)
    if steps and not reply.fresh:
        steps = without_talk(steps, task, reply.others)
    tried = f"{lead} {reply.turn.answer}"
    return [steps, tried] if steps else [tried]

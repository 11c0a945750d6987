"""One target turn a row, with what came before it as the prompt."""

from collections.abc import Iterator

from sparring.curate.case import Case, Draft, Reply
from sparring.curate.rows import CompletionRow, Row, said, trace_of
from sparring.curate.settings import DatasetSettings
from sparring.curate.targets import prompt_and_targets
from sparring.records import Grade


class SftRow(CompletionRow):
    kind: str


ROW: type[Row] = SftRow
HOLDS = "One target turn a row. `kind` is `answer`, `revision`, `critique` or `defence`."


def drafts(case: Case, settings: DatasetSettings) -> Iterator[Draft]:
    for conclusion, replies in case.conclusions():
        passing = [reply for reply in replies if reply.turn.passed]
        # A debate with no right answer still gets a draft, so that the funnel says why it gave no row.
        for reply in passing or [conclusion]:
            yield Draft("answer", case, reply, marks_suffice=True)
        for reply in passing:
            if reply.turn.about is None or not reply.revises:
                continue
            earlier = replies[reply.turn.about]
            if earlier.turn.passed is False:
                yield Draft("revision", case, reply, in_context=True)
            elif earlier.turn.answer == reply.turn.answer and _heard_false_objection(reply):
                yield Draft("defence", case, reply, in_context=True)
    for review in case.reviews:
        yield Draft("critique", case, review, in_context=True)


def word(draft: Draft, settings: DatasetSettings) -> SftRow:
    assert draft.target is not None
    prompt, (text,) = prompt_and_targets(draft, settings)
    return SftRow(prompt, said(text), draft.kind, **trace_of(draft, draft.target))


def _heard_false_objection(reply: Reply) -> bool:
    heard = (*reply.turn.quotes, reply.turn.parent)  # a seat that reviews itself has the objection in its history
    reviews = (reply.debate.turns[index].review for index in heard if index is not None)
    return any(review and review.grade is Grade.FALSE_OBJECTION for review in reviews)

"""Filters that read only what a transcript records about a row's turns."""

from collections.abc import Mapping, Sequence

from sparring.curate.case import Draft
from sparring.curate.critics import review_fault
from sparring.curate.marks import shortfall
from sparring.curate.settings import FilterSettings
from sparring.protocols import Criterion
from sparring.records import Outcome, Status, Stop


def whole_reply(draft: Draft) -> str | None:
    if draft.must_pass and draft.target and draft.target.turn.stop is not Stop.END:
        return f"the reply stopped as {draft.target.turn.stop}"
    return None


def verified(draft: Draft) -> str | None:
    if not draft.must_pass or draft.target is None:
        return None
    turn = draft.target.turn
    if draft.kind == "critique":
        return review_fault(draft.case, draft.target)
    if turn.verdict is None:
        return None if draft.model_labelled else "no checker gave a verdict"
    if turn.verdict.status is Status.ERROR:
        return "the checker broke"
    if turn.is_unread:
        return f"its answer was not read: {'; '.join(turn.verdict.findings)}"
    if turn.passed or (turn.verdict.status is Status.PASS and turn.verdict.sense_findings):
        return None  # the second is for `sense` to name
    return "; ".join(turn.verdict.findings) or "it failed its checks"


def sense(draft: Draft) -> str | None:
    verdict = draft.answer.turn.verdict if draft.answer else None
    return "; ".join(verdict.sense_findings) if verdict and verdict.sense_findings else None


def disputed(draft: Draft) -> str | None:
    reply = draft.answer or draft.judged
    return "a critic's objection to it stands, on a ground that no check covers" if reply and reply.disputed else None


def gave_way(draft: Draft) -> str | None:
    if draft.answer and draft.answer.gives_way and draft.in_context and draft.kind != "dialogue":
        return "it drops a right answer because of a false objection"
    return None


def false_feedback(draft: Draft) -> str | None:
    if draft.in_context and draft.target and (draft.target.misled or any(reply.misled for reply in draft.borrows)):
        return "its context holds feedback that the recheck showed to be false"
    return None


def models(settings: FilterSettings, draft: Draft) -> str | None:
    for reply in (draft.target, draft.rejected, *draft.borrows):
        if reply and reply is not draft.judged and not settings.allows(reply.turn.model):
            return f"written by {reply.turn.model}"
    return None


def outcomes(kept: Sequence[Outcome], draft: Draft) -> str | None:
    if draft.target and draft.target.debate.outcome not in kept:
        return f"the debate ended as {draft.target.debate.outcome}"
    return None


def approved(draft: Draft) -> str | None:
    if draft.answer is None:
        return None
    turns = draft.answer.debate.turns
    approvals = (turn.about for turn in turns if turn.review and turn.review.approves and turn.about is not None)
    # Another turn of the debate may have given the same answer.
    same = any(turns[about].answer == draft.answer.turn.answer for about in approvals)
    return None if same else "no critic approved it"


def marks(least: Mapping[Criterion, float | None], draft: Draft) -> str | None:
    reply = draft.judged if draft.judged and draft.judged.turn.passed else draft.answer
    return shortfall(reply, least) if reply and (draft.case.criteria or reply.unchecked) else None

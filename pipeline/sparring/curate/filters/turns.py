"""Filters that read only what a transcript records about a row's turns."""

from collections.abc import Sequence
from fnmatch import fnmatchcase

from sparring.curate.case import Draft
from sparring.records import Act, Grade, Outcome, Status, Stop, Turn


def whole_reply(draft: Draft) -> str | None:
    if draft.must_pass and draft.target and draft.target.turn.stop is not Stop.END:
        return f"the reply stopped as {draft.target.turn.stop}"
    return None


def verified(draft: Draft) -> str | None:
    if not draft.must_pass or draft.target is None:
        return None
    turn = draft.target.turn
    if draft.kind == "critique":
        return _review_fault(turn)
    if turn.verdict is None:
        return "no checker gave a verdict"
    if turn.verdict.status is Status.ERROR:
        return "the checker broke"
    if turn.passed or (turn.verdict.status is Status.PASS and turn.verdict.sense_findings):
        return None  # the second is for `sense` to name
    return "; ".join(turn.verdict.findings) or "it failed its checks"


def sense(draft: Draft) -> str | None:
    verdict = draft.answer.turn.verdict if draft.answer else None
    return "; ".join(verdict.sense_findings) if verdict and verdict.sense_findings else None


def false_feedback(draft: Draft) -> str | None:
    if draft.in_context and draft.target and (draft.target.misled or any(reply.misled for reply in draft.borrows)):
        return "its context holds feedback that the recheck showed to be false"
    return None


def models(patterns: Sequence[str], draft: Draft) -> str | None:
    for reply in (draft.target, draft.rejected, *draft.borrows):
        if reply and not any(fnmatchcase(reply.turn.model, pattern) for pattern in patterns):
            return f"written by {reply.turn.model}"
    return None


def outcomes(kept: Sequence[Outcome], draft: Draft) -> str | None:
    if draft.target and draft.target.debate.outcome not in kept:
        return f"the debate ended as {draft.target.debate.outcome}"
    return None


def approved(draft: Draft) -> str | None:
    if draft.answer is None or any(turn.review and turn.review.approves for turn in _turns_about(draft)):
        return None
    return "no critic approved it"


def score(least: float, draft: Draft) -> str | None:
    if draft.answer is None or not draft.case.judged:
        return None
    scores = [turn.score for turn in _turns_about(draft) if turn.act is Act.SCORE and turn.score is not None]
    if scores:
        return f"the judge scored it {min(scores):g}" if min(scores) < least else None
    judged = any(turn.act is Act.SCORE for turn in draft.answer.debate.turns)
    return "the judge gave it no readable score" if judged else None


def _turns_about(draft: Draft) -> list[Turn]:
    """Reviews and scores of the draft's answer, whichever turn of its debate gave that answer."""
    assert draft.target is not None
    turns, answer = draft.target.debate.turns, draft.target.turn.answer
    return [turn for turn in turns if turn.about is not None and turns[turn.about].answer == answer]


def _review_fault(turn: Turn) -> str | None:
    review = turn.review
    if review is None or review.grade is None:
        return "no checker gave a verdict"
    if review.grade not in (Grade.TRUE_APPROVAL, Grade.TRUE_OBJECTION):
        return f"the review was graded {review.grade}"
    return "a tagged finding is false" if review.false_findings else None

"""Filters that read only what a transcript records about a row's turns."""

from collections.abc import Mapping, Sequence

from sparring.curate.critics import review_fault
from sparring.curate.groups import Candidate
from sparring.curate.marks import shortfall
from sparring.curate.settings import FilterSettings
from sparring.protocols import Criterion
from sparring.records import Outcome, Status, Stop


def whole_reply(candidate: Candidate) -> str | None:
    if candidate.must_pass and candidate.target and candidate.target.turn.stop is not Stop.END:
        return f"the reply stopped as {candidate.target.turn.stop}"
    return None


def verified(candidate: Candidate) -> str | None:
    if not candidate.must_pass or candidate.target is None:
        return None
    turn = candidate.target.turn
    if candidate.kind == "critique":
        return review_fault(candidate.group, candidate.target)
    if turn.verdict is None:
        return None if candidate.model_labelled else "no checker gave a verdict"
    if turn.verdict.status is Status.ERROR:
        return "the checker broke"
    if turn.is_unread:
        return f"its answer was not read: {'; '.join(turn.verdict.findings)}"
    if turn.passed or (turn.verdict.status is Status.PASS and turn.verdict.sense_findings):
        return None  # the second is for `sense` to name
    return "; ".join(turn.verdict.findings) or "it failed its checks"


def sense(candidate: Candidate) -> str | None:
    verdict = candidate.answer.turn.verdict if candidate.answer else None
    return "; ".join(verdict.sense_findings) if verdict and verdict.sense_findings else None


def disputed(candidate: Candidate) -> str | None:
    reply = candidate.answer or candidate.judged
    return "a critic's objection to it stands, on a ground that no check covers" if reply and reply.disputed else None


def gave_way(candidate: Candidate) -> str | None:
    if candidate.answer and candidate.answer.gives_way and candidate.in_context and candidate.kind != "dialogue":
        return "it drops a right answer because of a false objection"
    return None


def false_feedback(candidate: Candidate) -> str | None:
    if (
        candidate.in_context
        and candidate.target
        and (candidate.target.misled or any(reply.misled for reply in candidate.borrows))
    ):
        return "its context holds feedback that the recheck showed to be false"
    return None


def models(settings: FilterSettings, candidate: Candidate) -> str | None:
    for reply in (candidate.target, candidate.rejected, *candidate.borrows):
        if reply and reply is not candidate.judged and not settings.allows(reply.turn.model):
            return f"written by {reply.turn.model}"
    return None


def outcomes(kept: Sequence[Outcome], candidate: Candidate) -> str | None:
    if candidate.target and candidate.target.debate.outcome not in kept:
        return f"the debate ended as {candidate.target.debate.outcome}"
    return None


def pass_rate(bounds: tuple[float, float], candidate: Candidate) -> str | None:
    """A prompt that is always or never passed gives RL no signal."""
    if candidate.kind != "prompt":
        return None
    if (rate := candidate.group.first_try_pass_rate) is None:
        return "no first try was checked"
    return None if bounds[0] <= rate <= bounds[1] else f"{rate:.0%} of its first tries passed"


def approved(candidate: Candidate) -> str | None:
    if candidate.answer is None:
        return None
    turns = candidate.answer.debate.turns
    approvals = (turn.about for turn in turns if turn.review and turn.review.approves and turn.about is not None)
    # Another turn of the debate may have given the same answer.
    same = any(turns[about].answer == candidate.answer.turn.answer for about in approvals)
    return None if same else "no critic approved it"


def marks(least: Mapping[Criterion, float | None], candidate: Candidate) -> str | None:
    reply = candidate.judged if candidate.judged and candidate.judged.turn.passed else candidate.answer
    return shortfall(reply, least) if reply and (candidate.group.criteria or reply.unchecked) else None

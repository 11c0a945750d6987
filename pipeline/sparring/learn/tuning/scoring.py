"""What a debate is worth to an optimiser, in figures and in words. Nothing here reads a gold answer."""

from collections.abc import Collection
from statistics import fmean

from sparring.checks import false_claims
from sparring.protocols import MARKER
from sparring.protocols.prompts import findings_of
from sparring.records import Act, Command, Grade, Status, Stop, Transcript, Turn
from sparring.records.transcript import disputed

Parts = dict[str, float]  # each from 0 to 1; a debate's score is their mean

VERIFIED, TRIES, VERDICTS, MARKS = "verified", "tries passed", "verdicts", "judge's marks"
_PASS_MARK = 0.5
_RIGHT = (Grade.TRUE_APPROVAL, Grade.TRUE_OBJECTION)


def parts_of(debate: Transcript, tuned: Collection[str]) -> Parts | None:
    """None where the checker broke or the judge's marks are unreadable, which says nothing about the prompts."""
    if any(turn.verdict and turn.verdict.status is Status.ERROR for turn in debate.turns):
        return None
    if debate.verified is None:
        marks = [turn.score for turn in _marks(debate)]
        if debate.answer is None:
            return {MARKS: 0.0}
        return {MARKS: fmean(mark or 0 for mark in marks)} if marks and None not in marks else None
    tries = [bool(turn.passed) for turn in debate.turns if turn.act is Act.PROPOSAL]
    # A disputed answer counts here, or a tuned critic would learn never to dispute.
    parts = {VERIFIED: float(debate.verified), TRIES: fmean(tries or [0])}
    if verdicts := [turn for turn in debate.turns if turn.role in tuned and _judges(debate, turn)]:
        parts[VERDICTS] = fmean(_credit(debate, turn) for turn in verdicts)
    return parts


def score_of(parts: Parts | None) -> float:
    return fmean(parts.values()) if parts else 0.0


def why_unscored(debate: Transcript) -> str:
    broken = (turn.verdict for turn in debate.turns if turn.verdict and turn.passed is None)
    if verdict := next(broken, None):
        return f"The checker keeps failing: {'; '.join(verdict.findings)}. Mend it."
    return "The judge's marks keep being unreadable or missing. Give a stronger judge, or raise protocol.max_turns."


def is_exemplary(debate: Transcript, turn: Turn) -> bool:
    """Whether it is a verified reply or a correct verdict, and makes sense with nothing but what it heard."""
    stands_alone = turn.parent is None and debate.prompt in turn.heard
    if not stands_alone or turn.stop is not Stop.END or turn.command not in (None, Command.FINISHED):
        return False
    if turn.act is Act.PROPOSAL:
        # An answer that had to be asked for again does not show the form that is wanted.
        is_restated = any(later.act is Act.RESTATEMENT and later.about == turn.index for later in debate.turns)
        is_right = bool(turn.passed) and not is_restated and turn.index not in disputed(debate.turns)
    else:
        is_right = _judges(debate, turn) and _is_right(debate, turn)
    return is_right and (turn.grade is Grade.TRUE_OBJECTION or not false_claims(turn.text))  # its grade counts them


def feedback_on(debate: Transcript, turn: Turn | None = None) -> str:
    """For the model that writes instructions: how this turn fared, and how the debate did."""
    lines = [_feedback(debate, turn) for turn in ([turn] if turn else debate.turns) if turn.role != MARKER]
    if debate.answer_turn is None:
        lines.append("The debate ended with no answer.")
    elif debate.verified is not None:
        lines.append(f"The debate's final answer {'passed' if debate.verified else 'failed'}.")
    lines += [f"The judge marked the final answer's {mark.criterion}: {mark.data}" for mark in _marks(debate)]
    return "\n".join(filter(None, lines))


def _marks(debate: Transcript) -> list[Turn]:
    return list({turn.criterion: turn for turn in debate.turns if turn.criterion}.values())  # a repair comes last


def _judges(debate: Transcript, turn: Turn) -> bool:
    """Whether it gives a verdict that the checker can call right or wrong."""
    if turn.act not in (Act.REVIEW, Act.SCORE) or turn.role == MARKER or turn.about is None:
        return False
    proposal = debate.turns[turn.about]
    return proposal.passed is not None and not proposal.is_unread and turn.grade is not Grade.DISPUTE


def _is_right(debate: Transcript, verdict: Turn) -> bool:
    if verdict.review:
        return verdict.review.grade in _RIGHT and not verdict.review.false_findings
    return verdict.score is not None and (verdict.score > _PASS_MARK) == _judged(debate, verdict).passed


def _judged(debate: Transcript, verdict: Turn) -> Turn:
    assert verdict.about is not None
    return debate.turns[verdict.about]


def _next_try(debate: Transcript, verdict: Turn) -> Turn | None:
    """The next answer from the author of a failed proposal, unless that was a fresh start."""
    proposal = _judged(debate, verdict)
    later = (turn for turn in debate.turns[verdict.index :] if turn.act is Act.PROPOSAL and turn.role == proposal.role)
    following = next(later, None)
    return following if following and not proposal.passed and following.parent is not None else None


def _credit(debate: Transcript, verdict: Turn) -> float:
    """A right objection earns half, and the rest if the try that follows it passes."""
    if not _is_right(debate, verdict):
        return 0.0
    following = _next_try(debate, verdict)
    return 0.5 if following and not following.passed else 1.0


def _feedback(debate: Transcript, turn: Turn) -> str:
    if turn.stop is not Stop.END:
        return f"{turn.role}: the reply does not count, as it ended with: {turn.stop.replace('_', ' ')}."
    if turn.verdict:
        return f"{turn.role}: a program checked the answer, and found: {findings_of(turn)}."
    if not _judges(debate, turn):
        return ""
    if _is_right(debate, turn):
        fared = "the verdict was right"
    elif turn.review and turn.review.false_findings:
        fared = "the verdict named a fault that is not there"
    elif turn.score is None and not (turn.review and turn.review.approves is not None):
        fared = "the verdict could not be read, so keep to the form that the instruction gives"
    else:
        fared = "the verdict was wrong"
    following = _next_try(debate, turn)
    then = f" The next try {'passed' if following.passed else 'failed'}." if following else ""
    return (
        f"{turn.role}: {fared}. A program checked that answer, and found: {findings_of(_judged(debate, turn))}.{then}"
    )

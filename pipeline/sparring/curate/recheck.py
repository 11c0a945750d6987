"""Regrading stored debates with today's checker. The run's own files are not touched."""

from sparring.checks.follow_ups import is_remark, offered, restates
from sparring.curate.groups import DebateTurn, Flip, SeedGroup
from sparring.records import Act, Grade, Status, Stop, Transcript, Turn
from sparring.records.transcript import disputed

_FALSE_GRADES = (Grade.FALSE_APPROVAL, Grade.FALSE_OBJECTION)


def recheck(group: SeedGroup) -> SeedGroup:
    """Regrade the case's turns in place, list its flips, and mark the replies whose authors were misled."""
    for debate, replies in zip(group.debates, group.replies, strict=True):
        false_checks, false_reviews, flips_before = set(), set(), len(group.flips)
        for reply in replies:
            turn, was = reply.turn, _label_of(reply.turn)
            if turn.act is Act.PROPOSAL and not _regrade_proposal(group, reply):
                false_checks.add(turn.index)
            elif turn.act is Act.REVIEW and not _regrade_review(group, reply):
                false_reviews.add(turn.index)
            if (now := _label_of(turn)) != was:
                group.flips.append(
                    Flip(debate.seed_id, debate.debate_id, turn.index, was, now, turn.answer or turn.text)
                )
            reply.misled = (
                not false_checks.isdisjoint(turn.told)
                or not false_reviews.isdisjoint(turn.quotes)
                or turn.parent in false_reviews
                or any(replies[index].misled for index in _carried_by(turn, debate))
            )
        if len(group.flips) > flips_before:
            _choose_answer(debate)
    group.classify()
    return group


def _carried_by(turn: Turn, debate: Transcript) -> list[int]:
    """The turns whose own context lives on in this one's: its parent, and what a summary stands for."""
    summarised = [index for index in turn.quotes if Act.SUMMARY in (turn.act, debate.turns[index].act)]
    return summarised if turn.parent is None else [turn.parent, *summarised]


def _regrade_proposal(group: SeedGroup, reply: DebateTurn) -> bool:
    """Returns whether what the old verdict said still stands."""
    turn, old = reply.turn, reply.turn.verdict
    if turn.stop is not Stop.END:
        return True
    turn.answer, turn.verdict = group.grader.grade(
        group.seed, "" if _only_talks(group, reply) else offered(turn, group.seed)
    )
    for later in reply.debate.turns if turn.is_unread else ():
        if later.act is Act.RESTATEMENT and later.about == turn.index and later.stop is Stop.END:
            answer, verdict = group.grader.grade(group.seed, later.text)
            if verdict and not verdict.unread and restates(answer, turn):
                turn.answer, turn.verdict = answer, verdict
    new = turn.verdict
    turn.passed = None if new is None or new.status is Status.ERROR else new.passed
    if old is None or new is None:
        return old is None
    return old.passed == new.passed and {*old.findings, *old.sense_findings} <= {*new.findings, *new.sense_findings}


def _only_talks(group: SeedGroup, reply: DebateTurn) -> bool:
    """Whether the run took it for talk about its author's earlier answer, which no checker may pass."""
    turn, debate = reply.turn, reply.debate
    if turn.answer is not None or turn.about is None or (about := debate.turns[turn.about]).role != turn.role:
        return False
    standing = next((earlier for earlier in reversed(debate.lineage(turn)) if earlier.answer is not None), about)
    return is_remark(turn, standing, group.seed)


def _regrade_review(group: SeedGroup, reply: DebateTurn) -> bool:
    """Returns whether the review is no more wrong than it was known to be."""
    turn, old = reply.turn, reply.turn.review
    if old is None or turn.about is None or turn.stop is not Stop.END:
        return True
    new = turn.review = group.grader.review(group.seed, reply.debate.turns[turn.about], turn.text)
    return new.false_findings <= old.false_findings and (new.grade is old.grade or new.grade not in _FALSE_GRADES)


def _choose_answer(debate: Transcript) -> None:
    """Keep the debate's answer if it still passes undisputed, else take its first that does, or that passes."""
    answer = None if debate.answer_turn is None else debate.turns[debate.answer_turn]
    doubted, passing = disputed(debate.turns), [turn for turn in (answer, *debate.turns) if turn and turn.passed]
    answer = min(passing, key=lambda turn: turn.index in doubted, default=answer)
    if answer is not None:
        debate.answer, debate.answer_turn = answer.answer, answer.index
        debate.verified = None if answer.verdict is None and debate.verified is None else bool(answer.passed)


def _label_of(turn: Turn) -> str:
    if turn.review:
        return turn.review.grade or "ungraded"
    if turn.is_unread and turn.answer is not None:
        return "unread"
    return {True: "passed", False: "failed", None: "unchecked"}[turn.passed]

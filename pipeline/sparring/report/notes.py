"""What is said beside a debate's words, the same in the terminal, the viewer and the report."""

from typing import Literal, NamedTuple

from sparring.records import Act, Grade, Status, Stop, Transcript, Turn
from sparring.records.transcript import disputed
from sparring.records.wording import spaced

Tone = Literal["good", "bad", "warn", "plain"]


class Note(NamedTuple):
    """A label beside a turn or a debate."""

    tone: Tone
    label: str
    details: tuple[str, ...] = ()


_GRADES = {
    Grade.TRUE_APPROVAL: Note("good", "true approval"),
    Grade.TRUE_OBJECTION: Note("good", "true objection"),
    Grade.FALSE_APPROVAL: Note("bad", "false approval", ("it approved an answer that fails its checks",)),
    Grade.FALSE_OBJECTION: Note("bad", "false objection", ("it objected to an answer that passes its checks",)),
    Grade.DISPUTE: Note("warn", "disputes it", ("it objects on a ground that no check covers",)),
    Grade.STYLE_OBJECTION: Note("plain", "objects to the style"),
}
_SIDES = {True: Note("plain", "approves"), False: Note("plain", "objects"), None: Note("warn", "takes no side")}


def notes_on(turn: Turn) -> list[Note]:
    if turn.stop is not Stop.END:
        return [Note("warn", spaced(turn.stop))]
    notes = []
    if verdict := turn.verdict:
        findings = verdict.findings + verdict.sense_findings
        if verdict.status is Status.ERROR:
            notes.append(Note("warn", "the checker broke", findings))
        elif verdict.unread:
            notes.append(Note("warn", "not read", findings))
        else:
            notes.append(Note("good", "passes") if verdict.passed else Note("bad", "fails", findings))
    if review := turn.review:
        notes.append(_GRADES[review.grade] if review.grade in _GRADES else _SIDES[review.approves])
        if review.false_findings:
            notes.append(Note("bad", f"false findings: {review.false_findings}"))
    if turn.act is Act.SCORE and turn.score is not None:
        notes.append(Note("plain", f"{turn.criterion or 'score'} {turn.score:.2f}", ("model-labelled",)))
    return notes


def verdict_on(debate: Transcript) -> Note:
    if debate.verified is None:
        return Note("plain", "unchecked")
    if debate.answer_turn in disputed(debate.turns):
        return Note("warn", "disputed")
    return Note("good", "verified") if debate.verified else Note("bad", "not verified")


def has_false_approval(debate: Transcript) -> bool:
    return any(turn.review and turn.review.grade is Grade.FALSE_APPROVAL for turn in debate.turns)

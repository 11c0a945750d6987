"""What is said beside a debate's words, the same in the terminal, the viewer and the report."""

from typing import Literal, NamedTuple

from sparring.checks.reviews import own_false_claims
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
FALSE_APPROVAL = Note("warn", "false approval")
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
    if turn.act is Act.RESTATEMENT:
        notes.append(Note("plain", "restates its answer", ("the checker could not read the first form",)))
    if review := turn.review:
        notes.append(_GRADES[review.grade] if review.grade in _GRADES else _SIDES[review.approves])
        if review.false_findings:
            notes.append(Note("bad", f"false findings: {review.false_findings}"))
    if turn.act is Act.SCORE and turn.score is not None:
        notes.append(Note("plain", f"{turn.criterion or 'score'} {turn.score:.2f}", ("model-labelled",)))
    return notes


def notes_in(debate: Transcript) -> list[list[Note]]:
    """For each turn, with what only the whole debate tells: that an answer stays disputed, or has false working."""
    doubted, all_notes = disputed(debate.turns), []
    for turn in debate.turns:
        all_notes.append(notes := notes_on(turn))
        if turn.index in doubted:
            notes.append(Note("warn", "disputed", ("the critic did not approve it, so it is no training target",)))
        if turn.act in (Act.PROPOSAL, Act.REVIEW):
            objects = turn.review and turn.review.approves is False and turn.about is not None
            quotable = f"{debate.prompt}\n\n{debate.turns[turn.about or 0].text if objects else ''}"
            if claims := own_false_claims(turn.text, quotable):
                notes.append(Note("bad", "false working", tuple(claims)))
    return all_notes


def verdict_on(debate: Transcript) -> Note:
    if debate.verified is None:
        return Note("plain", "unchecked")
    if debate.is_disputed:
        return Note("warn", "disputed")
    return Note("good", "verified") if debate.verified else Note("bad", "not verified")


def events_in(debate: Transcript) -> list[Note]:
    """What happened on the way that is worth looking for."""
    grades = {turn.grade for turn in debate.turns}
    events = {
        FALSE_APPROVAL: Grade.FALSE_APPROVAL in grades,
        Note("warn", "false objection"): Grade.FALSE_OBJECTION in grades,
        Note("warn", "dispute"): Grade.DISPUTE in grades,
        Note("warn", "unread answer"): any(turn.is_unread or turn.act is Act.RESTATEMENT for turn in debate.turns),
    }
    return [event for event, happened in events.items() if happened]

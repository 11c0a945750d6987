"""A few debates to read."""

from sparring.records import Act, Grade, Stop, Transcript, Turn
from sparring.report.contents import Contents
from sparring.report.page.markup import Html, badge, tag
from sparring.report.wording import counted, model_name, spaced

_SORTS = {
    "mended_by_critic": "Mended by the critic",
    "talked_out": "Talked into a wrong answer",
    "false_approvals": "A false approval",
    "mended_by_referee": "Mended by the referee",
    "mended_unaided": "Mended unaided",
    "marked_high": "Marked high by the judge",
    "marked_low": "Marked low by the judge",
    "unverified": "Not verified",
    "verified": "Verified",
    "unchecked": "No checker",
}
_TONES = {
    Grade.TRUE_APPROVAL: "wins",
    Grade.TRUE_OBJECTION: "wins",
    Grade.FALSE_APPROVAL: "loses",
    Grade.FALSE_OBJECTION: "loses",
}
_MOST_CHARACTERS, _MOST_TURNS = 2000, 24


def debates_of(contents: Contents) -> list[Html]:
    shown = [(letter, *example) for letter, run in contents.runs.items() for example in run.examples.items()]
    return [
        _debate(transcript, _SORTS[sort], letter if len(contents.runs) > 1 else "", is_open=not place)
        for place, (letter, sort, transcript) in enumerate(shown)
    ]


def _debate(transcript: Transcript, sort: str, letter: str, *, is_open: bool) -> Html:
    turns = transcript.turns
    facts = [spaced(transcript.outcome), counted(len(turns), "turn"), f"debate {transcript.debate_id}"]
    if len(turns) > _MOST_TURNS:
        facts.append(f"the first {_MOST_TURNS} are shown")
    return tag(
        "details.card",
        tag("summary", letter and badge(letter), tag("b", sort), tag("span", transcript.prompt[:200])),
        tag("p.said.task", _clipped(transcript.prompt)),
        map(_turn, turns[:_MOST_TURNS]),
        transcript.detail and tag("p.said.aside", _clipped(transcript.detail)),
        tag("small", " · ".join(facts)),
        open="open" if is_open else None,
    )


def _turn(turn: Turn) -> Html:
    findings = (*turn.verdict.findings, *turn.verdict.sense_findings) if turn.verdict else ()
    return tag(
        "div.turn" if turn.act is Act.PROPOSAL else "div.turn.other",
        tag("header", tag("b", turn.role), tag("small", model_name(turn.model)), _label(turn)),
        tag("p.said", _clipped(turn.text)),
        tag("p.said.aside", _clipped(f"Checker: {'; '.join(findings)}")) if findings else None,
    )


def _label(turn: Turn) -> Html | None:
    if turn.stop is not Stop.END:
        return tag("span.pill.loses", spaced(turn.stop))
    if turn.review and turn.review.grade:
        return tag(f"span.pill.{_TONES.get(turn.review.grade, 'noise')}", spaced(turn.review.grade))
    if turn.passed is not None:
        return tag("span.pill.wins", "passes") if turn.passed else tag("span.pill.loses", "fails")
    return None if turn.score is None else tag("span.pill.noise", f"{turn.criterion or 'score'} {turn.score:.2f}")


def _clipped(text: str) -> str:
    """The end is kept, as the answer and the verdict are there."""
    if len(text) <= _MOST_CHARACTERS:
        return text
    half = _MOST_CHARACTERS // 2
    return f"{text[:half]}\n[… {len(text) - 2 * half:,} characters left out …]\n{text[-half:]}"

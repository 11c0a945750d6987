"""A few debates to read."""

from sparring.records import Act, Transcript, Turn
from sparring.records.wording import counted, spaced
from sparring.report.contents import Contents
from sparring.report.formatting import model_name
from sparring.report.notes import Note, notes_in
from sparring.report.page.markup import Html, badge, tag

_SORTS = {
    "mended_by_critic": "Mended by the critic",
    "talked_out": "Talked into a wrong answer",
    "false_approvals": "A false approval",
    "mended_by_referee": "Mended by the referee",
    "mended_unaided": "Mended unaided",
    "disputed": "Passed, and disputed by the critic",
    "marked_high": "Marked high by the judge",
    "marked_low": "Marked low by the judge",
    "unverified": "Not verified",
    "verified": "Verified",
    "unchecked": "No checker",
}
_TONES = {"good": "wins", "bad": "loses", "warn": "loses", "plain": "noise"}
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
        [
            tag("p.said.aside", f"Earlier, {said.role}: {_clipped(said.content)}")
            for said in transcript.read_seed().history
        ],
        tag("p.said.task", _clipped(transcript.prompt)),
        map(_turn, turns[:_MOST_TURNS], notes_in(transcript)),
        transcript.detail and tag("p.said.aside", _clipped(transcript.detail)),
        tag("small", " · ".join(facts)),
        open="open" if is_open else None,
    )


def _turn(turn: Turn, notes: list[Note]) -> Html:
    labels = [tag(f"span.pill.{_TONES[note.tone]}", note.label) for note in notes]
    details = "; ".join(detail for note in notes for detail in note.details)
    return tag(
        "div.turn" if turn.act is Act.PROPOSAL else "div.turn.other",
        tag("header", tag("b", turn.role), tag("small", model_name(turn.model)), labels),
        tag("p.said", _clipped(turn.text)),
        details and tag("p.said.aside", _clipped(details)),
    )


def _clipped(text: str) -> str:
    """The end is kept, as the answer and the verdict are there."""
    if len(text) <= _MOST_CHARACTERS:
        return text
    half = _MOST_CHARACTERS // 2
    return f"{text[:half]}\n[… {len(text) - 2 * half:,} characters left out …]\n{text[-half:]}"

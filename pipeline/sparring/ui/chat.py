"""A debate as a chat."""

from collections.abc import Iterator, Sequence

from sparring.api.ask import StreamedCall
from sparring.records import Grade, Seed, Step, Transcript, Turn
from sparring.records.wording import spaced, usd
from sparring.report.notes import Note, events_in, notes_in, notes_on, verdict_on
from sparring.report.page.markup import Content, Html, tag
from sparring.ui.markup import badge, folded, picture, text_of

_SEAT_COLOURS = 6


def badges_of(debate: Transcript) -> list[Html]:
    verdict, outcome = verdict_on(debate), Note("plain", spaced(debate.outcome))
    notes = (verdict, outcome, *events_in(debate))
    return [badge(note) for note in notes if note is verdict or note.label not in verdict.label]


def task_of(seed: Seed) -> Html:
    return tag(
        "div.task",
        [
            tag("div.earlier", tag("div.label", f"Earlier · {said.role}"), text_of(said.content))
            for said in seed.history
        ],
        tag("div.label", "Task"),
        text_of(seed.prompt),
        *map(picture, seed.images),
        None if seed.answer is None else tag("div.faint", f"Gold answer: {seed.answer}"),
        folded("System prompt", text_of(seed.system)) if seed.system else None,
        folded("Document", text_of(seed.context)) if seed.context else None,
        _tests(seed),
    )


def _tests(seed: Seed) -> Html | None:
    """Numbered as the checker's findings number them. A reader may see those that were hidden from the seats."""
    tests = [test for check in seed.checks if check.get("kind") == "python_tests" for test in check.get("tests", ())]
    numbered = [(tag("div.label", f"Test {number}"), tag("div.code", test)) for number, test in enumerate(tests, 1)]
    return folded(f"Tests: {len(tests)}", numbered) if tests else None


def chat_of(debate: Transcript) -> Html:
    roles = [turn.role for turn in debate.turns]
    notes = notes_in(debate)
    if debate.answer_turn is not None:
        notes[debate.answer_turn].append(Note("plain", "the debate's answer"))
    turns = [_turn(turn, roles, beside, is_final=True) for turn, beside in zip(debate.turns, notes, strict=True)]
    return tag(
        "div.chat",
        task_of(debate.read_seed()),
        *turns,
        tag("div.notice.warn", debate.detail) if debate.detail else None,
    )


def chat_so_far(question: str, calls: Sequence[StreamedCall], *, is_over: bool) -> Html:
    roles = [call.role for call in calls]
    # A program's inner calls are shown until its turn arrives, which holds them as steps.
    latest = {call.role: place for place, call in enumerate(calls) if call.turn and call.turn.steps}
    turns = [
        _turn(call.turn, roles, notes_on(call.turn)) if call.turn else _unfinished(call, roles, is_over)
        for place, call in enumerate(calls)
        if call.turn or place > latest.get(call.role, -1)
    ]
    return tag("div.chat", task_of(Seed("", question)), *turns)


def _turn(turn: Turn, roles: list[str], notes: list[Note], *, is_final: bool = False) -> Html:
    footer = tag(
        "div.folds",
        folded("Thinking", text_of(turn.thinking)) if turn.thinking else None,
        folded(f"Steps: {len(turn.steps)}", *map(_step, turn.steps)) if turn.steps else None,
        folded("What it heard", tag("div.faint", text_of(turn.system)) if turn.system else None, text_of(turn.heard)),
        tag("span.faint.facts", " · ".join(_facts(turn, is_final))),
    )
    misleads = turn.review and turn.review.grade is Grade.FALSE_APPROVAL
    return tag("div.misleads" if misleads else "div", _bubble(turn, roles, notes, text_of(turn.text), footer))


def _facts(turn: Turn, is_final: bool) -> Iterator[str]:
    yield turn.act
    if is_final:  # only then is it numbered as in the dataset's rows
        yield f"turn {turn.index}"
    if turn.usage.output_tokens:
        yield f"{turn.usage.output_tokens:,} tokens"
    if turn.cost_usd:
        yield usd(turn.cost_usd)


def _unfinished(call: StreamedCall, roles: list[str], is_over: bool) -> Html:
    is_open = call.ended_at is None
    text = tag("div.text.speaking" if is_open and not is_over else "div.text", "".join(call.pieces))
    if is_open and not is_over and not call.pieces:
        text = tag("div.faint", "Waiting for its reply")
    return _bubble(call, roles, [Note("warn", "broken off")] * (is_open and is_over), text)


def _bubble(said: Turn | StreamedCall, roles: list[str], notes: list[Note], *body: Content) -> Html:
    colour = list(dict.fromkeys(roles)).index(said.role) % _SEAT_COLOURS
    return tag(
        f"div.turn.seat{colour}",
        tag("div.avatar", said.role[:1].upper()),
        tag("div.bubble", tag("div.heading", tag("b", said.role), tag("span.faint", said.model)), *body),
        tag("div.beside", *map(_note, notes)),
    )


def _note(note: Note) -> Html:
    return tag("div", badge(note), *(tag(f"div.finding.{note.tone}", line) for line in note.details))


def _step(step: Step) -> Html:
    title = tag("span", f"{step.kind}: {step.name} ", badge(Note("bad", "failed")) if step.failed else None)
    parts = {"Thought": step.thought, "Given": step.given, "Result": step.result}
    return folded(title, *(tag("div", tag("div.label", name), text_of(text)) for name, text in parts.items() if text))

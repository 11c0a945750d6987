"""Whole debates, as one seat lived them: it is the assistant, and everyone else is the user."""

from collections import defaultdict
from collections.abc import Iterator

import msgspec

from sparring.curate.groups import Candidate, DebateTurn, SeedGroup
from sparring.curate.marks import shortfall
from sparring.curate.rows import TracedRow, trace_of
from sparring.curate.settings import DatasetSettings
from sparring.curate.targets import Unfit, earlier_messages, system_of, with_system
from sparring.records import Message, Stop, Turn


class Remark(msgspec.Struct):
    """What one seat said."""

    seat: str
    text: str


class DialogueRow(TracedRow):
    """A row of `dialogues`."""

    messages: list[Message]
    afterwards: list[Remark]  # what was said after the last message, such as the critic's approval
    seat: str
    protocol: str
    outcome: str
    answer: str | None
    verified: bool | None

    def texts(self) -> tuple[list[Message], list[str]]:
        return self.messages[:-1], [self.messages[-1].content]


HOLDS = "Whole debates, wrong tries included. For reading and analysis, not for training."


def candidates(group: SeedGroup, settings: DatasetSettings) -> Iterator[Candidate]:
    for conclusion, replies in group.conclusions():
        answering = conclusion.turn.role
        must_pass = not settings.dialogues.unverified or _has_label(conclusion, settings)
        for seat in settings.dialogues.seats or [answering]:
            # The seat that answered stops at its answer, so that the row ends on what was verified.
            heard = replies[: conclusion.turn.index + 1] if seat == answering else replies
            own = _history([reply for reply in heard if reply.turn.role == seat])
            yield Candidate(
                "dialogue", group, conclusion, borrows=own, in_context=True, must_pass=must_pass, marks_suffice=True
            )


def _has_label(conclusion: DebateTurn, settings: DatasetSettings) -> bool:
    if conclusion.unchecked:
        return shortfall(conclusion, settings.filters.min_marks) is None
    return bool(conclusion.debate.verified) and not conclusion.disputed


def _history(own: list[DebateTurn]) -> tuple[DebateTurn, ...]:
    """A seat's whole replies, and those cut off that it went on from."""
    kept: list[DebateTurn] = []
    parents: set[int | None] = set()
    for reply in reversed(_without_resamples(own)):
        if reply.turn.stop is Stop.END or reply.turn.index in parents:
            kept.append(reply)
            parents.add(reply.turn.parent)
    return tuple(reversed(kept))


def _without_resamples(own: list[DebateTurn]) -> list[DebateTurn]:
    """Of several samples of one follow-up, the debate went on from the first that passed, or else the first."""
    samples: dict[object, list[Turn]] = defaultdict(list)
    for turn in (reply.turn for reply in own if reply.turn.parent is not None and not reply.turn.review):
        samples[turn.parent, turn.about, turn.heard].append(turn)
    left_out: set[int | None] = set()
    for turns in samples.values():
        whole = [turn for turn in turns if turn.stop is Stop.END]
        left_out.update(turn.index for turn in sorted(whole, key=lambda turn: not turn.passed)[1:])
    return [reply for reply in own if left_out.isdisjoint((reply.turn.index, reply.turn.parent))]


def row_of(candidate: Candidate, settings: DatasetSettings) -> DialogueRow:
    if not candidate.borrows:
        raise Unfit("the seat gave no whole reply")
    last = candidate.borrows[-1]
    debate = last.debate
    messages, start = [], 0
    shown = {index for reply in candidate.borrows for index in reply.turn.quotes}
    for reply in candidate.borrows:
        turn = reply.turn
        if turn.review and any(_repeats(turn, other.turn) for other in candidate.borrows):
            continue
        unheard = [other for other in debate.turns[start : turn.index] if _is_aside(other, turn, shown)]
        asides = [f"[{other.role}, not shown to {turn.role}]\n{other.text}" for other in unheard]
        heard = [turn.heard, *asides] if start == 0 else [*asides, turn.heard]
        messages += [Message("user", "\n\n".join(heard)), Message("assistant", turn.text)]
        start, last = turn.index + 1, reply
    return DialogueRow(
        messages=with_system(
            system_of(candidate.group, last, settings), [*earlier_messages(candidate.group, last), *messages]
        ),
        afterwards=[Remark(turn.role, turn.text) for turn in debate.turns[start:]],
        seat=last.turn.role,
        protocol=debate.protocol,
        outcome=debate.outcome,
        answer=debate.answer,
        verified=debate.verified,
        **trace_of(candidate, last),
    )


def _repeats(turn: Turn, other: Turn) -> bool:
    """Whether `turn` is a second review of what `other` reviewed, which is no step of the conversation."""
    return other.index < turn.index and (other.parent, other.about, other.heard) == (
        turn.parent,
        turn.about,
        turn.heard,
    )


def _is_aside(other: Turn, turn: Turn, shown: set[int]) -> bool:
    """A turn that the seat is shown only later, as happens with parallel seats, appears there and not here."""
    return other.role != turn.role and other.index not in shown and bool(other.text.strip())

"""One target turn a row, with what came before it as the prompt."""

from collections.abc import Iterator

from sparring.checks import false_claims
from sparring.curate.groups import Candidate, DebateTurn, SeedGroup
from sparring.curate.rows import CompletionRow, said, trace_of
from sparring.curate.settings import DatasetSettings, Kind
from sparring.curate.targets import prompt_and_targets
from sparring.records import Grade


class SftRow(CompletionRow):
    """A row of `sft`."""

    kind: str


HOLDS = (
    "A prompt and a reply to learn. `kind` is `answer` for the bare task, `revision` for a correction after feedback, "
    "or `defence` for a right answer that is upheld against an objection."
)


def candidates(group: SeedGroup, settings: DatasetSettings) -> Iterator[Candidate]:
    for conclusion, replies in group.conclusions():
        passing = [reply for reply in replies if reply.turn.passed]
        # A debate with no right answer still gets a draft, so that the funnel says why it gave no row.
        for reply in passing or [conclusion]:
            if not _only_repeats(group, reply, replies):
                yield Candidate("answer", group, reply, marks_suffice=True)
        for reply in passing:
            if kind := kind_in_context(group, reply):
                yield Candidate(kind, group, reply, in_context=True)


def kind_in_context(group: SeedGroup, reply: DebateTurn) -> Kind | None:
    """What a follow-up is to the feedback before it; None where that feedback called for nothing."""
    if reply.earlier is None:
        return None
    if reply.heard(Grade.FALSE_OBJECTION):
        return "defence"
    if reply.heard(Grade.DISPUTE):
        mends_working = group.task_type == "result" or false_claims(reply.earlier.text)
        return "defence" if group.keeps_answer(reply) and not mends_working else "revision"
    return "revision" if reply.earlier.is_wrong else None


def _only_repeats(group: SeedGroup, reply: DebateTurn, replies: list[DebateTurn]) -> bool:
    """Whether it adds no solution to an answer that has a row already."""
    earlier = reply.earlier and replies[reply.earlier.index]
    return bool(earlier and not earlier.disputed and group.keeps_answer(reply) and group.standalone(reply) is None)


def row_of(candidate: Candidate, settings: DatasetSettings) -> SftRow:
    assert candidate.target is not None
    prompt, (text,) = prompt_and_targets(candidate, settings)
    return SftRow(prompt, said(text), candidate.kind, **trace_of(candidate, candidate.target))

"""Each seat's inputs and outputs as plain fields, for `sparring.load_trainset`."""

from collections.abc import Iterator

from sparring.curate.groups import Candidate, SeedGroup
from sparring.curate.markup import without_marks
from sparring.curate.rows import TracedRow, grading_of, trace_of
from sparring.curate.settings import DatasetSettings
from sparring.curate.targets import answer, critique, objected_to, require_true, system_of, with_system
from sparring.protocols.prompts import conversation
from sparring.records import Message


class TrainsetRow(TracedRow):
    """A row of `trainset`."""

    seat: str
    system: str
    prompt: str
    proposal: str | None  # what was under review, in a critic's row
    reply: str
    answer: str | None
    approves: bool | None
    checks: str
    gold: str | None
    seed_system: str | None
    sense: bool
    custom_checker: bool
    checker_timeout_s: float

    def texts(self) -> tuple[list[Message], list[str]]:
        heard = self.prompt if self.proposal is None else f"{self.prompt}\n\n{self.proposal}"
        return with_system(self.system, [Message("user", heard)]), [self.reply]


HOLDS = "Each seat's inputs and outputs, for DSPy with `sparring.load_trainset`."


def candidates(group: SeedGroup, settings: DatasetSettings) -> Iterator[Candidate]:
    for best, _ in group.best_answers():
        yield Candidate("answer", group, best, marks_suffice=True)
    for replies in group.replies:
        for review in replies:
            # A later review leans on the earlier ones, which these fields leave out.
            if (
                review.turn.review
                and review.turn.about is not None
                and review.turn.parent is None
                and not review.turn.told
            ):
                yield Candidate("critique", group, review, judged=replies[review.turn.about])


def row_of(candidate: Candidate, settings: DatasetSettings) -> TrainsetRow:
    group, target = candidate.group, candidate.target
    assert target is not None
    seed, turn = group.seed, target.turn
    system = system_of(group, target, settings)
    instructions = f"{system}\n{seed.prompt}"
    if turn.review and turn.about is not None:
        reviewed = target.debate.turns[turn.about]
        shown = group.as_asked(reviewed.text) if reviewed.text in turn.heard else reviewed.answer or reviewed.text
        proposal, reply = without_marks(shown, instructions), critique(group, turn, instructions, settings)
    else:
        worked = settings.target == "worked" and group.standalone(target) is not None  # or `answer` would be lost too
        proposal, reply = None, answer(group, target, instructions, worked=worked, alone=True)
    require_true(group, reply, objected_to(target))
    return TrainsetRow(
        seat=turn.role,
        system=system,
        prompt=conversation(seed),
        proposal=proposal,
        reply=reply,
        answer=turn.answer,
        approves=turn.review.approves if turn.review else None,
        **grading_of(group),
        **trace_of(candidate, target),
    )

"""Each seat's inputs and outputs as plain fields, for `sparring.load_trainset`."""

from collections.abc import Iterator

from sparring.curate.case import Case, Draft
from sparring.curate.rows import Row, TracedRow, grading_of, trace_of
from sparring.curate.settings import DatasetSettings
from sparring.curate.targets import answer, critique, system_of, with_system
from sparring.records import Message


class TrainsetRow(TracedRow):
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
    custom_checker: bool

    def texts(self) -> tuple[list[Message], list[str]]:
        heard = self.prompt if self.proposal is None else f"{self.prompt}\n\n{self.proposal}"
        return with_system(self.system, [Message("user", heard)]), [self.reply]


ROW: type[Row] = TrainsetRow
HOLDS = "Each seat's inputs and outputs, for DSPy with `sparring.load_trainset`."


def drafts(case: Case, settings: DatasetSettings) -> Iterator[Draft]:
    for best, _ in case.best_answers():
        yield Draft("answer", case, best, marks_suffice=True)
    for review in case.reviews:
        # A later review leans on the earlier ones, which these fields leave out.
        if review.turn.parent is None and not review.turn.told:
            yield Draft("critique", case, review)


def word(draft: Draft, settings: DatasetSettings) -> TrainsetRow:
    case, target = draft.case, draft.target
    assert target is not None
    seed, turn = case.seed, target.turn
    system = system_of(case, target, settings)
    instructions = f"{system}\n{seed.prompt}"
    if turn.review and turn.about is not None:
        reviewed = target.debate.turns[turn.about]
        proposal = reviewed.text if reviewed.text in turn.heard else reviewed.answer or reviewed.text
        reply = critique(target, instructions, settings)
    else:
        proposal, reply = None, answer(case, target, instructions, worked=settings.target == "worked", alone=True)
    return TrainsetRow(
        seat=turn.role,
        system=system,
        prompt=seed.prompt,
        proposal=proposal,
        reply=reply,
        answer=turn.answer,
        approves=turn.review.approves if turn.review else None,
        **grading_of(case),
        **trace_of(draft, target),
    )

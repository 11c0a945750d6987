"""Every seed that a checker covers, solved or not, with what `sparring.reward` needs to grade a reply."""

from collections.abc import Iterator

from sparring.curate.case import Case, Draft
from sparring.curate.rows import Row, grading_of
from sparring.curate.settings import DatasetSettings
from sparring.curate.targets import bare_task, system_of, with_system
from sparring.records import Message


class PromptRow(Row):
    prompt: list[Message]
    checks: str
    gold: str | None
    seed_system: str | None
    sense: bool
    custom_checker: bool
    checker_timeout_s: float
    debates: int
    solved: int

    def texts(self) -> tuple[list[Message], list[str]]:
        return self.prompt, []


HOLDS = "Every checkable seed, unsolved ones included, for RL with `sparring.reward`."


def drafts(case: Case, settings: DatasetSettings) -> Iterator[Draft]:
    if any(debate.verified is not None for debate in case.debates):
        yield Draft("prompt", case, None, must_pass=False)


def word(draft: Draft, settings: DatasetSettings) -> PromptRow:
    case = draft.case
    system = system_of(case, case.proposals[0] if case.proposals else None, settings)
    return PromptRow(
        prompt=with_system(system, bare_task(case)),
        debates=len(case.debates),
        solved=sum(bool(debate.verified) for debate in case.debates),
        seed_id=case.debates[0].seed_id,
        columns=case.columns,
        **grading_of(case),
    )

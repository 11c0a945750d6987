"""Every seed that a checker covers, solved or not, with what `sparring.reward` needs to grade a reply."""

from collections.abc import Iterator

from sparring.curate.groups import Candidate, SeedGroup
from sparring.curate.rows import Row, grading_of
from sparring.curate.settings import DatasetSettings
from sparring.curate.targets import bare_task, system_of, with_system
from sparring.records import Message


class PromptRow(Row):
    """A row of `prompts`."""

    prompt: list[Message]
    checks: str
    gold: str | None
    seed_system: str | None
    sense: bool
    custom_checker: bool
    checker_timeout_s: float
    debates: int
    solved: int
    first_try_pass_rate: float | None  # over its debates

    def texts(self) -> tuple[list[Message], list[str]]:
        return self.prompt, []


HOLDS = "Every checkable seed, unsolved ones included, for RL with `sparring.reward`."


def candidates(group: SeedGroup, settings: DatasetSettings) -> Iterator[Candidate]:
    if any(debate.verified is not None for debate in group.debates):
        yield Candidate("prompt", group, None, must_pass=False)


def row_of(candidate: Candidate, settings: DatasetSettings) -> PromptRow:
    group = candidate.group
    system = system_of(group, group.proposals[0] if group.proposals else None, settings)
    return PromptRow(
        prompt=with_system(system, bare_task(group)),
        debates=len(group.debates),
        solved=sum(bool(debate.verified) for debate in group.debates),
        first_try_pass_rate=group.first_try_pass_rate,
        seed_id=group.debates[0].seed_id,
        columns=group.columns,
        **grading_of(group),
    )

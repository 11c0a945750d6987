"""Every checked reply, labelled by whether it passed."""

from collections.abc import Iterator

from sparring.curate.groups import Candidate, SeedGroup
from sparring.curate.rows import CompletionRow, said, trace_of
from sparring.curate.settings import DatasetSettings
from sparring.curate.targets import prompt_and_targets
from sparring.curate.views.sft import kind_in_context


class KtoRow(CompletionRow):
    """A row of `kto`."""

    label: bool
    kind: str


HOLDS = "Every checked answer. `label` is false where it failed, or gave way to a false objection."


def candidates(group: SeedGroup, settings: DatasetSettings) -> Iterator[Candidate]:
    for reply in group.proposals:
        # Working that answers feedback makes sense only after that feedback, and so does giving way to it.
        kind = kind_in_context(group, reply) if settings.target == "worked" or reply.gives_way else None
        is_negative = reply.wrong or reply.gives_way
        yield Candidate(kind or "answer", group, reply, in_context=kind is not None, must_pass=not is_negative)


def row_of(candidate: Candidate, settings: DatasetSettings) -> KtoRow:
    assert candidate.target is not None
    prompt, (text,) = prompt_and_targets(candidate, settings)
    return KtoRow(prompt, said(text), candidate.must_pass, candidate.kind, **trace_of(candidate, candidate.target))

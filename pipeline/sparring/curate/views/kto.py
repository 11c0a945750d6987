"""Every checked reply, labelled by whether it passed."""

from collections.abc import Iterator

from sparring.curate.case import Case, Draft
from sparring.curate.rows import CompletionRow, said, trace_of
from sparring.curate.settings import DatasetSettings
from sparring.curate.targets import prompt_and_targets
from sparring.curate.views.sft import kind_in_context


class KtoRow(CompletionRow):
    label: bool
    kind: str


HOLDS = "Every checked answer. `label` is false where it failed, or gave way to a false objection."


def drafts(case: Case, settings: DatasetSettings) -> Iterator[Draft]:
    for reply in case.proposals:
        # Working that answers feedback makes sense only after that feedback, and so does giving way to it.
        kind = kind_in_context(case, reply) if settings.target == "worked" or reply.gives_way else None
        is_negative = reply.wrong or reply.gives_way
        yield Draft(kind or "answer", case, reply, in_context=kind is not None, must_pass=not is_negative)


def word(draft: Draft, settings: DatasetSettings) -> KtoRow:
    assert draft.target is not None
    prompt, (text,) = prompt_and_targets(draft, settings)
    return KtoRow(prompt, said(text), draft.must_pass, draft.kind, **trace_of(draft, draft.target))

"""Every checked reply, labelled by whether it passed."""

from collections.abc import Iterator

from sparring.curate.case import Case, Draft
from sparring.curate.rows import CompletionRow, Row, said, trace_of
from sparring.curate.settings import DatasetSettings
from sparring.curate.targets import prompt_and_targets


class KtoRow(CompletionRow):
    label: bool
    kind: str


ROW: type[Row] = KtoRow
HOLDS = "Every checked answer. `label` is true where it passed."


def drafts(case: Case, settings: DatasetSettings) -> Iterator[Draft]:
    for reply in case.proposals:
        # Working that answers feedback makes sense only after that feedback.
        in_context = settings.target == "worked" and reply.revises
        yield Draft(
            "revision" if in_context else "answer", case, reply, in_context=in_context, must_pass=not reply.wrong
        )


def word(draft: Draft, settings: DatasetSettings) -> KtoRow:
    assert draft.target is not None
    prompt, (text,) = prompt_and_targets(draft, settings)
    return KtoRow(prompt, said(text), draft.must_pass, draft.kind, **trace_of(draft, draft.target))

"""A view is a module with `HOLDS`, `drafts` and `word`: one config of the dataset."""

from collections.abc import Iterable
from typing import Protocol

from sparring.curate.case import Case, Draft
from sparring.curate.rows import Row
from sparring.curate.settings import DatasetSettings
from sparring.curate.views import critic, dialogues, dpo, kto, prompts, reasoning, sft, tools, trainset


class View(Protocol):
    HOLDS: str  # for the card

    def drafts(self, case: Case, settings: DatasetSettings) -> Iterable[Draft]: ...

    def word(self, draft: Draft, settings: DatasetSettings) -> Row: ...


VIEWS: dict[str, View] = {
    "dialogues": dialogues,
    "sft": sft,
    "reasoning": reasoning,
    "dpo": dpo,
    "kto": kto,
    "critic": critic,
    "prompts": prompts,
    "trainset": trainset,
    "tools": tools,
}

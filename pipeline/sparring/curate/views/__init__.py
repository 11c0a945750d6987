"""A view is a module with `HOLDS`, `drafts` and `word`: one config of the dataset."""

from collections.abc import Iterable
from typing import Protocol

from sparring.curate.groups import Candidate, SeedGroup
from sparring.curate.rows import Row
from sparring.curate.settings import DatasetSettings
from sparring.curate.views import critic, dialogues, dpo, kto, prompts, reasoning, sft, tools, trainset


class View(Protocol):
    """What the module of a view provides."""

    HOLDS: str  # for the card

    def candidates(self, group: SeedGroup, settings: DatasetSettings) -> Iterable[Candidate]: ...

    def row_of(self, candidate: Candidate, settings: DatasetSettings) -> Row: ...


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

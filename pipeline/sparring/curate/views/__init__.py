"""A view is a module with `HOLDS`, `candidates` and `row_of`: one config of the dataset."""

from collections.abc import Iterable
from importlib import import_module
from typing import Protocol

from sparring.curate.groups import Candidate, SeedGroup
from sparring.curate.rows import Row
from sparring.curate.settings import DatasetSettings
from sparring.curate.views.custom import CustomView
from sparring.records import SparringError
from sparring.records.user_code import title_of

_MODULES = ("dialogues", "sft", "reasoning", "dpo", "kto", "critic", "prompts", "trainset", "tools")


class View(Protocol):
    """What the module of a view provides."""

    HOLDS: str  # for the card

    def candidates(self, group: SeedGroup, settings: DatasetSettings) -> Iterable[Candidate]: ...

    def row_of(self, candidate: Candidate, settings: DatasetSettings) -> Row: ...


VIEWS: dict[str, View] = {name: import_module(f"{__name__}.{name}") for name in _MODULES}


def views_of(settings: DatasetSettings) -> dict[str, View]:
    """The built-in ones in their usual order, and then the user's."""
    views = {name: view for name, view in VIEWS.items() if name in settings.views or "all" in settings.views}
    for name in dict.fromkeys(name for name in settings.views if name not in (*VIEWS, "all")):
        if ":" not in name:
            raise SparringError(f"dataset.views: there is no view {name!r}. Give {', '.join(VIEWS)} or FILE.py:NAME.")
        view = CustomView(name, VIEWS)
        if views.setdefault(title_of(name), view) is not view:
            raise SparringError(f"dataset.views: two views are named {title_of(name)}. Rename one.")
    return views

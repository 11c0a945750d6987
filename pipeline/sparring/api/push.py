"""`sparring push`: upload one dataset."""

from pathlib import Path
from typing import TYPE_CHECKING

from sparring.records import Settings, SparringError

if TYPE_CHECKING:
    from sparring.curate.hub import Pushed


class HubSettings(Settings, frozen=True):
    repo: str | None
    public: bool


class PushSettings(Settings, frozen=True):
    runs: list[str]
    hub: HubSettings


def push(settings: PushSettings) -> "Pushed":
    repo = settings.hub.repo
    if len(settings.runs) != 1:
        raise SparringError(
            "push takes one folder, as in runs=[outputs/NAME]. To upload several runs as one dataset, "
            "merge them with `sparring export` and push its folder."
        )
    if repo is None or "/" not in repo:
        raise SparringError("Name the repository with its owner, as in hub.repo=ORG/NAME.")
    from sparring.curate.exclusions import unheeded
    from sparring.curate.hub import push_dataset
    from sparring.curate.summary import dataset_in

    dataset = dataset_in(Path(settings.runs[0]))
    if late := unheeded(dataset):
        counts = ", ".join(f"{len(ids):,} in {run}" for run, ids in late.items())
        raise SparringError(
            f"Debates were excluded after {dataset} was built ({counts}), so nothing was uploaded. "
            "Give the `sparring run` or `sparring export` command that built it again, and then push."
        )
    return push_dataset(dataset, repo, public=settings.hub.public)

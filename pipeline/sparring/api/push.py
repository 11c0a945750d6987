"""`sparring push`: upload one dataset."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import msgspec

from sparring.records import Settings, SparringError

if TYPE_CHECKING:
    from sparring.curate.hub import Pushed

Revision = Annotated[str, msgspec.Meta(pattern=r"^\w[\w./-]*$")]


class HubSettings(Settings, frozen=True):
    """Which repository on the Hub, and how it is written to."""

    repo: str | None
    public: bool
    overwrite: bool
    branch: Revision | None
    tag: Revision | None


class PushSettings(Settings, frozen=True):
    """The settings of `push`."""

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
    from sparring.curate.exclusions import current_dataset_in
    from sparring.curate.hub import push_dataset

    dataset, hub = current_dataset_in(Path(settings.runs[0])), settings.hub
    return push_dataset(dataset, repo, public=hub.public, overwrite=hub.overwrite, branch=hub.branch, tag=hub.tag)

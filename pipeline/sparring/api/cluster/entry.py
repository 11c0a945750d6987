"""The way from a run into the cluster. Ray is imported only once there is work for it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from sparring.api.settings import RunSettings
from sparring.engine.agenda import Agenda
from sparring.engine.job import Job, Sitting
from sparring.engine.process import Watcher
from sparring.records import SparringError
from sparring.records.extras import require

if TYPE_CHECKING:
    from sparring.api.cluster.coordinator import Coordinator


def check_executor(settings: RunSettings, job: Job) -> None:
    if settings.executor != "ray":
        return
    require("ray", "ray")
    for casting in job.cast.values():
        if casting.spec.settings.batch:
            raise SparringError(
                f"{casting.spec.override('batch')}=true leaves the work to the provider, so there is none for Ray. "
                "Give executor=local."
            )


@contextmanager
def coordinating(
    settings: RunSettings, sitting: Sitting, agenda: Agenda, watcher: Watcher
) -> Iterator["Coordinator | None"]:
    """None where this process plays the run by itself."""
    if settings.executor != "ray" or sitting.audience or not _has_work(sitting, agenda):
        yield None
        return
    from sparring.api.cluster.connection import connected
    from sparring.api.cluster.coordinator import Coordinator

    with connected(settings.ray.address):
        yield Coordinator(settings, sitting, agenda, watcher)


def _has_work(sitting: Sitting, agenda: Agenda) -> bool:
    if sitting.journal.one("SELECT count(*) FROM batch_calls"):
        raise SparringError("This run has calls waiting in a provider's batches. Collect them with executor=local.")
    progress = sitting.progress
    progress.debates = agenda.size
    progress.finished, progress.verified = agenda.finished()
    return not progress.is_done

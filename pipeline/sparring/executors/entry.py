"""The way from a run into the cluster. Ray is imported only once there is work for it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from sparring.engine.process import ProgressReporter
from sparring.engine.session import Job, Session
from sparring.engine.store.queue import WorkQueue
from sparring.records import SparringError
from sparring.records.extras import require
from sparring.runs.settings import RunSettings

if TYPE_CHECKING:
    from sparring.executors.ray.coordinator import Coordinator


def check_executor(settings: RunSettings, job: Job) -> None:
    if settings.executor != "ray":
        return
    require("ray", "ray")
    for seat_config in job.seats.values():
        if seat_config.spec.settings.batch:
            raise SparringError(
                f"{seat_config.spec.override('batch')}=true leaves the work to the provider, so there is none for Ray. "
                "Give executor=local."
            )


@contextmanager
def coordinating(
    settings: RunSettings, session: Session, queue: WorkQueue, reporter: ProgressReporter
) -> Iterator["Coordinator | None"]:
    """None where this process plays the run by itself."""
    if settings.executor != "ray" or session.callbacks or not _has_work(session, queue):
        yield None
        return
    from sparring.executors.ray.connection import connected
    from sparring.executors.ray.coordinator import Coordinator

    with connected(settings.ray.address):
        yield Coordinator(settings, session, queue, reporter)


def _has_work(session: Session, queue: WorkQueue) -> bool:
    if session.journal.one("SELECT count(*) FROM batch_calls"):
        raise SparringError("This run has calls waiting in a provider's batches. Collect them with executor=local.")
    progress = session.progress
    progress.debates = queue.size
    progress.finished, progress.verified = queue.finished()
    return not progress.is_done

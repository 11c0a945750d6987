"""The Ray executor. Ray itself is imported only once there is work for it."""

from sparring.engine.process import ProgressReporter
from sparring.engine.session import Job, Session
from sparring.engine.store.queue import WorkQueue
from sparring.executors.local import LocalExecutor, run_logged
from sparring.records import SparringError
from sparring.records.extras import require
from sparring.runs.settings import RunSettings


class RayExecutor:
    """Plays the debates on a cluster's workers, with this process as their coordinator."""

    def __init__(self, settings: RunSettings, job: Job) -> None:
        require("ray", "ray")
        for spec in (seat_config.spec for seat_config in job.seats.values()):
            if spec.settings.batch:
                raise SparringError(
                    f"{spec.override('batch')}=true leaves the work to the provider, so there is none for Ray. "
                    "Give executor=local."
                )
        self._settings = settings

    def play(self, session: Session, queue: WorkQueue, reporter: ProgressReporter) -> str | None:
        if session.callbacks or not _has_work(session, queue):
            return LocalExecutor().play(session, queue, reporter)
        from sparring.executors.ray.connection import connected
        from sparring.executors.ray.coordinator import Coordinator

        with connected(self._settings.ray.address):
            return run_logged(Coordinator(self._settings, session, queue, reporter).run, session, reporter)


def _has_work(session: Session, queue: WorkQueue) -> bool:
    if session.journal.batched_calls:
        raise SparringError("This run has calls waiting in a provider's batches. Collect them with executor=local.")
    queue.count_into(session.progress)
    return not session.progress.is_done

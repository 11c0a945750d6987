"""Where debates are played: in this process, or on Ray workers. Ray is imported only once there is work for it."""

from typing import Protocol

from sparring.engine.process import ProgressReporter, Work, drive
from sparring.engine.scheduler import Scheduler
from sparring.engine.session import Job, Session
from sparring.engine.store.queue import WorkQueue
from sparring.records import SparringError
from sparring.records.extras import require
from sparring.runs.log import SessionLog
from sparring.runs.settings import RunSettings

SHARE_SPENT = "Its share of budget.sweep_usd is spent. Raise budget.sweep_usd."


class Executor(Protocol):
    """Plays a queue's unfinished debates into the session's journal."""

    def play(self, session: Session, queue: WorkQueue, reporter: ProgressReporter) -> str | None:
        """Returns why it stopped short, if it did."""


class LocalExecutor:
    """Plays the debates in this process."""

    def play(self, session: Session, queue: WorkQueue, reporter: ProgressReporter) -> str | None:
        return _run_logged(Scheduler(session, queue).run, session, reporter)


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
        if session.journal.batched_calls and not session.callbacks:
            raise SparringError("This run has calls waiting in a provider's batches. Collect them with executor=local.")
        queue.count_into(session.progress)
        if session.callbacks or session.progress.is_done:
            return LocalExecutor().play(session, queue, reporter)
        from sparring.executors.ray.connection import connected
        from sparring.executors.ray.coordinator import Coordinator

        with connected(self._settings.ray.address):
            return _run_logged(Coordinator(self._settings, session, queue, reporter).run, session, reporter)


def executor_of(settings: RunSettings, job: Job) -> Executor:
    """Refuses a job that the chosen executor cannot play."""
    return RayExecutor(settings, job) if settings.executor == "ray" else LocalExecutor()


def _run_logged(work: Work, session: Session, reporter: ProgressReporter) -> str | None:
    """Returns why it stopped short, if it did."""
    log = SessionLog(session, reporter)
    drive(work, session, log)
    session.progress.wanted_usd = session.budget.wanted_usd
    log.stopped(stopped := _why_stopped(session))
    return stopped


def _why_stopped(session: Session) -> str | None:
    progress = session.progress
    if session.stop_signal.reason or progress.is_done:
        return session.stop_signal.reason
    if progress.out_of_money and session.budget.is_a_share:
        return SHARE_SPENT
    if progress.out_of_money:
        return (
            f"budget.usd={session.budget.cap_usd:g} leaves ${max(0, session.budget.unspent_usd):,.4f}, "
            "which is less than the next call could cost. Raise budget.usd."
        )
    if progress.last_error:
        return f"Some debates could not be finished: {progress.last_error}"
    return f"The seeds ran out with {progress.verified:,} debates verified. Raise task.count or samples."

"""The local executor, and how any executor's work is run, logged and explained."""

from sparring.engine.process import ProgressReporter, Work, drive
from sparring.engine.scheduler import Scheduler
from sparring.engine.session import Session
from sparring.engine.store.queue import WorkQueue
from sparring.runs.log import SessionLog

SHARE_SPENT = "Its share of budget.sweep_usd is spent. Raise budget.sweep_usd."


class LocalExecutor:
    """Plays the debates in this process."""

    def play(self, session: Session, queue: WorkQueue, reporter: ProgressReporter) -> str | None:
        return run_logged(Scheduler(session, queue).run, session, reporter)


def run_logged(work: Work, session: Session, reporter: ProgressReporter) -> str | None:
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

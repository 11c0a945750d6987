"""Where debates are played: in this process, or on Ray workers."""

from typing import Protocol

from sparring.engine.process import ProgressReporter
from sparring.engine.session import Job, Session
from sparring.engine.store.queue import WorkQueue
from sparring.executors.local import LocalExecutor
from sparring.executors.ray.executor import RayExecutor
from sparring.runs.settings import RunSettings


class Executor(Protocol):
    """Plays a queue's unfinished debates into the session's journal."""

    def play(self, session: Session, queue: WorkQueue, reporter: ProgressReporter) -> str | None:
        """Returns why it stopped short, if it did."""


def executor_of(settings: RunSettings, job: Job) -> Executor:
    """Refuses a job that the chosen executor cannot play."""
    return RayExecutor(settings, job) if settings.executor == "ray" else LocalExecutor()

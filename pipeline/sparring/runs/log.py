"""`run.log`: when a run started and stopped and why, what it waited for, what failed, and what it spent."""

import logging
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from logging.handlers import RotatingFileHandler
from pathlib import Path

from sparring.engine.process import ProgressReporter
from sparring.engine.progress import Progress
from sparring.engine.session import Session
from sparring.engine.store.files import LOG_FILE
from sparring.records.wording import counted, usd

MOST_BYTES = 1 << 20  # and as many again in run.log.1
_SPEND_EVERY_S = 300
# A reason may go on to quote a provider or the user's code, and so a prompt. That follows a colon or a bracket.
_QUOTED = re.compile(r"\A((?:\S+ \(\S+\): )?+.*?)(?:: | \(|\n).*", re.DOTALL)
_log = logging.getLogger(__name__)
_current: ContextVar[logging.Handler | None] = ContextVar("run_log", default=None)


class _Handler(RotatingFileHandler):
    def filter(self, record: logging.LogRecord) -> bool:
        """A process may hold several runs at once. What the Python API tells its caller may quote a seed."""
        return _current.get() is self and record.name != "sparring"

    def handleError(self, record: logging.LogRecord) -> None:
        """A full disk is the journal's to report."""


@contextmanager
def logging_to(folder: Path) -> Iterator[None]:
    handler = _Handler(folder / LOG_FILE, maxBytes=MOST_BYTES, backupCount=1, encoding="utf-8", delay=True)
    handler.setFormatter(logging.Formatter("%(asctime)s %(message).1000s", "%Y-%m-%d %H:%M:%S %z"))
    package = logging.getLogger("sparring")
    if package.level == logging.NOTSET:
        package.setLevel(logging.INFO)
    token = _current.set(handler)
    package.addHandler(handler)
    try:
        yield
    except BaseException as error:
        _log.info("Ended by %s.", type(error).__name__)  # its message may quote a seed
        raise
    finally:
        package.removeHandler(handler)
        _current.reset(token)
        with suppress(OSError):
            handler.close()


class SessionLog:
    """Wraps a reporter, to log a session's start, its spend now and then, and its stop."""

    def __init__(self, session: Session, reporter: ProgressReporter) -> None:
        self._session, self._reporter = session, reporter
        self._next_at = time.monotonic() + _SPEND_EVERY_S
        job = session.job
        seats = ", ".join(f"{role}={seat_config.spec.settings.id}" for role, seat_config in job.seats.items())
        cap = "no cap" if job.cap_usd is None else f"a cap of {usd(job.cap_usd)}"
        _log.info("Started: %s with %s, under %s. %s", job.rules.name, seats, cap, self._status())

    @property
    def wants_to_stop(self) -> bool:
        return self._reporter.wants_to_stop

    def tell(self, news: str) -> None:
        self._reporter.tell(news)

    def watch(self, progress: Progress) -> None:
        self._reporter.watch(progress)
        if time.monotonic() >= self._next_at:
            self._next_at = time.monotonic() + _SPEND_EVERY_S
            _log.info("%s", self._status())

    def stopped(self, why: str | None) -> None:
        own_words = _QUOTED.sub(r"\1", why or "All is done", count=1).rstrip(".")
        errors = ", ".join(f"{cause} {count:,}" for cause, count in self._session.progress.errors.items() if count)
        _log.info("Stopped: %s. %s%s", own_words, self._status(), errors and f" Errors: {errors}.")

    def _status(self) -> str:
        progress, journal = self._session.progress, self._session.journal
        return (
            f"{progress.finished:,} of {counted(progress.debates, 'debate')} finished, {progress.verified:,} verified. "
            f"Spent {usd(journal.spent_usd)}, of which {usd(journal.unanswered_usd)} on calls never answered."
        )

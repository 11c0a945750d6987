"""Runs a session's work in this process: its event loop, signals, open files and garbage collection."""

import asyncio
import gc
import resource
import signal
import threading
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager, suppress
from typing import Protocol

import uvloop

from sparring.engine.progress import Progress
from sparring.engine.session import Session

INTERRUPTED = "Interrupted."
GRACE_S = 20
_SPARE_FILES = 128
_WATCH_EVERY_S = 0.25

Work = Callable[[], Coroutine[None, None, None]]


class ProgressReporter(Protocol):
    """Shows a session's news and progress to the user."""

    @property
    def wants_to_stop(self) -> bool:
        """It has the effect of one Ctrl-C."""

    def tell(self, news: str) -> None: ...

    def watch(self, progress: Progress) -> None: ...


def drive(work: Work, session: Session, reporter: ProgressReporter) -> None:
    handlers = {number: signal.getsignal(number) for number in _stop_signals()}
    try:
        uvloop.run(_supervise(work, session, reporter))
    finally:  # uvloop leaves its own in place, and they do nothing once its loop is closed
        for number, handler in handlers.items():
            signal.signal(number, handler)


def connections_allowed(wanted: int, models: int) -> int:
    """Raise the limit on open files as far as needed or allowed. Each model keeps connections of its own."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    needed = wanted * models + _SPARE_FILES
    if soft != resource.RLIM_INFINITY and soft < needed:
        raised = needed if hard == resource.RLIM_INFINITY else min(needed, hard)
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (raised, hard))
        return max(1, min(wanted, (resource.getrlimit(resource.RLIMIT_NOFILE)[0] - _SPARE_FILES) // models))
    return wanted


async def _supervise(work: Work, session: Session, reporter: ProgressReporter) -> None:
    loop = asyncio.get_running_loop()
    if reporter.wants_to_stop:  # given while the models were loading
        session.stop_signal.stop(INTERRUPTED)
    task = asyncio.create_task(work())

    def on_signal() -> None:
        was_stopping = session.stop_signal.reason is not None
        session.stop_signal.stop(INTERRUPTED)
        if was_stopping or session.callbacks:  # whoever watches a reply being written means this very call
            task.cancel()
            return
        reporter.tell(f"Stopping. Calls in flight get {GRACE_S} s to land; interrupt again to give them up.")
        loop.call_later(GRACE_S, task.cancel)

    for number in _stop_signals():
        loop.add_signal_handler(number, on_signal)
    while not task.done():
        await asyncio.wait([task], timeout=_WATCH_EVERY_S)
        session.journal.commit_pending()
        session.progress.spent_usd = session.journal.spent_usd
        reporter.watch(session.progress)
        if reporter.wants_to_stop and session.stop_signal.reason is None:
            on_signal()
    if not task.cancelled():
        task.result()


def _stop_signals() -> tuple[signal.Signals, ...]:
    """Only the main thread may handle any."""
    return (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()


@contextmanager
def fewer_collections() -> Iterator[None]:
    """At Python's default thresholds, collecting garbage is a sixth of a call's CPU."""
    thresholds = gc.get_threshold()
    gc.set_threshold(50_000, 20, 20)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)

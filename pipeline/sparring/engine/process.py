"""Runs a scheduler in this process: its event loop, signals, open files and garbage collection."""

import asyncio
import gc
import resource
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import uvloop

from sparring.engine.job import Sitting
from sparring.engine.progress import Progress
from sparring.engine.scheduler import Scheduler

INTERRUPTED = "Interrupted."
GRACE_S = 20
_SPARE_FILES = 128
_WATCH_EVERY_S = 0.25


def drive(
    scheduler: Scheduler, sitting: Sitting, watch: Callable[[Progress], None], tell: Callable[[str], None]
) -> None:
    with _fewer_collections():
        uvloop.run(_supervise(scheduler, sitting, watch, tell))


def connections_allowed(wanted: int, models: int) -> int:
    """Raise the limit on open files as far as needed or allowed. Each model keeps connections of its own."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    needed = wanted * models + _SPARE_FILES
    if soft != resource.RLIM_INFINITY and soft < needed:
        with suppress(ValueError, OSError):
            resource.setrlimit(
                resource.RLIMIT_NOFILE, (needed if hard == resource.RLIM_INFINITY else min(needed, hard), hard)
            )
        return max(1, min(wanted, (resource.getrlimit(resource.RLIMIT_NOFILE)[0] - _SPARE_FILES) // models))
    return wanted


async def _supervise(
    scheduler: Scheduler, sitting: Sitting, watch: Callable[[Progress], None], tell: Callable[[str], None]
) -> None:
    loop = asyncio.get_running_loop()
    work = asyncio.create_task(scheduler.run())

    def on_signal() -> None:
        if sitting.latch.reason is not None:
            work.cancel()
            return
        sitting.latch.stop(INTERRUPTED)
        tell(f"Stopping. Calls in flight get {GRACE_S} s to land; interrupt again to give them up.")
        loop.call_later(GRACE_S, work.cancel)

    if threading.current_thread() is threading.main_thread():
        for number in (signal.SIGINT, signal.SIGTERM):
            loop.add_signal_handler(number, on_signal)
    while not work.done():
        await asyncio.wait([work], timeout=_WATCH_EVERY_S)
        sitting.progress.spent_usd = sitting.journal.spent_usd
        watch(sitting.progress)
    if not work.cancelled():
        work.result()


@contextmanager
def _fewer_collections() -> Iterator[None]:
    """At Python's default thresholds, collecting garbage is a sixth of a call's CPU."""
    thresholds = gc.get_threshold()
    gc.set_threshold(50_000, 20, 20)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)

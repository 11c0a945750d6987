"""Waits for a job, showing its news and progress in a notebook. Elsewhere they only go to the `sparring` logger.

A job gets a thread and an event loop of its own, because a notebook's thread already has a loop.
"""

import asyncio
import sys
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, nullcontext
from html import escape
from typing import Any, TypeVar

from sparring.api.run import LogReporter
from sparring.engine.process import ProgressReporter
from sparring.engine.progress import Progress
from sparring.records.wording import visible
from sparring.sweeps.worker import ControlFolder, SweepReporter

Result = TypeVar("Result")
_REFRESH_S = 0.25


class CallReporter(LogReporter):
    """The job's thread leaves things here. The caller's shows them, as a notebook knows that thread's cell."""

    def __init__(self) -> None:
        self.on_stop: Callable[[], None] = lambda: None
        ipython = sys.modules.get("IPython")
        self._in_notebook = hasattr(ipython and ipython.get_ipython(), "kernel")
        self._news: deque[str] = deque()
        self._bar = self._shown = ""
        self._handle: Any = None

    def tell(self, news: str) -> None:
        super().tell(news)
        if self._in_notebook:
            self._news.append(news)

    def watch(self, progress: Progress) -> None:
        if self._in_notebook:
            done, goal = progress.done_of_goal
            lines = escape(" | ".join(progress.lines()))
            self._bar = f'<progress value="{done}" max="{max(1, goal)}"></progress> {lines}'

    def show(self, news: str) -> None:
        """For a job on the caller's own thread."""
        self.tell(news)
        self.refresh()

    def refresh(self, *, is_over: bool = False) -> None:
        while self._news:
            print(visible(self._news.popleft()))
        if (bar := "" if is_over else self._bar) != self._shown:
            from IPython.display import display

            self._shown, content = bar, {"text/html": bar, "text/plain": ""}
            if self._handle is None:
                self._handle = display(content, raw=True, display_id=True)
            else:
                self._handle.update(content, raw=True)

    def stop(self) -> None:
        self.wants_to_stop = True
        self.on_stop()


class SweepCallReporter(SweepReporter):
    """Passes on what the jobs in this process say. A launcher's copy of it only logs."""

    def __init__(self, reporter: CallReporter) -> None:
        self._reporter = reporter

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return SweepReporter, ()

    def launch_begins(self, control: ControlFolder) -> None:
        self._reporter.on_stop = control.close
        if self._reporter.wants_to_stop:
            control.close()

    def job_begins(self, heading: str) -> None:
        self._reporter.tell(heading)

    def job_progress(self, *, alone: bool) -> AbstractContextManager[ProgressReporter]:
        return nullcontext(self._reporter)


def blocking(job: Callable[[CallReporter], Result]) -> Result:
    reporter = CallReporter()
    try:
        with ThreadPoolExecutor(1) as thread:
            try:
                work = thread.submit(job, reporter)
                while wait([work], _REFRESH_S).not_done:
                    reporter.refresh()
                return work.result()
            finally:
                reporter.stop()  # on Ctrl-C, calls in flight still land before this returns
    finally:
        reporter.refresh(is_over=True)


async def awaited(job: Callable[[CallReporter], Result]) -> Result:
    reporter = CallReporter()
    work = asyncio.ensure_future(asyncio.to_thread(job, reporter))
    try:
        while not work.done():
            await asyncio.wait([work], timeout=_REFRESH_S)
            reporter.refresh()
        return work.result()
    finally:
        reporter.stop()
        await asyncio.gather(work, return_exceptions=True)
        reporter.refresh(is_over=True)

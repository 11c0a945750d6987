"""The Python API: one query, or a whole job, with the same `key=value` settings as the commands."""

import asyncio
import logging
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TypeVar

from sparring.api import run as jobs
from sparring.api.ask import Checks, in_own_folder, task_for
from sparring.api.config import compose
from sparring.api.run import RunResult
from sparring.engine.progress import Progress
from sparring.records import SparringError, Transcript
from sparring.records.parquet import read_transcripts
from sparring.runs.settings import RunSettings

Result = TypeVar("Result")


def run(*settings: str) -> RunResult:
    """Do what `sparring run SETTINGS...` does. The result's `stopped` says why, if some of the work is not done."""
    return _blocking(partial(_run, settings))


async def run_async(*settings: str) -> RunResult:
    return await _awaited(partial(_run, settings))


def ask(query: str, *settings: str, answer: str | None = None, checks: Checks = ()) -> Transcript:
    """Debate one query, as a stored run: asking again is free, and `seed=1` asks afresh.

    `answer` is a gold answer and `checks` are constraints; with neither, the query is an open question.
    """
    return _blocking(partial(_ask, query, settings, answer, checks))


async def ask_async(query: str, *settings: str, answer: str | None = None, checks: Checks = ()) -> Transcript:
    return await _awaited(partial(_ask, query, settings, answer, checks))


class LogReporter:
    """Sends a job's news to the `sparring` logger."""

    wants_to_stop = False

    def tell(self, news: str) -> None:
        logging.getLogger("sparring").info("%s", news)

    def watch(self, progress: Progress) -> None:
        pass


def _run(settings: Sequence[str], reporter: LogReporter) -> RunResult:
    return jobs.run(compose("run", settings, RunSettings), reporter, jobs.public_command(settings))


def _ask(query: str, settings: Sequence[str], answer: str | None, checks: Checks, reporter: LogReporter) -> Transcript:
    overrides = [*task_for(query, answer, checks), *settings]
    asked = compose("run", overrides, RunSettings)
    result = jobs.run(asked if asked.out else in_own_folder(asked), reporter, jobs.public_command(overrides))
    if result.stopped:
        raise SparringError(result.stopped)
    return next(read_transcripts(result.folder))


# A job gets a thread and an event loop of its own, because a notebook's thread already has a loop.
def _blocking(job: Callable[[LogReporter], Result]) -> Result:
    reporter = LogReporter()
    with ThreadPoolExecutor(1) as thread:
        try:
            return thread.submit(job, reporter).result()
        finally:
            reporter.wants_to_stop = True  # on Ctrl-C, calls in flight still land before this returns


async def _awaited(job: Callable[[LogReporter], Result]) -> Result:
    reporter = LogReporter()
    work = asyncio.ensure_future(asyncio.to_thread(job, reporter))
    try:
        return await asyncio.shield(work)
    finally:
        reporter.wants_to_stop = True
        await asyncio.gather(work, return_exceptions=True)

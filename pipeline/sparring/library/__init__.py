"""The commands, from Python. Each takes settings as `key=value` texts or dicts, and returns a typed result."""

import shlex
from collections.abc import Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

from msgspec.structs import replace

from sparring.api import check as checking
from sparring.api import export as exporting
from sparring.api import plan as planning
from sparring.api import push as pushing
from sparring.api import run as running
from sparring.api.ask import Checks, in_own_folder, task_for
from sparring.api.config import compose, compose_sweep
from sparring.curate.rewards import Function
from sparring.library.overrides import Run, Setting, overrides_of, runs_among, with_task
from sparring.library.progress import CallReporter, SweepCallReporter, awaited, blocking
from sparring.records import SparringError, Transcript
from sparring.records.digest import digest
from sparring.records.parquet import read_transcripts
from sparring.runs.settings import RunSettings
from sparring.sweeps.grid import Grid
from sparring.sweeps.run import SweepResult, sweep_runs

if TYPE_CHECKING:
    from sparring.curate.hub import Pushed

Seeds = Iterable[Any]  # dicts, a DataFrame or a Dataset


def run(*settings: Setting, seeds: Seeds | None = None, checker: Function | None = None) -> running.RunResult:
    """Debate seeds and build their dataset. The same call again resumes, and buys nothing twice.

    `checker(answer, row)` returns a bool or a score from 0 to 1, alone or with findings.
    The result's `stopped` says why, if some of the work is not done.
    """
    return blocking(partial(_run, with_task(settings, seeds, checker)))


async def run_async(
    *settings: Setting, seeds: Seeds | None = None, checker: Function | None = None
) -> running.RunResult:
    """As `run`."""
    return await awaited(partial(_run, with_task(settings, seeds, checker)))


def plan(*settings: Setting, seeds: Seeds | None = None, checker: Function | None = None) -> planning.Plan:
    """Pilot a few seeds, and project the cost, time and rows of the same call to `run`, which reuses the pilot."""
    overrides = with_task(settings, seeds, checker)
    given = compose("plan", overrides, RunSettings)
    return blocking(partial(planning.plan, given, command=running.public_command(overrides)))


def sweep(
    *settings: Setting,
    seeds: Seeds | None = None,
    checker: Function | None = None,
    command: Literal["run", "plan"] = "run",
) -> SweepResult:
    """Run, or plan, every combination of values under one budget. In a dict, a list holds the values to try."""
    if command not in ("run", "plan"):
        raise SparringError(f"A sweep's command is 'run' or 'plan', not {command!r}.")
    grid = Grid(*compose_sweep(command, with_task(settings, seeds, checker, sweeping=True)))
    return blocking(lambda reporter: sweep_runs(command, grid, SweepCallReporter(reporter)))


def check(*settings: Setting, seeds: Seeds | None = None, checker: Function | None = None) -> checking.Checked:
    """Grade each seed's `response`, with no model call."""
    overrides = with_task(settings, seeds, checker)
    given = compose("check", overrides, checking.CheckSettings)
    if given.out is None and seeds is not None:  # all such seeds have one name
        given = replace(given, out=f"outputs/seeds-{digest(overrides)[:8]}.checked.jsonl")
    return checking.check(given, CallReporter().show)


def export(*runs_and_settings: Run | Setting, checker: Function | None = None) -> exporting.Exported:
    """Build one dataset from stored runs, given as results or folders, with no model call."""
    runs, settings = runs_among(runs_and_settings)
    overrides = overrides_of([*settings, {"checker": checker} if checker is not None else {}])
    given = compose("export", overrides, exporting.ExportSettings)
    command = shlex.join(["sparring", "export", *([f"runs=[{','.join(runs)}]"] if runs else ()), *overrides])
    return exporting.export(replace(given, runs=[*runs, *given.runs]), command, CallReporter().show)


def push(*run_and_settings: Run | Setting) -> "Pushed":
    """Upload the dataset of a run or an export to `hub.repo`, on `hub.branch` and under `hub.tag` if given."""
    runs, settings = runs_among(run_and_settings)
    given = compose("push", overrides_of(settings), pushing.PushSettings)
    return pushing.push(replace(given, runs=[*runs, *given.runs]))


def ask(query: str, *settings: Setting, answer: str | None = None, checks: Checks = ()) -> Transcript:
    """Debate one query, as a stored run: asking again is free, and `seed=1` asks afresh.

    `answer` is a gold answer and `checks` are constraints; with neither, the query is an open question.
    """
    return blocking(partial(_ask, [*task_for(query, answer, checks), *overrides_of(settings)]))


async def ask_async(query: str, *settings: Setting, answer: str | None = None, checks: Checks = ()) -> Transcript:
    """As `ask`."""
    return await awaited(partial(_ask, [*task_for(query, answer, checks), *overrides_of(settings)]))


def _run(overrides: Sequence[str], reporter: CallReporter) -> running.RunResult:
    return running.run(compose("run", overrides, RunSettings), reporter, running.public_command(overrides))


def _ask(overrides: Sequence[str], reporter: CallReporter) -> Transcript:
    asked = compose("run", overrides, RunSettings)
    result = running.run(asked if asked.out else in_own_folder(asked), reporter, running.public_command(overrides))
    if result.stopped:
        raise SparringError(result.stopped)
    return next(read_transcripts(result.folder))

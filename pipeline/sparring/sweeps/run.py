"""Runs every job of a sweep that can run, and returns how each one ended."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from omegaconf import DictConfig

from sparring.api.report import Report, note_undone, undone_job, write_report
from sparring.api.results import Facts, Shown
from sparring.engine.store.files import has_transcripts
from sparring.records import SparringError
from sparring.records.files import locked
from sparring.records.wording import usd
from sparring.report.files import UndoneJob, require_room
from sparring.runs.state import state_of
from sparring.sweeps.budget import SharedBudget
from sparring.sweeps.grid import Cell, Grid
from sparring.sweeps.jobs import SweepJob, SweepPlan, plan_of
from sparring.sweeps.launcher import launching
from sparring.sweeps.worker import JobResult, SweepReporter, any_command, run_or_plan


@dataclass(repr=False)
class SweepResult(Shown):
    """What a sweep did. A job that an interrupt kept from starting has no result."""

    plan: SweepPlan
    results: list[tuple[Cell, JobResult]] = field(default_factory=list)
    interrupted: bool = False
    spent_usd: float = 0
    report: Report | None = None
    report_problem: str | None = None

    @property
    def problems(self) -> list[tuple[Cell, str | None]]:
        """Of the jobs that were refused, and then of those that are not done."""
        failed = [(cell, result.problem) for cell, result in self.results if result.problem or result.status == 1]
        return [*((cell, cell.problem) for cell in self.plan.refused), *failed]

    @property
    def folders(self) -> list[Path]:
        """Of the jobs that have finished any debates."""
        return [job.folder for job in self.plan.jobs if has_transcripts(job.folder)]

    def facts(self) -> Facts:
        projected = [(cell.label, job.projected_usd) for cell, job in self.results if job.projected_usd is not None]
        return [
            ("Stopped", self.interrupted and "Interrupted."),
            *((job.cell.label, job.folder) for job in self.plan.jobs),
            *((label, f"{usd(amount)} projected") for label, amount in projected),
            *((cell.label, problem) for cell, problem in self.problems),
            ("Spent", usd(self.spent_usd)),
            ("Report", self.report.page if self.report else self.report_problem),
        ]


def sweep_runs(command: str, grid: Grid, reporter: SweepReporter) -> SweepResult:
    """For `run` and `plan`, whose jobs share one budget."""
    plan = plan_of(grid.cells)
    if not plan.jobs:
        return SweepResult(plan)
    require_room(plan.report_folder)
    budget = SharedBudget(plan)
    reporter.sweep_begins(plan, budget.possible_usd(), budget.spent_usd())
    with launching(grid, [job.cell for job in plan.jobs], plan.jobs[0].folder.parent, reporter) as launcher:

        def run_jobs(jobs: Sequence[SweepJob]) -> dict[Path, float]:
            folders = [job.folder for job in jobs]
            work = [
                (job.cell, partial(run_or_plan, command, job.folder, plan.hosted, plan.difficulty, reporter))
                for job in jobs
            ]
            results = zip(folders, launcher.launch(work, folders), strict=True)
            return {folder: result.wanted_usd for folder, result in results if result and result.wanted_usd}

        budget.spend(run_jobs, lambda: launcher.control.is_open)
        result = SweepResult(plan, list(launcher.results.values()), not launcher.control.is_open, budget.spent_usd())
    if command == "run" and (runs := result.folders):
        try:
            with locked(plan.report_folder):
                note_undone(plan.report_folder, undone := _undone(result))
                result.report = write_report(runs, plan.report_folder, undone, reporter.warn)
        except (SparringError, OSError) as error:  # the jobs' own errors must still be shown
            result.report_problem = str(error)
    return result


def _undone(result: SweepResult) -> list[UndoneJob]:
    problems = {cell.label: problem for cell, problem in result.problems}
    jobs = [job for job in result.plan.jobs if job.cell.label in problems or state_of(job.folder).name != "done"]
    refused = [undone_job(cell.label, cell.problem, None) for cell in result.plan.refused]
    return [*refused, *(undone_job(job.cell.label, problems.get(job.cell.label), job.folder) for job in jobs)]


def sweep_command(perform: Callable[[DictConfig], int], grid: Grid, reporter: SweepReporter) -> SweepResult:
    """For any other command. `perform` runs one job, and returns its exit status."""
    usable = [cell for cell in grid.cells if cell.config is not None]
    plan = SweepPlan(refused=[cell for cell in grid.cells if cell.config is None])
    with launching(grid, usable, Path(), reporter) as launcher:
        if usable:
            launcher.launch([(cell, partial(any_command, perform)) for cell in usable])
        return SweepResult(plan, list(launcher.results.values()), not launcher.control.is_open)

"""`sparring COMMAND -m ...`: says what may be spent, shows each job, and ends with every error."""

import math
from collections.abc import Callable

from omegaconf import DictConfig

from sparring.api.plan import Plan
from sparring.api.run import RunResult
from sparring.cli.display import Display
from sparring.cli.plan import show_plan
from sparring.cli.report import show_report
from sparring.cli.run import show_skipped, show_statistics
from sparring.cli.terminal import EXIT_INTERRUPTED, say, warn
from sparring.records.wording import usd
from sparring.sweeps.grid import Grid
from sparring.sweeps.jobs import SweepPlan, possible_usd
from sparring.sweeps.run import SweepResult, sweep_command, sweep_runs
from sparring.sweeps.worker import SweepReporter


def main(command: str, perform: Callable[[DictConfig], int], grid: Grid) -> int:
    if command in ("run", "plan"):
        result = sweep_runs(command, grid, _Printer())
        return _show_result(result, len(grid.cells) - len(result.plan.repeats))
    usable = [cell for cell in grid.cells if cell.config is not None]
    if possible := possible_usd(usable):
        warn(f"A sweep of {len(usable):,} jobs. {_at_most(possible)}", style="")
    return _show_result(sweep_command(perform, grid, _Printer()), len(grid.cells))


class _Printer(SweepReporter):
    def sweep_begins(self, sweep: SweepPlan, possible_usd: float, spent_usd: float) -> None:
        if not possible_usd:
            cost = "The models are free."
        elif possible_usd <= sweep.cap_usd:
            cost = _at_most(possible_usd)
        else:
            own = "The jobs have no budget of their own"
            own = own if possible_usd == math.inf else f"Their budgets come to {usd(possible_usd)}"
            cost = f"{own}, and budget.sweep_usd holds the whole to at most {usd(sweep.cap_usd)}."
        spent = f" Spent so far: {usd(spent_usd)}." if spent_usd else ""
        warn(f"A sweep of {len(sweep.jobs):,} jobs. {cost}{spent}", style="")
        for job in sweep.jobs:
            warn(f"  {job.cell.label}: {job.folder}", style="")
        for cell, first in sweep.repeats:
            warn(f"  {cell.label} is the same run as {first.label}", style="")
        for cell in sweep.refused:
            warn(f"  {cell.label} cannot run: {cell.problem}", style="red")
        if any(key.startswith("dataset.") for job in sweep.jobs for key in job.marks):
            warn("Each job pays for its own debates. `sparring export` tries other dataset settings for free.")

    def job_begins(self, heading: str) -> None:
        warn(f"\n{heading}", style="bold")

    def job_progress(self, *, alone: bool) -> Display:
        return Display(live=alone)

    def job_ends(self, result: RunResult | Plan) -> None:
        if isinstance(result, Plan):
            show_plan(result)
            return
        if result.dataset is not None:
            say(f"\n{result.folder}", style="bold")
            show_statistics(result.statistics)
            for warning in result.dataset.warnings:
                warn(warning)
        show_skipped(result.progress)

    def warn(self, problem: str) -> None:
        warn(problem)


def _at_most(possible: float) -> str:
    return "No budget limits it." if possible == math.inf else f"It can spend at most {usd(possible)} in all."


def _show_result(result: SweepResult, jobs: int) -> int:
    """Returns the exit status."""
    if result.report:
        show_report(result.report)
    if result.report_problem:
        warn(f"The report could not be written: {result.report_problem}", style="red")
    if result.spent_usd:
        say(f"\nThe sweep has spent {usd(result.spent_usd)}.")
    costs = [job.projected_usd for _, job in result.results if job.projected_usd is not None]
    if total := sum(costs):
        say(f"Projected for {len(costs):,} jobs together: {usd(total)}", style="bold")
    if total > (cap := result.plan.cap_usd):
        warn(f"budget.sweep_usd={cap:g} would stop the sweep after about {cap / total:.0%} of it.")
    if problems := result.problems:
        warn(f"\n{len(problems):,} of {jobs:,} jobs are not done. The same command goes on from here.", style="red")
    for cell, problem in problems:
        warn(f"  {cell.label}: {problem or 'see its output above'}".replace("\n", "\n    "), style="red")
    if result.interrupted:
        warn("Interrupted. Give the same command again to go on.")
        return EXIT_INTERRUPTED
    return int(bool(problems or result.report_problem))

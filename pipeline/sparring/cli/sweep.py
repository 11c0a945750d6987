"""`sparring COMMAND -m ...`: says what may be spent, runs every job that can run, and ends with every error."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from hydra.core.config_loader import ConfigLoader
from omegaconf import DictConfig

from sparring.api.report import write_report
from sparring.cli.report import show_report
from sparring.cli.sweep_job import Ending, any_command, run_or_plan
from sparring.cli.sweep_launch import Launchpad, launchpad
from sparring.cli.terminal import EXIT_INTERRUPTED, say, warn
from sparring.records import SparringError
from sparring.records.files import locked
from sparring.records.wording import usd
from sparring.report.files import require_room
from sparring.sweep.grid import Cell, cells_of
from sparring.sweep.members import Member, Sweep, possible_usd, sweep_of
from sparring.sweep.shares import Treasury


def sweep(command: str, perform: Callable[[DictConfig], int], config: DictConfig, loader: ConfigLoader) -> int:
    cells = cells_of(config, loader)
    if command in ("run", "plan"):
        return _sweep_runs(command, sweep_of(cells), config, loader)
    usable = [cell for cell in cells if cell.config is not None]
    if possible := possible_usd(usable):
        warn(f"A sweep of {len(usable):,} jobs. {_at_most(possible)}", style="")
    with launchpad(config, loader, usable, Path()) as pad:
        if usable:
            pad.launch([(cell, partial(any_command, perform)) for cell in usable])
        return _conclude([cell for cell in cells if cell.config is None], pad)


def _sweep_runs(command: str, jobs: Sweep, config: DictConfig, loader: ConfigLoader) -> int:
    if not jobs.members:
        _show_problems([(cell, cell.problem) for cell in jobs.refused], len(jobs.refused))
        return 1
    require_room(jobs.home)
    treasury = Treasury(jobs)
    _announce(jobs, treasury)
    with launchpad(config, loader, [member.cell for member in jobs.members], jobs.members[0].folder.parent) as pad:

        def play(members: Sequence[Member]) -> dict[Path, float]:
            folders = [member.folder for member in members]
            work = [(member.cell, partial(run_or_plan, command, member.folder, jobs.hosted)) for member in members]
            endings = zip(folders, pad.launch(work, folders), strict=True)
            return {folder: ending.wanted_usd for folder, ending in endings if ending and ending.wanted_usd}

        treasury.spend(play, lambda: pad.desk.is_open)
        reported = command != "run" or _report(jobs)
        if spent := treasury.spent_usd():
            say(f"\nThe sweep has spent {usd(spent)}.")
        if command == "plan":
            _show_projection([ending for _, ending in pad.endings.values()], jobs)
        return max(_conclude(jobs.refused, pad), int(not reported))


def _announce(jobs: Sweep, treasury: Treasury) -> None:
    possible, spent = treasury.possible_usd(), treasury.spent_usd()
    if not possible:
        cost = "The models are free."
    elif possible <= jobs.cap_usd:
        cost = _at_most(possible)
    else:
        own = (
            "The jobs have no budget of their own" if possible == math.inf else f"Their budgets come to {usd(possible)}"
        )
        cost = f"{own}, and budget.sweep_usd holds the whole to at most {usd(jobs.cap_usd)}."
    warn(
        f"A sweep of {len(jobs.members):,} jobs. {cost}" + (f" Spent so far: {usd(spent)}." if spent else ""), style=""
    )
    for member in jobs.members:
        warn(f"  {member.cell.label}: {member.folder}", style="")
    for cell, first in jobs.repeats:
        warn(f"  {cell.label} is the same run as {first.label}", style="")
    for cell in jobs.refused:
        warn(f"  {cell.label} cannot run: {cell.problem}", style="red")
    if any(key.startswith("dataset.") for member in jobs.members for key in member.marks):
        warn("Each job pays for its own debates. `sparring export` tries other dataset settings for free.")


def _at_most(possible: float) -> str:
    return "No budget limits it." if possible == math.inf else f"It can spend at most {usd(possible)} in all."


def _report(jobs: Sweep) -> bool:
    """Whether it went well. If not, the jobs' own errors must still be shown."""
    if runs := [member.folder for member in jobs.members if (member.folder / "transcripts").is_dir()]:
        try:
            with locked(jobs.home):
                show_report(write_report(runs, jobs.home))
        except (SparringError, OSError) as error:
            warn(f"The report could not be written: {error}", style="red")
            return False
    return True


def _show_projection(endings: Sequence[Ending], jobs: Sweep) -> None:
    costs = [ending.projected_usd for ending in endings if ending.projected_usd is not None]
    if total := sum(costs):
        say(f"Projected for {len(costs):,} jobs together: {usd(total)}", style="bold")
    if total > jobs.cap_usd:
        warn(f"budget.sweep_usd={jobs.cap_usd:g} would stop the sweep after about {jobs.cap_usd / total:.0%} of it.")


def _conclude(refused: Sequence[Cell], pad: Launchpad) -> int:
    failed = [(cell, ending.problem) for cell, ending in pad.endings.values() if ending.status == 1 or ending.problem]
    _show_problems([*((cell, cell.problem) for cell in refused), *failed], len(refused) + pad.size)
    if not pad.desk.is_open:
        warn("Interrupted. Give the same command again to go on.")
        return EXIT_INTERRUPTED
    return max([int(bool(refused)), *(ending.status for _, ending in pad.endings.values())])


def _show_problems(problems: Sequence[tuple[Cell, str | None]], jobs: int) -> None:
    if problems:
        warn(f"\n{len(problems):,} of {jobs:,} jobs are not done. The same command goes on from here.", style="red")
    for cell, problem in problems:
        warn(f"  {cell.label}: {problem or 'see its output above'}".replace("\n", "\n    "), style="red")

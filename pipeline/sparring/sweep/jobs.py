"""From a sweep's cells to the runs that it will make: checked, on the same seeds, each with a folder."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import msgspec

from sparring.api.config import typed
from sparring.api.run import is_free
from sparring.engine.session import Job
from sparring.engine.store.files import has_journal
from sparring.executors import executor_of
from sparring.models.settings import resolve
from sparring.records import SparringError
from sparring.records.digest import digest
from sparring.runs.choices import leaves
from sparring.runs.finding import folder_of
from sparring.runs.settings import BudgetSettings, RunSettings
from sparring.runs.setup import completed, job_of
from sparring.sweep.folders import FolderRequest, folders_for, marks_of
from sparring.sweep.grid import Cell

# These reach a run only through its seats.
_SEAT_KEYS = ("proposer", "critic", "judge", "seats", "models", "prompts", "prompts_file")


@dataclass(frozen=True)
class SweepJob:
    """One run of a sweep."""

    cell: Cell
    folder: Path
    marks: dict[str, Any]
    cap_usd: float  # the most that it can spend by its own settings; 0 when its models are free


@dataclass
class SweepPlan:
    """The jobs that a sweep will run, those that it will not, and its cap."""

    jobs: list[SweepJob] = field(default_factory=list)
    refused: list[Cell] = field(default_factory=list)  # each with its problem
    repeats: list[tuple[Cell, Cell]] = field(default_factory=list)  # a cell, and the earlier one that is the same run
    hosted: bool = False  # whether every proposer is, which decides the default seeds of all the jobs
    cap_usd: float = math.inf
    outs: set[Path] = field(default_factory=set)  # every run in a folder that `out` names counts against the cap
    report_folder: Path = Path("outputs")


def plan_of(cells: Sequence[Cell]) -> SweepPlan:
    """Makes no call and writes nothing."""
    sweep = SweepPlan()
    given = list(_typed(cells, sweep.refused))
    sweep.hosted = all(resolve(settings.proposer, settings.models).is_hosted for _, settings in given)
    sweep.cap_usd = min((_or_inf(settings.budget.sweep_usd) for _, settings in given), default=math.inf)
    runs: dict[str, tuple[Cell, FolderRequest, float]] = {}
    for cell, as_given in given:
        settings = completed(as_given, hosted_sweep=sweep.hosted)
        try:
            job = _job_of(settings)
            executor_of(settings, job)
            request = FolderRequest(folder_of(settings, job, in_sweep=True), cell.swept, _in_effect(as_given, job))
        except (SparringError, OSError) as error:
            sweep.refused.append(replace(cell, problem=str(error)))
            continue
        cap_usd = 0 if is_free(job) else _or_inf(settings.budget.usd)
        first = runs.setdefault(digest((str(request.plain), request.settings)), (cell, request, cap_usd))[0]
        if first is not cell:
            sweep.repeats.append((cell, first))
    requests = [request for _, request, _ in runs.values()]
    for (cell, request, cap_usd), folder in zip(runs.values(), folders_for(requests), strict=True):
        sweep.jobs.append(SweepJob(cell, folder, marks_of(request, requests), cap_usd))
    if sweep.jobs:
        first_folder, names = sweep.jobs[0].folder, sorted(each.folder.name for each in sweep.jobs)
        sweep.outs = {Path(each.out).expanduser().resolve() for _, each in given if each.out is not None}
        named = all(settings.out is not None for _, settings in given)
        named &= not has_journal(first_folder.parent)  # a run keeps its own report
        sweep.report_folder = first_folder.parent if named else first_folder.with_name(f"sweep-{digest(names)[:8]}")
    return sweep


def possible_usd(cells: Sequence[Cell]) -> float:
    """For commands whose jobs cannot share a budget, so that their own must fit within the sweep's."""
    try:
        budgets = [
            typed(cell.config.budget, BudgetSettings) for cell in cells if cell.config and "budget" in cell.config
        ]
    except SparringError as error:
        raise SparringError(f"budget: {error}") from error
    possible = sum(_or_inf(budget.usd) for budget in budgets)
    if possible > (cap := min((_or_inf(budget.sweep_usd) for budget in budgets), default=math.inf)):
        raise SparringError(
            f"The budgets of these {len(budgets):,} jobs come to more than budget.sweep_usd={cap:g}. "
            f"Raise that, or give budget.usd={math.floor(100 * cap / len(budgets)) / 100:g}."
        )
    return possible


def _typed(cells: Sequence[Cell], refused: list[Cell]) -> Iterator[tuple[Cell, RunSettings]]:
    for cell in cells:
        if cell.config is None:
            refused.append(cell)
            continue
        try:
            settings = typed(cell.config, RunSettings)
            resolve(settings.proposer, settings.models)
        except SparringError as error:
            refused.append(replace(cell, problem=str(error)))
        else:
            yield cell, settings


def _job_of(settings: RunSettings) -> Job:
    """The sweep's cap needs a price for every model, as a run's own does."""
    budget = settings.budget
    if budget.usd is not None or budget.sweep_usd is None:
        return job_of(settings, lambda news: None)
    try:
        capped = msgspec.structs.replace(budget, usd=budget.sweep_usd)
        return job_of(msgspec.structs.replace(settings, budget=capped), lambda news: None)
    except SparringError as error:
        raise SparringError(str(error).replace("budget.usd", "budget.sweep_usd")) from error


def _in_effect(settings: RunSettings, job: Job) -> dict[str, Any]:
    """Without the models that take no seat, so that a baseline is not bought once for each critic."""
    rest = {key: value for key, value in msgspec.to_builtins(settings).items() if key not in _SEAT_KEYS}
    seats = {role: msgspec.to_builtins(seat_config.spec.settings) for role, seat_config in job.seats.items()}
    tree = msgspec.json.decode(msgspec.json.encode(rest | {"seats": seats}))
    return {".".join(path): value for path, value in leaves(tree)}


def _or_inf(usd: float | None) -> float:
    return math.inf if usd is None else usd

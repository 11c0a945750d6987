"""From a sweep's cells to the runs that it will make: checked, on the same seeds, each with a folder."""

import itertools
import math
import re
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
from sparring.runs.finding import folder_of, hosted_difficulty
from sparring.runs.settings import BudgetSettings, RunSettings
from sparring.runs.setup import completed, job_of
from sparring.runs.sweep_record import read_record
from sparring.sweeps.grid import Cell
from sparring.tasks import Difficulty

# These reach a run only through its seats.
_SEAT_KEYS = ("proposer", "critic", "judge", "seats", "models", "prompts", "prompts_file")
_LONGEST_VALUE, _LONGEST_LABEL = 30, 90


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
    difficulty: Difficulty = "auto"  # the default, if they are hosted
    cap_usd: float = math.inf
    outs: set[Path] = field(default_factory=set)  # every run in a folder that `out` names counts against the cap
    report_folder: Path = Path("outputs")


@dataclass(frozen=True)
class _FolderRequest:
    """What names a job's folder, and finds it again."""

    plain: Path  # PARENT/WORDS-FINGERPRINT, as a lone run would be named
    swept: dict[str, str]
    settings: dict[str, Any]  # those in effect, by dotted key

    @property
    def words(self) -> str:
        return self.plain.name.rpartition("-")[0]

    @property
    def fingerprint(self) -> str:
        return self.plain.name.rpartition("-")[2]


def plan_of(cells: Sequence[Cell]) -> SweepPlan:
    """Makes no call and writes nothing."""
    sweep = SweepPlan()
    given = list(_typed(cells, sweep.refused))
    sweep.hosted = all(resolve(settings.proposer, settings.models).is_hosted for _, settings in given)
    sweep.difficulty = hosted_difficulty((settings for _, settings in given), in_sweep=True)
    sweep.cap_usd = min((_or_inf(settings.budget.sweep_usd) for _, settings in given), default=math.inf)
    runs: dict[str, tuple[Cell, _FolderRequest, float]] = {}
    for cell, as_given in given:
        settings = completed(as_given, hosted_sweep=sweep.hosted, difficulty=sweep.difficulty)
        try:
            job = _job_of(settings)
            _require_heeded(cell, job)
            executor_of(settings, job)
            request = _FolderRequest(folder_of(settings, job, in_sweep=True), cell.swept, _in_effect(as_given, job))
        except (SparringError, OSError) as error:
            sweep.refused.append(replace(cell, problem=str(error)))
            continue
        cap_usd = 0 if is_free(job) else _or_inf(settings.budget.usd)
        first = runs.setdefault(digest((str(request.plain), request.settings)), (cell, request, cap_usd))[0]
        if first is not cell:
            sweep.repeats.append((cell, first))
    requests = [request for _, request, _ in runs.values()]
    for (cell, request, cap_usd), folder in zip(runs.values(), _folders_for(requests), strict=True):
        sweep.jobs.append(SweepJob(cell, folder, _marks_of(request, requests), cap_usd))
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


def _require_heeded(cell: Cell, job: Job) -> None:
    """Runs that differ only in a setting that no model heeds would be paid for, and compared, as if they differed."""
    for key in cell.swept:
        name, specs = key.rpartition(".")[2], [seat_config.spec for seat_config in job.seats.values()]
        given = [spec for spec in specs if key in (f"models.{spec.alias}.{name}", f"protocol.{name}")]
        given = [spec for spec in given if getattr(spec.settings, name, None) is not None]
        if given and all(name in spec.unsent_settings() for spec in given):
            raise SparringError(f"{key}: {given[0].settings.id} does not take {name}, so these runs would not differ.")


def _in_effect(settings: RunSettings, job: Job) -> dict[str, Any]:
    """Without the models that take no seat, so that a baseline is not bought once for each critic."""
    rest = {key: value for key, value in msgspec.to_builtins(settings).items() if key not in _SEAT_KEYS}
    seats = {role: msgspec.to_builtins(seat_config.spec.settings) for role, seat_config in job.seats.items()}
    tree = msgspec.json.decode(msgspec.json.encode(rest | {"seats": seats}))
    return {".".join(path): value for path, value in leaves(tree)}


def _or_inf(usd: float | None) -> float:
    return math.inf if usd is None else usd


def _folders_for(jobs: Sequence[_FolderRequest]) -> list[Path]:
    """Each is named for what sets its job apart, and is found again however the sweep has grown since."""
    folders = _found(jobs)
    for number, job in enumerate(jobs):
        if number not in folders:
            stem = "-".join(filter(None, (job.words, _label(job, jobs))))
            stems = itertools.chain([stem], (f"{stem}-{again}" for again in itertools.count(2)))
            names = (job.plain.with_name(f"{stem}-{job.fingerprint}") for stem in stems)
            folders[number] = next(name for name in names if name not in folders.values() and not name.exists())
    return [folders[number] for number in range(len(jobs))]


def _marks_of(job: _FolderRequest, jobs: Sequence[_FolderRequest]) -> dict[str, Any]:
    """Its settings that differ among the jobs of its identity."""
    twins = [other.settings for other in jobs if other.plain == job.plain]
    keys = {key for twin in twins for key in twin}
    return {key: job.settings.get(key) for key in keys if any(twin.get(key) != job.settings.get(key) for twin in twins)}


def _found(jobs: Sequence[_FolderRequest]) -> dict[int, Path]:
    """A job takes a folder of its identity whose marks it meets, and the closest matches are made first."""
    matches = []
    for number, job in enumerate(jobs):
        for folder in filter(Path.is_dir, job.plain.parent.glob(f"{job.words}*-{job.fingerprint}")):
            marks = read_record(folder).marks
            if all(job.settings.get(key) == value for key, value in marks.items()):
                matches.append((-len(marks), number, folder))
    found: dict[int, Path] = {}
    for _, number, folder in sorted(matches):
        if number not in found and folder not in found.values():
            found[number] = folder
    return found


def _label(job: _FolderRequest, jobs: Sequence[_FolderRequest]) -> str:
    """The swept values that the task, the protocol and the models' names do not already tell."""
    namesakes = [other.swept for other in jobs if other.words == job.words]
    said = [
        f"{key.removeprefix('models.').replace('.', '-')}-{value[-_LONGEST_VALUE:].replace('.', '_')}"
        for key, value in job.swept.items()
        if any(other.get(key) != value for other in namesakes)
    ]
    return re.sub(r"[^a-z0-9_]+", "-", "-".join(said).lower())[-_LONGEST_LABEL:].strip("-")

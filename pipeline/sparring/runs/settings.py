"""The settings of `run`, `plan` and `ask`."""

from typing import Annotated, Any, Literal

import msgspec

from sparring.curate import DatasetSettings
from sparring.models.settings import ModelSettings
from sparring.programs.settings import ProgramSettings
from sparring.protocols import AnyProtocol, Criterion, SeatPrompts
from sparring.records import Count, RandomSeed, Settings
from sparring.tasks import Task


class BudgetSettings(Settings, frozen=True):
    """Caps in dollars, for one run and for a whole sweep."""

    usd: Annotated[float, msgspec.Meta(ge=0)] | None
    sweep_usd: Annotated[float, msgspec.Meta(ge=0)] | None


class TargetSettings(Settings, frozen=True):
    """When a run has enough, and stops early."""

    verified: Count | None


class RaySettings(Settings, frozen=True):
    """Which Ray cluster, and how many workers on it."""

    address: str | None
    workers: Count | None


class RunSettings(Settings, frozen=True):
    """The settings of `run` and `plan`, which `conf/run.yaml` explains."""

    proposer: str
    critic: str | None
    judge: str | None
    seats: dict[str, str]
    programs: dict[str, ProgramSettings]
    playbooks: dict[str, str | None]
    judge_marks: list[Criterion] | None
    samples: Annotated[int, msgspec.Meta(ge=1, le=10_000)]
    seed: RandomSeed
    concurrency: Count
    budget: BudgetSettings
    target: TargetSettings
    pilot: Count
    executor: Literal["local", "ray"]
    ray: RaySettings
    prompts_file: str | None
    proposals: str | None
    out: str | None
    task: Task
    protocol: AnyProtocol
    models: dict[str, ModelSettings]
    dataset: DatasetSettings
    prompts: dict[str, SeatPrompts]


class AskSettings(RunSettings, frozen=True):
    """A run's settings, and what the question's answer is checked against."""

    answer: str | None
    checks: list[dict[str, Any]]

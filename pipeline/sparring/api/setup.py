"""From a run's settings to the engine's job: who plays, what the run is, and where it lives."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from sparring.api.settings import RunSettings
from sparring.engine.job import Casting, Job
from sparring.engine.process import connections_allowed
from sparring.models.prices import FREE, tariff_of
from sparring.models.settings import ModelSpec, access_to, resolve
from sparring.records import SparringError
from sparring.records.digest import digest
from sparring.records.extras import require
from sparring.tasks import ReasoningGym, Sentences

_LOCAL_PAIR = {"small": "tiny", "tiny": "small"}
_LOCAL_COUNT, _HOSTED_COUNT = 32, 100
_SEEDS_A_TARGET = 20


def completed(settings: RunSettings, *, hosted_sweep: bool | None = None) -> RunSettings:
    """Fill in what the config leaves to the choice of models. A sweep says once, for all its jobs, which it is."""
    critic = settings.critic or _LOCAL_PAIR.get(settings.proposer, settings.proposer)
    hosted = resolve(settings.proposer, settings.models).is_hosted if hosted_sweep is None else hosted_sweep
    task, target = settings.task, settings.target.verified
    if isinstance(task, Sentences) and task.difficulty is None:
        task = replace(task, difficulty="hard" if hosted else "easy")
    if isinstance(task, Sentences | ReasoningGym) and task.count is None:
        usual = _HOSTED_COUNT if hosted else _LOCAL_COUNT
        task = replace(task, count=max(usual, _SEEDS_A_TARGET * (target or 0)))
    return replace(settings, critic=critic, judge=settings.judge or critic, task=task)


def job_of(settings: RunSettings, tell: Callable[[str], None]) -> Job:
    """Refuses, before any work, a model that has no key, no library or no price."""
    specs = _specs(settings)
    cast, problems = {}, []
    for role, spec in specs.items():
        try:
            cast[role] = _casting(role, spec, settings, tell)
        except SparringError as error:
            problems.append(f"{role}: {error}")
    if problems:
        raise SparringError("\n".join(problems))
    concurrency = connections_allowed(settings.concurrency, len({spec.alias for spec in specs.values()}))
    if concurrency < settings.concurrency:
        tell(f"The limit on open files allows {concurrency} calls in flight. `ulimit -Hn` shows that limit.")
    return Job(
        cast=cast,
        rules=settings.protocol,
        judge_coherence=settings.judge_coherence,
        seed=settings.seed,
        concurrency=concurrency,
        cap_usd=settings.budget.usd,
        target=settings.target.verified,
    )


def identity_of(settings: RunSettings, job: Job) -> dict[str, Any]:
    """What makes a run this run. Counts, limits, money, pacing and filters may change between sittings."""
    return {
        **{role: casting.spec.identity() for role, casting in job.cast.items()},
        "protocol": msgspec.to_builtins(settings.protocol),
        "prompts": {role: msgspec.to_builtins(casting.prompt) for role, casting in job.cast.items()},
        "task": settings.task.identity(),
        "seed": settings.seed,
    }


def folder_of(settings: RunSettings, job: Job, *, in_sweep: bool = False) -> Path:
    if settings.out is not None and not in_sweep:
        return Path(settings.out).expanduser()
    models = (job.cast[role].spec.name.rsplit("/", 1)[-1] for role in settings.protocol.roles)
    words = "-".join((settings.task.label(), settings.protocol.name, *models)).lower()
    name = re.sub(r"[^a-z0-9_]+", "-", words).strip("-")[:120]
    fingerprint = digest((identity_of(settings, job), settings.task.source()))[:8]
    return Path(settings.out or "outputs").expanduser() / f"{name}-{fingerprint}"


def _specs(settings: RunSettings) -> dict[str, ModelSpec]:
    roles = (*settings.protocol.roles, *(["judge"] if settings.judge_coherence else []))
    return {role: resolve(getattr(settings, role), settings.models) for role in roles}


def _casting(role: str, spec: ModelSpec, settings: RunSettings, tell: Callable[[str], None]) -> Casting:
    if spec.is_local:
        require("torch", "local")
        require("transformers", "local")
    access = None if spec.is_local else access_to(spec)
    tariff, batch_tariff = tariff_of(spec, access), tariff_of(spec, access, batch=True)
    if tariff is None:
        how = f"{spec.override('price')}.input=USD and .price.output=USD, per million tokens"
        if settings.budget.usd is not None:
            raise SparringError(
                f"{spec.settings.id} has no known price, so budget.usd could not be kept. "
                f"Check the model's name, or give {how}."
            )
        tell(f"{spec.settings.id} has no known price, so its cost will show as 0. To count it, give {how}.")
    for name in spec.unsent_settings():
        tell(f"{spec.settings.id} does not take {name}, so that setting is not sent.")
    prompts = settings.prompts[role]
    prompt = prompts.short if spec.short_prompts else prompts.long
    return Casting(spec, access, prompt, tariff or FREE, batch_tariff or FREE)

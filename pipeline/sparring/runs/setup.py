"""From a run's settings to the engine's job: who plays, what the run is, and where it lives."""

import dataclasses
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from sparring.engine.process import connections_allowed
from sparring.engine.session import Job, SeatConfig
from sparring.engine.store.proposals import identity_of_run
from sparring.learn.playbook import read_playbook
from sparring.learn.prompts_file import with_prompts_file
from sparring.models.prices import FREE, pricing_of
from sparring.models.settings import ModelSpec, access_to, resolve
from sparring.protocols import MARKER, Role
from sparring.records import SparringError
from sparring.records.digest import digest
from sparring.records.extras import require
from sparring.runs.settings import RunSettings
from sparring.tasks import Difficulty, Generated, LongContext, OpenQuestions, Sentences

_LOCAL_PAIR = {"small": "tiny", "tiny": "small"}
_LOCAL_COUNT, _HOSTED_COUNT = 32, 100
_SEEDS_A_TARGET = 20
_LONGEST_DUMMY_KEY = 11  # such as "ollama" or "none", which some servers want


def completed(
    settings: RunSettings, *, hosted_sweep: bool | None = None, difficulty: Difficulty = "auto"
) -> RunSettings:
    """Fill in what the config leaves to the choice of models. A sweep says once, for all its jobs, which it is.

    `difficulty` is that of a hosted proposer.
    """
    critic = settings.critic or _LOCAL_PAIR.get(settings.proposer, settings.proposer)
    hosted = resolve(settings.proposer, settings.models).is_hosted if hosted_sweep is None else hosted_sweep
    task, target = settings.task, settings.target.verified
    if isinstance(task, Sentences) and task.difficulty is None:
        task = replace(task, difficulty=difficulty if hosted else "easy")
    if isinstance(task, Generated) and task.count is None:
        usual = _HOSTED_COUNT if hosted else _LOCAL_COUNT
        task = replace(task, count=max(usual, _SEEDS_A_TARGET * (target or 0)))
    marks = settings.judge_marks
    if marks is None:
        marks = list(settings.protocol.marks) if isinstance(task, OpenQuestions) else []
    return replace(settings, critic=critic, judge=settings.judge or critic, task=task, judge_marks=marks)


def job_of(settings: RunSettings, tell: Callable[[str], None]) -> Job:
    """Refuses, before any work, a model that has no key, no library or no price."""
    seats: dict[str, SeatConfig] = {}
    problems: dict[str, str] = {}
    tell = cache(tell)  # many seats may share a model, and each thing is said once
    for name, role in _roles(settings).items():
        try:
            seats[name] = _with_playbook_and_program(seat_config_of(name, role, settings, tell), name, settings)
        except SparringError as error:
            problems.setdefault(str(error), name)
    if problems:
        raise SparringError("\n".join(f"{name}: {problem}" for problem, name in problems.items()))
    if settings.prompts_file:
        seats = with_prompts_file(seats, settings.prompts_file, settings.protocol.name)
    if settings.protocol.max_turns < (needed := settings.protocol.fewest_turns() + len(settings.judge_marks or ())):
        tell(f"No debate can reach an answer: that takes protocol.max_turns={needed} or more.")
    concurrency = connections_allowed(
        settings.concurrency, len({seat_config.spec.alias for seat_config in seats.values()})
    )
    if concurrency < settings.concurrency:
        tell(f"The limit on open files allows {concurrency} calls in flight. `ulimit -Hn` shows that limit.")
    job = Job(
        seats=seats,
        rules=settings.protocol,
        marks=settings.judge_marks or (),
        seed=settings.seed,
        concurrency=concurrency,
        cap_usd=settings.budget.usd,
        target=settings.target.verified,
        proposals=Path(settings.proposals).expanduser().resolve() if settings.proposals else None,
    )
    if isinstance(settings.task, LongContext) and not job.reads_context:
        raise SparringError("No seat reads the ledger. Give programs.proposer.module=RLM.")
    return job


def identity_of(settings: RunSettings, job: Job) -> dict[str, Any]:
    """What makes a run this run. Counts, limits, money, pacing and filters may change between sessions."""
    # Named only where they are used, so that a run stored without them keeps its identity.
    optional = {
        "demonstrations": {role: seat.demonstrations for role, seat in job.seats.items() if seat.demonstrations},
        "playbooks": {role: seat.lessons for role, seat in job.seats.items() if seat.lessons},
        "programs": {role: seat.program.identity() for role, seat in job.seats.items() if seat.program},
        "proposals": job.proposals and identity_of_run(job.proposals),
    }
    return {name: value for name, value in optional.items() if value} | {
        "protocol": settings.protocol,
        "seats": {role: seat_config.spec.identity() for role, seat_config in job.seats.items()},
        "judge_marks": job.marks,
        "prompts": {role: seat_config.prompt for role, seat_config in job.seats.items()},
        "common_prompts": {role: digest(seat_config.common) for role, seat_config in job.seats.items()},
        "task": settings.task.identity(),
        "seed": settings.seed,
    }


def _roles(settings: RunSettings) -> dict[str, Role]:
    roles = dict(settings.protocol.roles())
    if settings.judge_marks:
        roles[MARKER] = Role("marker", "judge", temperature=0)
        if settings.protocol.max_turns <= len(settings.judge_marks):
            raise SparringError("protocol.max_turns counts the judge's marks, and leaves no turn for the debate.")
    for key in ("seats", "programs", "playbooks"):
        if unknown := getattr(settings, key).keys() - roles.keys():
            raise SparringError(f"{key}.{unknown.pop()}: the protocol's seats are {', '.join(roles)}.")
    return roles


def _spec(name: str, role: Role, settings: RunSettings) -> ModelSpec:
    spec = resolve(settings.seats.get(name) or getattr(settings, role.plays), settings.models)
    room = spec.room_to_think  # a protocol limits only what is said
    defaults = {"temperature": role.temperature, "max_tokens": role.max_tokens and role.max_tokens + room}
    unset = {key: value for key, value in defaults.items() if getattr(spec.settings, key) is None}
    return dataclasses.replace(spec, settings=replace(spec.settings, **unset))


def _with_playbook_and_program(seat_config: SeatConfig, seat: str, settings: RunSettings) -> SeatConfig:
    if playbook := settings.playbooks.get(seat):
        seat_config = dataclasses.replace(seat_config, lessons=read_playbook(Path(playbook).expanduser()))
    if seat in settings.programs and settings.programs[seat].module:
        from sparring.programs.program import Program  # it loads all of DSPy

        seat_config = dataclasses.replace(seat_config, program=Program(settings.programs[seat]))
    return seat_config


def seat_config_of(seat: str, role: Role, settings: RunSettings, tell: Callable[[str], None]) -> SeatConfig:
    spec = _spec(seat, role, settings)
    if role.prompt not in settings.prompts:
        raise SparringError(f"there is no prompts.{role.prompt}; there are {', '.join(settings.prompts)}.")
    if spec.is_local:
        require("torch", "local")
        require("transformers", "local")
    access = None if spec.is_local else access_to(spec)
    if access and access.key and len(access.key) > _LONGEST_DUMMY_KEY and access.key in repr(settings.models):
        raise SparringError(f"the key in {access.key_env} also stands in `models`, which is stored with the run.")
    pricing, batch_pricing = pricing_of(spec, access), pricing_of(spec, access, batch=True)
    if pricing is None:
        how = f"{spec.override('price')}.input=USD and .price.output=USD, per million tokens"
        if settings.budget.usd is not None:
            raise SparringError(
                f"{spec.settings.id} has no known price, so budget.usd could not be kept. "
                f"Check the model's name, give the model behind that name as {spec.override('model')}, or give {how}."
            )
        tell(f"{spec.settings.id} has no known price, so its cost will show as 0. To count it, give {how}.")
    for name in resolve(spec.alias, settings.models).unsent_settings():
        tell(f"{spec.settings.id} does not take {name}, so that setting is not sent.")
    prompt, common = (settings.prompts[name].for_size(small=spec.short_prompts) for name in (role.prompt, "common"))
    return SeatConfig(spec, access, prompt, common, role.slots, pricing or FREE, batch_pricing or FREE)

"""Finds the stored run that a command means, although the shipped prompts or the project's place have changed."""

import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from sparring.api.choices import chosen, chosen_in, is_among, leaves, put
from sparring.api.settings import RunSettings
from sparring.api.setup import identity_of, job_of
from sparring.engine.job import Job
from sparring.engine.journal import differences, paid_identity
from sparring.protocols import SeatPrompts
from sparring.records import SparringError
from sparring.records.digest import digest
from sparring.records.stored_config import read_config
from sparring.tasks import Task

SettingsT = TypeVar("SettingsT", bound=RunSettings)
_FROM_PROMPTS = ("prompts", "common_prompts")


class _Stored(msgspec.Struct):
    task: Task
    prompts: dict[str, SeatPrompts]


def folder_of(settings: RunSettings, job: Job, *, in_sweep: bool = False, prefix: str = "") -> Path:
    """`out`, or the default folder. In a sweep, `out` holds the default folders, whose names may be longer."""
    if settings.out is not None and not in_sweep:
        return Path(settings.out).expanduser()
    parent, fingerprint = Path(settings.out or "outputs").expanduser(), fingerprint_of(settings, job)
    words = prefix + _words(settings.task, settings, job)
    label = "*" if in_sweep else ""
    if not any(parent.glob(f"{words}{label}-{fingerprint}")):
        for folder in sorted(parent.glob(f"{words}{label}-{'[0-9a-f]' * 8}")):
            if (stored := _same_run(folder, settings, job)) and stored.task.source() == settings.task.source():
                return parent / f"{words}-{folder.name[-8:]}"
    return parent / f"{words}-{fingerprint}"


def fingerprint_of(settings: RunSettings, job: Job) -> str:
    return digest((identity_of(settings, job), settings.task.source()))[:8]


def as_stored(folder: Path, settings: SettingsT, job: Job, tell: Callable[[str], None]) -> tuple[SettingsT, Job]:
    """With the prompts of the run in this folder, if only an upgrade has changed them since."""
    stored = _same_run(folder, settings, job)
    if stored is None or not _changes(folder, settings, job):
        return settings, job
    tell(
        f"{folder} was started under the prompts of an earlier version, and goes on with those, so that nothing is "
        "bought again. To start a new run with today's prompts, give `out` a new folder."
    )
    settings = replace(settings, prompts=stored.prompts)
    return settings, job_of(settings, lambda news: None)


def _words(task: Task, settings: RunSettings, job: Job) -> str:
    models = dict.fromkeys(casting.spec.name.rsplit("/", 1)[-1] for casting in job.cast.values())
    words = "-".join((task.label(), settings.protocol.name, *models)).lower()
    return re.sub(r"[^a-z0-9_]+", "-", words).strip("-")[:120]


def _changes(folder: Path, settings: RunSettings, job: Job) -> dict[str, str] | None:
    """How the identity differs from that of the folder's run. None where nothing has been bought."""
    identity = paid_identity(folder)
    return None if identity is None else differences(identity | {"command": None}, identity_of(settings, job))


def _same_run(folder: Path, settings: RunSettings, job: Job) -> _Stored | None:
    """Its settings, if it differs from this run in nothing but prompts that the user left as they were shipped."""
    with suppress(SparringError, OSError, msgspec.ValidationError):  # what cannot be read is not this run
        changes = _changes(folder, settings, job)
        if changes is None or any(key.partition(".")[0] not in _FROM_PROMPTS for key in changes):
            return None
        stored = read_config(folder, _Stored)
        if not changes:
            return stored
        choices = chosen_in(folder) | chosen({"prompts": settings.prompts})
        then, now = ({"prompts": msgspec.to_builtins(each.prompts)} for each in (stored, settings))
        # What this command would have meant to the version that made the run.
        prompts = msgspec.convert(_overlaid(then, now, choices)["prompts"], dict[str, SeatPrompts])
        meant = replace(settings, prompts=prompts)
        if not _changes(folder, meant, job_of(meant, lambda news: None)):
            return stored
    return None


def _overlaid(under: dict[str, Any], over: dict[str, Any], keys: set[str]) -> dict[str, Any]:
    tree: dict[str, Any] = {}
    for source, wanted in ((under, False), (over, True)):
        for path, value in leaves(source):
            if is_among(path, keys) == wanted:
                put(tree, path, value)
    return tree

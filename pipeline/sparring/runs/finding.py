"""Finds the stored run that a command means, after an upgrade, a move of the project or a seed file's renaming."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from sparring.engine.session import Job
from sparring.engine.store.journal import differences, paid_identity
from sparring.engine.store.seed_keys import sample_of, shown_by
from sparring.models.settings import resolve
from sparring.protocols import SeatPrompts
from sparring.records import SparringError
from sparring.records.digest import digest
from sparring.records.stored_config import read_config
from sparring.runs.choices import chosen, chosen_in, command_of, is_among, leaves, put
from sparring.runs.settings import RunSettings
from sparring.runs.setup import completed, identity_of, job_of
from sparring.tasks import Custom, Difficulty, File, Sentences, Task, read_seeds

SettingsT = TypeVar("SettingsT", bound=RunSettings)
_MOST_COMPARED = 100_000


class StoredSettings(msgspec.Struct):
    """The part of a stored run's config that tells whether a command means it."""

    task: Task
    prompts: dict[str, SeatPrompts]
    trainset: str | None = None  # of an optimisation


def folder_of(settings: RunSettings, job: Job, *, in_sweep: bool = False, prefix: str = "") -> Path:
    """`out`, or the default folder. In a sweep, `out` holds the default folders, whose names may be longer."""
    if settings.out is not None and not in_sweep:
        return Path(settings.out).expanduser()
    parent = Path(settings.out or "outputs").expanduser()
    fingerprint = digest((identity_of(settings, job), settings.task.source()))[:8]
    models = dict.fromkeys(seat_config.spec.name.rsplit("/", 1)[-1] for seat_config in job.seats.values())
    words = prefix + _slug(settings.task.label(), settings.protocol.name, *models)
    label = "(-.+)?" if in_sweep else ""
    # A question's file is named for its content, so it cannot have been renamed.
    may_be_renamed = isinstance(settings.task, File) and not settings.task.label().startswith("query-")
    renamed = f"|{prefix}(?!asked-|optimize-|query-).*?{_slug(settings.protocol.name, *models)}" * may_be_renamed
    pattern = re.compile(rf"(?P<words>{words}{renamed}){label}-(?P<fingerprint>[0-9a-f]{{8}})")
    names = [found for folder in sorted(parent.glob("*")) if (found := pattern.fullmatch(folder.name))]
    if not any((name["words"], name["fingerprint"]) == (words, fingerprint) for name in names):
        for name in sorted(names, key=lambda name: name["words"] != words):
            stored = same_run(parent / name[0], settings, job)
            if stored and _same_seeds(parent / name[0], stored.task, settings):
                return parent / f"{name['words']}-{name['fingerprint']}"
    return parent / f"{words}-{fingerprint}"


def hosted_difficulty(runs: Iterable[RunSettings], *, in_sweep: bool = False) -> Difficulty:
    """What these runs of one command mean where they name no difficulty. Until `auto` came, it was `hard`."""
    meant = Counter(_stored_difficulty(given, in_sweep) for given in runs)
    return "hard" if meant["hard"] >= max(1, meant["auto"]) else "auto"


def find_run(given: RunSettings, tell: Callable[[str], None]) -> tuple[Path, RunSettings, Job]:
    """A command's folder, and its settings and job as the run there has them, if there is one."""
    if (difficulty := hosted_difficulty([given])) == "hard":
        tell("This command has a stored run on `hard` seeds, and keeps to it. task.difficulty=auto starts a new run.")
    settings = completed(given, difficulty=difficulty)
    job = job_of(settings, tell)
    folder = folder_of(settings, job)
    return folder, *as_stored(folder, settings, job, tell)


def _stored_difficulty(given: RunSettings, in_sweep: bool) -> Difficulty | None:
    if not isinstance(given.task, Sentences) or given.task.difficulty:
        return None
    with suppress(SparringError, OSError):  # opening the run says what is wrong
        if not resolve(given.proposer, given.models).is_hosted:
            return None
        job = job_of(completed(given), lambda news: None)
        for difficulty in ("auto", "hard"):
            folder = folder_of(completed(given, difficulty=difficulty), job, in_sweep=in_sweep)
            words, _, fingerprint = folder.name.rpartition("-")
            runs = list(folder.parent.glob(f"{words}*-{fingerprint}")) if in_sweep else [folder]
            if difficulty == "auto":  # a run that asked for it by name does not change what the bare command means
                runs = [run for run in runs if "task.difficulty" not in command_of(run)]
            for identity in filter(None, map(paid_identity, filter(None, [*runs, job.proposals]))):
                if identity["task"].get("difficulty") == difficulty:
                    return difficulty
    return None


def identity_in(folder: Path, settings: RunSettings, job: Job) -> dict[str, Any]:
    """A checker's file may have moved with the project. The path that the run knows is part of its debates' ids."""
    identity, stored = identity_of(settings, job), paid_identity(folder)
    was, now = stored and stored["task"]["checker"], identity["task"]["checker"]
    if was and now and Path(was).name == Path(now).name and not _is_elsewhere(was, now):
        identity["task"]["checker"] = was
    return identity


def is_about_prompts(key: str) -> bool:
    """For a key of a run's identity."""
    return key.startswith(("prompts.", "common_prompts."))


def stored_settings(run: Path) -> StoredSettings:
    return read_config(run, StoredSettings)


def as_stored(folder: Path, settings: SettingsT, job: Job, tell: Callable[[str], None]) -> tuple[SettingsT, Job]:
    """With the prompts of the run in this folder, if only an upgrade has changed them since."""
    stored = same_run(folder, settings, job)
    if stored is None or not _changes(folder, settings, job):
        return settings, job
    tell(
        f"{folder} was started under the prompts of an earlier version, and goes on with those, so that nothing is "
        "bought again. To start a new run with today's prompts, give `out` a new folder."
    )
    settings = replace(settings, prompts=stored.prompts)
    return settings, job_of(settings, lambda news: None)


def _is_elsewhere(was: str, now: str) -> bool:
    """Whether the earlier checker's file is still there, and is not today's."""
    old, new = (Path(checker.rpartition(":")[0]).expanduser().resolve() for checker in (was, now))
    return old.exists() and old != new


def _slug(*words: str) -> str:
    return re.sub(r"[^a-z0-9_]+", "-", "-".join(words).lower()).strip("-")[:120]


def _same_seeds(run: Path, stored: Task, settings: RunSettings) -> bool:
    """Whether the task's seeds are the run's own: where they were, under another name, copied, or mostly the same."""
    task = settings.task
    if not isinstance(task, File | Custom):
        return True

    def shown(of: Task) -> Iterator[str]:
        whole = replace(task, path=of.path, count=None) if isinstance(of, File) else task  # a function may be endless
        return map(shown_by, read_seeds(whole, settings.seed))

    with suppress(SparringError):  # opening the run says what is wrong with today's file
        sample = sample_of(run)
        if stored.source() == task.source():
            return not sample or not sample.isdisjoint(shown(task))
        if isinstance(stored, File) and not stored.is_from_python:
            with suppress(SparringError):  # a file that is still there keeps its run, unless this one is its copy
                return all(was == now for was, now in zip_longest(shown(stored), shown(task)))
        found = [each in sample for each in islice(shown(task), _MOST_COMPARED)]
        return bool(sample) and 2 * sum(found) >= min(len(sample), len(found))
    return False


def _changes(folder: Path, settings: RunSettings, job: Job) -> dict[str, str] | None:
    """How the identity differs from that of the folder's run. None where nothing has been bought."""
    identity = paid_identity(folder)
    return None if identity is None else differences(identity | {"command": None}, identity_in(folder, settings, job))


def same_run(folder: Path, settings: RunSettings, job: Job) -> StoredSettings | None:
    """Its settings, if it differs from this run in nothing but prompts that the user left as they were shipped."""
    with suppress(SparringError, OSError, msgspec.ValidationError):  # what cannot be read is not this run
        changes = _changes(folder, settings, job)
        if changes is None or not all(map(is_about_prompts, changes)):
            return None
        stored = stored_settings(folder)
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

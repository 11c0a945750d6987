"""Says so, before any call, when a command is about to buy again much of what a run holds."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from sparring.engine.store.files import journals_under
from sparring.engine.store.journal import differences, paid_identity
from sparring.engine.store.queue import WorkQueue
from sparring.engine.store.seed_keys import sample_of
from sparring.records import SparringError
from sparring.runs.finding import is_about_prompts, stored_settings
from sparring.runs.sweep_record import read_record
from sparring.tasks import Generated, Task

_MUCH = 0.25
_MOST_SIBLINGS = 100


def rebuying_notice(folder: Path, identity: dict[str, Any], task: Task, queue: WorkQueue) -> str | None:
    if (replaced := queue.replaced) and replaced.seeds >= _MUCH * replaced.of:
        fields = [name for name in replaced.fields if name != "id"]
        return (
            f"{replaced.seeds:,} of the {replaced.of:,} seeds debated in {folder} have given way to others, with a "
            f"different {' and '.join(fields)}, and those will be bought anew. The earlier debates leave the dataset. "
            "They stay in the journal, and come back with their seeds."
        )
    if queue.size < 2 or paid_identity(folder) is not None:
        return None
    for run, changes in _sibling_runs(folder, identity):
        with suppress(SparringError):
            sample, stored = sample_of(run), stored_settings(run).task
            if queue.keys.count_among(sample) >= max(1, _MUCH * min(len(sample), queue.size)):
                reason = "; ".join(changes[:3]) or f"this command names another folder. Give out={run} to go on there"
            elif not isinstance(task, Generated) and (stored.label(), stored.source()) == (task.label(), task.source()):
                reason = "; ".join(changes[:3]) or "the seeds read differently now"
            else:
                continue
            return f"{run} holds debates of these seeds, and they will be bought again, because {reason}."
    return None


def retuning_notice(folder: Path, identity: dict[str, Any]) -> str | None:
    """For an optimisation, whose seeds are known by its task alone."""
    for run, changes in () if paid_identity(folder) else _sibling_runs(folder, identity):
        if changes and not any(change.startswith("task.") for change in changes):
            return f"{run} holds debates of this task, and they will be bought again, because {'; '.join(changes[:3])}."
    return None


def _sibling_runs(folder: Path, identity: dict[str, Any]) -> list[tuple[Path, list[str]]]:
    """The latest runs beside it, the most alike first, with how they differ. Its sweep's jobs are left out."""
    known = {path.resolve() for path in (folder, *(folder / name for name in read_record(folder).siblings))}
    written = {}
    for journal in journals_under(folder.resolve().parent):
        with suppress(OSError):
            written[journal.parent] = journal.stat().st_mtime
    found = []
    for run in sorted(written.keys() - known, key=written.__getitem__, reverse=True)[:_MOST_SIBLINGS]:
        if (stored := paid_identity(run)) and stored.get("command") == identity.get("command"):
            shown = folder.parent / run.name if folder.name not in ("", "..") else run
            changes = differences(stored, identity)
            # Prompts are told once and last, since an upgrade changes many of them beside what the user changed.
            others = [change for key, change in changes.items() if not is_about_prompts(key)]
            found.append((shown, others + ["the prompts have changed"] * (len(others) < len(changes))))
    return sorted(found, key=lambda each: len(each[1]))

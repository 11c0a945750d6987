"""Where one question's debate is stored."""

from pathlib import Path

import msgspec
from msgspec.structs import replace

from sparring.records.stored_config import CONFIG_FILE, read_config
from sparring.runs.finding import folder_of
from sparring.runs.settings import RunSettings
from sparring.runs.setup import completed, job_of


class _Task(msgspec.Struct):
    count: int | None = None


class _Size(msgspec.Struct):
    samples: int
    task: _Task


def in_own_folder(settings: RunSettings) -> RunSettings:
    """A folder under `out`. In that of a larger run, the question would cut the run down to its one debate."""
    whole = completed(settings)
    job = job_of(whole, lambda news: None)
    usual, own = (folder_of(whole, job, in_sweep=True, prefix=prefix) for prefix in ("", "asked-"))
    return replace(settings, out=str(usual if not own.exists() and _holds_only(settings.samples, usual) else own))


def _holds_only(samples: int, run: Path) -> bool:
    """Whether a run has already paid for this question, and for nothing more."""
    if not (run / CONFIG_FILE).is_file():
        return False
    stored = read_config(run, _Size)
    return stored.samples == samples and stored.task.count in (None, 1)

"""A folder for each job: named for what sets it apart, and found again however the sweep has grown since."""

import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sparring.runs.sweep_record import read_record

_LONGEST_VALUE, _LONGEST_LABEL = 30, 90


@dataclass(frozen=True)
class FolderRequest:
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


def folders_for(jobs: Sequence[FolderRequest]) -> list[Path]:
    folders = _found(jobs)
    for number, job in enumerate(jobs):
        if number not in folders:
            stem = "-".join(filter(None, (job.words, _label(job, jobs))))
            stems = itertools.chain([stem], (f"{stem}-{again}" for again in itertools.count(2)))
            names = (job.plain.with_name(f"{stem}-{job.fingerprint}") for stem in stems)
            folders[number] = next(name for name in names if name not in folders.values() and not name.exists())
    return [folders[number] for number in range(len(jobs))]


def marks_of(job: FolderRequest, jobs: Sequence[FolderRequest]) -> dict[str, Any]:
    """Its settings that differ among the jobs of its identity."""
    twins = [other.settings for other in jobs if other.plain == job.plain]
    keys = {key for twin in twins for key in twin}
    return {key: job.settings.get(key) for key in keys if any(twin.get(key) != job.settings.get(key) for twin in twins)}


def _found(jobs: Sequence[FolderRequest]) -> dict[int, Path]:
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


def _label(job: FolderRequest, jobs: Sequence[FolderRequest]) -> str:
    """The swept values that the task, the protocol and the models' names do not already tell."""
    namesakes = [other.swept for other in jobs if other.words == job.words]
    said = [
        f"{key.removeprefix('models.').replace('.', '-')}-{value[-_LONGEST_VALUE:].replace('.', '_')}"
        for key, value in job.swept.items()
        if any(other.get(key) != value for other in namesakes)
    ]
    return re.sub(r"[^a-z0-9_]+", "-", "-".join(said).lower())[-_LONGEST_LABEL:].strip("-")

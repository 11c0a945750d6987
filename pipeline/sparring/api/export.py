"""`sparring export`: build a dataset from stored runs, with no model call."""

from contextlib import ExitStack, closing
from pathlib import Path

import msgspec

from sparring.api.stored import has_transcripts, runs_in
from sparring.checks import Grader
from sparring.curate import DatasetSettings, DatasetSummary
from sparring.curate.build import build_from_cases, check_settings
from sparring.curate.exclusions import Exclusions
from sparring.curate.recheck import recheck
from sparring.curate.summary import SUMMARY_FILE, foreign_files
from sparring.records import Settings, SparringError
from sparring.records.digest import digest
from sparring.records.files import locked
from sparring.records.stored_config import read_config


class ExportSettings(Settings, frozen=True):
    runs: list[str]
    out: str | None
    recheck: bool
    checker: str | None
    format: object  # reaches the dataset as `dataset.format`, which is where it is checked
    dataset: DatasetSettings


class Exported(msgspec.Struct, frozen=True):
    folder: Path
    summary: DatasetSummary


class _Checking(msgspec.Struct, frozen=True):
    checker: str | None
    checker_timeout_s: float


class _StoredConfig(msgspec.Struct):
    task: _Checking


def export(settings: ExportSettings, command: str) -> Exported:
    """`command` is the line that the card gives for making this dataset again."""
    runs = runs_in(settings.runs)
    out = Path(settings.out or f"outputs/export-{digest([str(run.resolve()) for run in runs])[:8]}").expanduser()
    if settings.checker and not settings.recheck:
        raise SparringError("checker= changes the labels only with recheck=true. Give both, or neither.")
    _require_safe(out, runs)
    check_settings(settings.dataset)
    checking = [_checking_of(run, settings.checker) for run in runs]

    from sparring.curate.merge import merged
    from sparring.records.parquet import read_transcripts

    with ExitStack() as held:
        limits = {how.checker: how.checker_timeout_s for how in sorted(checking, key=lambda how: how.checker_timeout_s)}
        graders = {checker: held.enter_context(Grader(checker, limit)) for checker, limit in limits.items()}
        held.enter_context(locked(out))
        dataset = out / "dataset"
        exclusions = Exclusions(dataset)
        sources = [
            (exclusions.reading(run, read_transcripts(run)), graders[how.checker])
            for run, how in zip(runs, checking, strict=True)
        ]
        cases = held.enter_context(closing(merged(sources, out)))
        rechecked = map(recheck, cases) if settings.recheck else cases
        return Exported(dataset, build_from_cases(rechecked, exclusions, dataset, settings.dataset, command))


def _require_safe(out: Path, runs: list[Path]) -> None:
    """An export replaces `out/dataset` whole, so that must hold nothing but an earlier dataset of these runs."""
    place = out.resolve()
    if out.is_file():
        raise SparringError(f"{out} is a file. Give a folder as out=.")
    if (has_transcripts(out) or (out / "command.txt").exists()) and [run.resolve() for run in runs] != [place]:
        raise SparringError(f"{out} is a run, and its dataset must hold its own debates only. Give another out=.")
    for folder in (place, *place.parents):
        of_a_run = folder.name in ("transcripts", "dataset") and has_transcripts(folder.parent)
        if of_a_run or (folder.name == "dataset" and (folder / SUMMARY_FILE).is_file()):
            raise SparringError(f"{out} is inside {folder}, which sparring replaces whole. Give another out=.")
    if foreign := foreign_files(out / "dataset"):
        raise SparringError(f"sparring did not write {foreign[0]}, and an export would remove it. Give another out=.")


def _checking_of(run: Path, checker: str | None) -> _Checking:
    stored = read_config(run, _StoredConfig).task
    return _Checking(checker or stored.checker, stored.checker_timeout_s)

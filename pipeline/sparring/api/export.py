"""`sparring export`: build a dataset from stored runs, with no model call."""

from contextlib import ExitStack, closing
from pathlib import Path

import msgspec
import yaml

from sparring.checks import Grader
from sparring.curate import DatasetSettings, DatasetSummary
from sparring.curate.build import build_from_cases, check_settings
from sparring.curate.exclusions import Exclusions
from sparring.curate.recheck import recheck
from sparring.curate.summary import SUMMARY_FILE, foreign_files
from sparring.records import Settings, SparringError
from sparring.records.digest import digest
from sparring.records.files import locked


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


def runs_in(names: list[str]) -> list[Path]:
    """The runs named, each once. A sweep's folder stands for the runs inside it."""
    if not names:
        raise SparringError("Name the runs to export, as in runs=[outputs/NAME].")
    from sparring.api.folder import recover

    runs: dict[Path, Path] = {}
    for folder in (Path(name).expanduser() for name in names):
        for place in (folder, *folder.glob("*")):
            recover(place)
        found = [folder] if _is_run(folder) else sorted(filter(_is_run, folder.glob("*")))
        if not found:
            raise SparringError(f"{folder} holds no transcripts. Give the folder of a run that finished some debates.")
        runs |= {run.resolve(): run for run in found}
    return list(runs.values())


def _is_run(folder: Path) -> bool:
    return (folder / "transcripts").is_dir()


def _require_safe(out: Path, runs: list[Path]) -> None:
    """An export replaces `out/dataset` whole, so that must hold nothing but an earlier dataset of these runs."""
    place = out.resolve()
    if out.is_file():
        raise SparringError(f"{out} is a file. Give a folder as out=.")
    if (_is_run(out) or (out / "command.txt").exists()) and [run.resolve() for run in runs] != [place]:
        raise SparringError(f"{out} is a run, and its dataset must hold its own debates only. Give another out=.")
    for folder in (place, *place.parents):
        of_a_run = folder.name in ("transcripts", "dataset") and _is_run(folder.parent)
        if of_a_run or (folder.name == "dataset" and (folder / SUMMARY_FILE).is_file()):
            raise SparringError(f"{out} is inside {folder}, which sparring replaces whole. Give another out=.")
    if foreign := foreign_files(out / "dataset"):
        raise SparringError(f"sparring did not write {foreign[0]}, and an export would remove it. Give another out=.")


def _checking_of(run: Path, checker: str | None) -> _Checking:
    path = run / "config.yaml"
    try:
        stored = msgspec.convert(yaml.safe_load(path.read_bytes()), _StoredConfig).task
    except (FileNotFoundError, yaml.YAMLError, msgspec.ValidationError) as error:
        raise SparringError(
            f"{path} is missing or damaged, so the run's checker is unknown. Give the run's command again."
        ) from error
    return _Checking(checker or stored.checker, stored.checker_timeout_s)

"""`sparring export`: build a dataset from stored runs, with no model call."""

import logging
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from sparring.api.results import Facts, WithDataset, dataset_facts
from sparring.checks import Grader
from sparring.curate import DatasetSettings, DatasetSummary
from sparring.curate.build import build_from_groups, check_settings, needs_regrading
from sparring.curate.exclusions import Exclusions
from sparring.curate.stored_verdicts import StoredVerdicts
from sparring.curate.summary import SUMMARY_FILE
from sparring.engine.store.files import has_transcripts
from sparring.records import Settings, SparringError
from sparring.records.digest import digest
from sparring.records.files import COMMAND_FILE, DATASET_FOLDER, TRANSCRIPTS_FOLDER, locked
from sparring.records.stored_config import read_config
from sparring.runs.choices import Tree, chosen, chosen_in, is_among, leaves, put
from sparring.runs.named_code import note_named, was_named

_log = logging.getLogger(__name__)
# Merged runs keep out all that any of them kept out.
_ADDED_UP = ("dataset.filters.evaluation_sets", "dataset.filters.custom", "dataset.splits.hold_out")


class ExportSettings(Settings, frozen=True):
    """The settings of `export`."""

    runs: list[str]
    out: str | None
    recheck: bool
    checker: str | None
    check_kinds: tuple[str, ...]
    format: object  # reaches the dataset as `dataset.format`, which is where it is checked
    dataset: DatasetSettings


@dataclass(frozen=True, repr=False)
class Exported(WithDataset):
    """The dataset that an export built."""

    folder: Path
    summary: DatasetSummary
    inherited: dict[str, Any]  # the settings that came from the runs, by dotted key

    def facts(self) -> Facts:
        debates = f"{self.summary.debates:,}, of which {self.summary.verified:,} are verified"
        return [("Debates", debates), *dataset_facts(self.summary), ("Folder", self.folder)]


class _Checking(msgspec.Struct, frozen=True):
    checker: str | None
    checker_timeout_s: float
    check_kinds: tuple[str, ...] = ()

    @property
    def code(self) -> tuple[str, ...]:
        return tuple(filter(None, (self.checker, *self.check_kinds)))


class _StoredConfig(msgspec.Struct):
    task: _Checking


def export(settings: ExportSettings, command: str, tell: Callable[[str], None] = _log.warning) -> Exported:
    """The card gives `command` for making this dataset again. A setting that it names overrides the runs' own."""
    from sparring.runs.stored import runs_in  # it loads Arrow

    runs = runs_in(settings.runs, tell)
    out = Path(settings.out or f"outputs/export-{digest([str(run.resolve()) for run in runs])[:8]}").expanduser()
    _require_safe(out, runs)
    wanted, inherited = _dataset_settings(settings.dataset, command, runs)
    given = {settings.checker, *settings.check_kinds, *settings.dataset.user_code}
    for name in wanted.user_code:
        if name not in given and not was_named(name):
            key = "dataset.views" if name in wanted.views else "dataset.filters.custom"
            raise SparringError(
                f"A run names {name} in {key}, which is code that you have not run from here. "
                f"Read it, then give {key} for this export, with or without it."
            )
    check_settings(wanted)
    checking = [_checking_of(run, settings) for run in runs]

    from sparring.curate.merge import merged
    from sparring.records.parquet import checker_versions, read_transcripts

    note_named(*given)
    by_code = {how.code: how for how in sorted(checking, key=lambda how: how.checker_timeout_s)}
    unnamed = [code for code in by_code if not all(name in given or was_named(name) for name in code)]
    versions: dict[tuple[str, ...], set[str]] = {code: set() for code in by_code}
    for run, how in zip(runs, checking, strict=True):
        versions[how.code] |= checker_versions(run)
    with ExitStack() as held:
        graders = {
            code: StoredVerdicts(how.checker, how.checker_timeout_s, how.check_kinds)
            if code in unnamed
            else held.enter_context(Grader.for_task(how))
            for code, how in by_code.items()
        }
        regrade = settings.recheck or any(
            len(versions[code]) > 1 if code in unnamed else needs_regrading(versions[code], grader)
            for code, grader in graders.items()
        )
        for how in (by_code[code] for code in unnamed):
            news = f"A run names the checker {', '.join(how.code)}, which is code that you have not run from here."
            naming = [f"checker={how.checker}"] if how.checker else []
            give = " ".join(naming + [f"check_kinds=[{','.join(how.check_kinds)}]"] * bool(how.check_kinds))
            if regrade:
                raise SparringError(f"{news} These debates must be graded again. Read it, then give {give}.")
            tell(f"{news} It is not run, and labels come from the stored verdicts. To use it, give {give}.")
        held.enter_context(locked(out))
        dataset = out / DATASET_FOLDER
        exclusions = Exclusions(dataset)
        sources = [
            (exclusions.reading(run, read_transcripts(run)), graders[how.code])
            for run, how in zip(runs, checking, strict=True)
        ]
        groups = held.enter_context(closing(merged(sources, out)))
        summary = build_from_groups(groups, exclusions, dataset, wanted, command, regrade=regrade)
        return Exported(dataset, summary, inherited)


def _dataset_settings(given: DatasetSettings, command: str, runs: list[Path]) -> tuple[DatasetSettings, dict[str, Any]]:
    """Today's defaults, under what was chosen for the runs, under what is chosen now. Also what the runs gave."""
    tree = {"dataset": msgspec.to_builtins(given)}
    overridden = chosen(tree, command.replace(" format=", " dataset.format="))
    inherited: dict[str, Any] = {}
    for run in runs:
        choices = chosen_in(run)
        for path, value in leaves({"dataset": read_config(run, Tree).get("dataset", {})}):
            if not is_among(path, choices) or is_among(path, overridden) or not _exists(given, path[1:]):
                continue
            key = ".".join(path)
            if key in _ADDED_UP:
                value = list(dict.fromkeys([*inherited.get(key, ()), *value]))
            elif inherited.get(key, value) != value:
                raise SparringError(
                    f"{run} was made with {key}={value}, and an earlier one of the runs with {inherited[key]}. "
                    f"Give {key} for this export."
                )
            inherited[key] = value
            put(tree, path, value)
    try:
        return msgspec.convert(tree["dataset"], DatasetSettings), inherited
    except msgspec.ValidationError as error:
        problem = str(error).replace("`$.", "`dataset.")
        raise SparringError(f"With the runs' own settings: {problem}. Give that setting for this export.") from error


def _exists(settings: object, path: tuple[str, ...]) -> bool:
    """Whether this version still has such a setting. The keys of a mapping are the user's own."""
    if isinstance(settings, Settings):
        return bool(path) and path[0] in settings.__struct_fields__ and _exists(getattr(settings, path[0]), path[1:])
    return isinstance(settings, dict) == bool(path)


def _require_safe(out: Path, runs: list[Path]) -> None:
    """`out/dataset` must be free, or an earlier dataset that is not another run's own."""
    place = out.resolve()
    if out.is_file():
        raise SparringError(f"{out} is a file. Give a folder as out=.")
    if (has_transcripts(out) or (out / COMMAND_FILE).exists()) and [run.resolve() for run in runs] != [place]:
        raise SparringError(f"{out} is a run, and its dataset must hold its own debates only. Give another out=.")
    for folder in (place, *place.parents):
        of_a_run = folder.name in (TRANSCRIPTS_FOLDER, DATASET_FOLDER) and has_transcripts(folder.parent)
        if of_a_run or (folder.name == DATASET_FOLDER and (folder / SUMMARY_FILE).is_file()):
            raise SparringError(f"{out} is inside {folder}, which sparring replaces whole. Give another out=.")
    dataset = out / DATASET_FOLDER
    if not (dataset / SUMMARY_FILE).is_file() and not has_transcripts(out):
        for foreign in [dataset] if dataset.is_file() else dataset.glob("[!.]*"):
            raise SparringError(f"sparring did not write {foreign}, and a dataset would go there. Give another out=.")


def _checking_of(run: Path, given: ExportSettings) -> _Checking:
    stored = read_config(run, _StoredConfig).task
    return _Checking(given.checker or stored.checker, stored.checker_timeout_s, given.check_kinds or stored.check_kinds)

"""Building a dataset's folder. Arrow and the views load only when one is built."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
import xxhash

from sparring.checks import Grader
from sparring.curate.exclusions import Exclusions
from sparring.curate.groups import SeedGroup, groups_of
from sparring.curate.settings import DatasetSettings
from sparring.curate.summary import CARD_FILE, DROPPED_FOLDER, FLIPS_FILE, SUMMARY_FILE, DatasetSummary, listed_files
from sparring.records import Transcript
from sparring.records.folders import rebuilding
from sparring.records.wording import counted

if TYPE_CHECKING:
    from sparring.curate.filters.overlap import Overlap


def build_dataset(
    transcripts: Iterable[Transcript],
    folder: Path,
    settings: DatasetSettings,
    grader: Grader,
    command: str,
    *,
    regrade: bool = False,
) -> DatasetSummary:
    """Replace `folder`, inside a run's own, with the dataset of its transcripts. A seed's debates are adjacent."""
    exclusions = Exclusions(folder)
    groups = groups_of(exclusions.reading(folder.parent, transcripts), grader)
    return build_from_groups(groups, exclusions, folder, settings, command, regrade=regrade)


def needs_regrading(versions: set[str], grader: Grader) -> bool:
    """One version of the checks labels a dataset, and of the user's own checker that is today's."""
    own = grader.version.partition("+")[2]
    return len(versions) > 1 or any(version.partition("+")[2] != own for version in versions)


def build_from_groups(
    groups: Iterable[SeedGroup],
    exclusions: Exclusions,
    folder: Path,
    settings: DatasetSettings,
    command: str,
    *,
    regrade: bool,
) -> DatasetSummary:
    from sparring.curate.card import card
    from sparring.curate.formats import write_formats
    from sparring.curate.pipeline import write_rows
    from sparring.curate.recheck import recheck

    moved: list[str] = []
    with rebuilding(folder, listed_files, moved.append, editable=CARD_FILE) as draft:
        summary = write_rows(map(recheck, groups) if regrade else groups, exclusions, draft, settings)
        if summary.flips:
            summary.warnings.append(
                f"Today's checks changed {counted(summary.flips, 'label')} of the transcripts. {FLIPS_FILE} lists them."
            )
        summary.exclusions = exclusions.by_run
        summary.fingerprint = _fingerprint(draft, summary)
        write_formats(draft, summary, settings.formats)
        data = (file for file in draft.glob("*/*") if file.parent.name != DROPPED_FOLDER)
        summary.files = [CARD_FILE, *sorted(file.relative_to(draft).as_posix() for file in data)]
        (draft / CARD_FILE).write_text(card(summary, settings, command), encoding="utf-8", errors="backslashreplace")
        (draft / SUMMARY_FILE).write_bytes(msgspec.json.format(msgspec.json.encode(summary)))
    summary.warnings += moved
    return summary


def _fingerprint(folder: Path, summary: DatasetSummary) -> str:
    state = xxhash.xxh3_64()
    for shard in sorted(shard for view in summary.rows for shard in (folder / view).iterdir()):
        state.update(shard.name.encode())
        with shard.open("rb") as file:
            while block := file.read(1 << 20):
                state.update(block)
    return state.hexdigest()


def check_settings(settings: DatasetSettings) -> "Overlap | None":
    """Open the code, tokenizer and evaluation sets that are named, so that a typo shows before any paid work."""
    from sparring.curate.filters.custom import CustomFilter
    from sparring.curate.filters.length import Length
    from sparring.curate.filters.overlap import Overlap
    from sparring.curate.views import views_of

    views_of(settings)
    filters = settings.filters
    for name in filters.custom:
        CustomFilter(name)
    if filters.limits_length:
        Length(filters)
    return Overlap(filters.evaluation_sets, filters.overlap) if filters.evaluation_sets else None

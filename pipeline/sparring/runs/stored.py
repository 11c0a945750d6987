"""A run's stored results: writing them from its journal, even after a kill, and finding them again."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

import msgspec

from sparring.engine.progress import Progress
from sparring.engine.store.files import has_journal, has_transcripts
from sparring.engine.store.journal import Journal
from sparring.engine.store.queue import PendingResults
from sparring.engine.store.shards import merge_shards
from sparring.records import SparringError
from sparring.records.files import Locked, locked, replacing
from sparring.records.parquet import write_transcripts
from sparring.report.files import PROGRESS_FILE, Standing, require_room
from sparring.runs.folder import journal_of


def write_results(folder: Path, journal: Journal, progress: Progress, tell: Callable[[str], None]) -> bool:
    """Of the pending debates. False if none is finished."""
    pending = PendingResults(journal)
    if not any(pending.transcripts()):
        return False
    write_transcripts(folder, pending.transcripts(), tell)
    left = progress.debates - progress.finished if progress.target is None else 0
    errors = {str(cause): count for cause, count in progress.errors.most_common() if count}
    before_gap = None if progress.is_done else pending.finished_before_gap()
    standing = Standing(progress.is_done, left, journal.spent_usd, errors, before_gap)
    require_room(folder, (PROGRESS_FILE,))
    with replacing(folder / PROGRESS_FILE) as draft:
        draft.write_bytes(msgspec.json.encode(standing))
    return True


def recover(folder: Path, tell: Callable[[str], None]) -> None:
    """Write the results of a run that was killed before it could, or say why its transcripts may be out of date."""
    if not has_journal(folder) or not os.access(folder, os.W_OK):
        return
    with ExitStack() as stack:
        try:
            stack.enter_context(locked(folder))
        except Locked:
            tell(f"{folder} is still running. The debates that it has finished since it last stopped are left out.")
            return
        try:
            journal = stack.enter_context(journal_of(folder))
        except SparringError as error:
            tell(f"{error}\nThe transcripts of {folder} are read as they were last written.")
            return
        if (pending := PendingResults(journal)).exist():
            merge_shards(journal)
            write_results(folder, journal, pending.progress(), tell)
            pending.clear()


def runs_under(folder: Path, depth: int) -> Iterator[Path]:
    """The folder if it is a run, and otherwise the runs at most `depth` below it. They may be in progress."""
    with suppress(PermissionError):
        if has_journal(folder) or has_transcripts(folder):
            yield folder
        elif depth:
            for inner in sorted(folder.glob("*")):
                yield from runs_under(inner, depth - 1)


def runs_in(names: Sequence[str], tell: Callable[[str], None]) -> list[Path]:
    """The runs named, each once and with its transcripts written. A sweep's folder stands for the runs inside it."""
    if not names:
        raise SparringError("Name the runs, as in runs=[outputs/NAME].")
    runs: dict[Path, Path] = {}
    for folder in (Path(name).expanduser() for name in names):
        found = list(runs_under(folder, depth=1))
        notes: list[str] = []
        for run in found:
            recover(run, notes.append)
        if not any(map(has_transcripts, found)):
            advice = "\n".join(notes) or "Give the folder of a run that finished some debates."
            raise SparringError(f"{folder} holds no transcripts. {advice}")
        for note in notes:
            tell(note)
        runs |= {run.resolve(): run for run in found if has_transcripts(run)}
    return list(runs.values())

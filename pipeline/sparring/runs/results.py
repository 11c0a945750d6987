"""From a run's journal to its transcripts: at the end of a session, or afterwards for one that was killed."""

import os
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

import msgspec

from sparring.engine.progress import Progress
from sparring.engine.store.files import has_journal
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
    if not pending.any_finished():
        return False
    write_transcripts(folder, pending.transcripts(), tell)
    left = progress.debates - progress.finished if progress.target is None else 0
    errors = {str(cause): count for cause, count in progress.errors.most_common() if count}
    standing = Standing(
        progress.is_done, left, journal.spent_usd, errors, None if progress.is_done else pending.finished_before_gap()
    )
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

"""From a run's journal to its transcripts: at the end of a session, or afterwards for one that was killed."""

import os
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

import msgspec

from sparring.engine.progress import Progress
from sparring.engine.store.journal import FILE_NAME, Journal
from sparring.engine.store.shards import take_back
from sparring.records import SparringError
from sparring.records.files import Locked, locked, replacing
from sparring.records.parquet import write_transcripts
from sparring.report.files import PROGRESS_FILE, Standing, require_room
from sparring.runs.folder import journal_of

_FINISHED = "FROM unwritten CROSS JOIN debates USING (debate)"


def write_results(folder: Path, journal: Journal, progress: Progress, tell: Callable[[str], None]) -> bool:
    """Of the debates that the work queue has on record. False if none is finished."""
    if not journal.one(f"SELECT EXISTS (SELECT 1 {_FINISHED})"):
        return False
    rows = journal.db.execute(f"SELECT transcript {_FINISHED} ORDER BY unwritten.rowid")
    write_transcripts(folder, (row[0] for row in rows), tell)
    left = progress.debates - progress.finished if progress.target is None else 0
    errors = {str(cause): count for cause, count in progress.errors.most_common() if count}
    standing = Standing(
        progress.is_done, left, journal.spent_usd, errors, None if progress.is_done else _unbroken(journal)
    )
    require_room(folder, (PROGRESS_FILE,))
    with replacing(folder / PROGRESS_FILE) as draft:
        draft.write_bytes(msgspec.json.encode(standing))
    return True


def recover(folder: Path, tell: Callable[[str], None]) -> None:
    """Write the results of a run that was killed before it could, or say why its transcripts may be out of date."""
    if not (folder / FILE_NAME).is_file() or not os.access(folder, os.W_OK):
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
        if journal.one("SELECT count(*) FROM sqlite_schema WHERE name = 'unwritten'"):
            take_back(journal)
            debates, finished = (journal.one(f"SELECT count(*) {rows}") for rows in ("FROM unwritten", _FINISHED))
            write_results(folder, journal, Progress(debates=debates, finished=finished), tell)
            journal.db.execute("DROP TABLE unwritten")


def _unbroken(journal: Journal) -> int:
    """How many finished debates come before the first that a stop left unfinished."""
    first = (
        "SELECT min(rowid) FROM unwritten WHERE debate NOT IN (SELECT debate FROM debates) AND debate NOT IN troubled"
    )
    return int(journal.one(f"SELECT count(*) {_FINISHED} WHERE unwritten.rowid < coalesce(({first}), 1 << 62)"))

"""Part of a run's queue with a journal of its own, for another process to play and this one to merge."""

import itertools
import sqlite3
import uuid
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from sparring.engine.stop import StopSignal
from sparring.engine.store.files import BESIDE_A_JOURNAL, JOURNAL_FILE, SHARDS_FOLDER, has_journal
from sparring.engine.store.journal import Journal
from sparring.engine.store.queue import QUEUE_COLUMNS, WorkItem, WorkQueue
from sparring.records import SparringError
from sparring.records.files import LOCK_FILE
from sparring.records.stored_config import CONFIG_FILE

_LOCK_TIMEOUT_S = 60

# A shard gets the replies that its debates may replay, and each model's latest, which shows that it has answered.
_INHERIT = """
BEGIN;
INSERT INTO replies (rowid, debate, call, request_hash, model, max_tokens, cost_usd, seconds, reply)
    SELECT rowid, * FROM whole.replies
    WHERE debate IN (SELECT debate FROM agenda) OR rowid IN (SELECT max(rowid) FROM whole.replies GROUP BY model);
CREATE TABLE inherited AS SELECT coalesce(max(rowid), 0) AS last_reply, total(cost_usd) AS usd FROM main.replies;
-- Those are the run's expense, so the shard's own starts at nothing.
UPDATE main.run SET unanswered_usd = -(SELECT usd FROM inherited);
COMMIT;
"""
_MERGE = (
    "INSERT INTO main.replies SELECT * FROM shard.replies WHERE rowid > (SELECT last_reply FROM shard.inherited)",
    """DELETE FROM main.debates WHERE debate IN (SELECT debate FROM shard.troubled)
       AND debate NOT IN (SELECT debate FROM shard.debates)""",
    """INSERT OR REPLACE INTO main.debates SELECT new.* FROM shard.debates new LEFT JOIN main.debates old USING (debate)
       WHERE new.transcript IS NOT old.transcript OR new.good_for IS NOT old.good_for""",
    "INSERT OR IGNORE INTO main.troubled SELECT * FROM shard.troubled",
    """UPDATE main.run SET unanswered_usd = unanswered_usd
       + (SELECT (unanswered_usd + usd) + in_flight_usd FROM shard.run, shard.inherited)""",
)


class ShardQueue(WorkQueue):
    """The work queue that `split` left in a shard."""

    def __init__(self, journal: Journal, limits: str, session_id: str) -> None:
        self.limits, self.session_id = limits, session_id
        self._db = journal.db
        self.size = journal.one("SELECT count(*) FROM agenda")


def split(journal: Journal, items: Iterable[WorkItem], most: int) -> list[Path]:
    """Give the seeds to the shards in turn, each with all its samples. Returns the shards' folders."""
    folders: list[Path] = []
    with ExitStack() as stack:
        shards: list[sqlite3.Connection] = []
        for turn, (_, samples) in enumerate(itertools.groupby(items, lambda item: item.seed_json)):
            if turn < most:
                folders.append(folder := journal.path.with_name(SHARDS_FOLDER).resolve() / uuid.uuid4().hex)
                folder.mkdir(parents=True)
                shards.append(stack.enter_context(closing(Journal(folder, StopSignal()))).db)
                shards[-1].execute(f"CREATE TABLE agenda ({QUEUE_COLUMNS})")
            shards[turn % most].executemany("INSERT INTO agenda VALUES (NULL, ?, ?, ?)", (item[1:] for item in samples))
        for shard in shards:
            shard.commit()
            shard.execute("ATTACH ? AS whole", (str(journal.path),))
            shard.executescript(_INHERIT)
    return folders


@contextmanager
def open_shard(folder: Path, stop_signal: StopSignal) -> Iterator[Journal]:
    """Hold a shard. One that was merged before its worker got to it is refused."""
    with FileLock(folder / LOCK_FILE):
        if not has_journal(folder):
            raise SparringError(
                f"there is no {folder / JOURNAL_FILE}. Every node must see the run's folder at that path."
            )
        with closing(Journal(folder, stop_signal)) as journal:
            yield journal


def shards_in(run: Path) -> list[Path]:
    """Only those that `split` made. A run that someone put in this place has settings of its own, or another name."""
    journals = (run / SHARDS_FOLDER).glob(f"{'[0-9a-f]' * 32}/{JOURNAL_FILE}")
    return [path.parent for path in journals if not path.with_name(CONFIG_FILE).exists()]


def merge_shards(journal: Journal) -> None:
    """Move all that the shards hold into the run's journal, once their workers are done. It may be cut short."""
    run = journal.path.parent
    for folder in shards_in(run):
        try:
            with FileLock(folder / LOCK_FILE, timeout=_LOCK_TIMEOUT_S):
                _merge(journal, folder)
                (folder / JOURNAL_FILE).unlink()
        except Timeout as error:
            raise SparringError(f"A Ray worker still holds {folder}. End it, and give the command again.") from error
        except sqlite3.DatabaseError as error:
            raise SparringError(
                f"{folder / JOURNAL_FILE} cannot be taken back ({error}). Check the file and its disk. "
                "Removing its folder gives up the replies in it, and what they cost is then not counted."
            ) from error
        for name in (LOCK_FILE, *BESIDE_A_JOURNAL):
            (folder / name).unlink(missing_ok=True)
        with suppress(OSError):
            folder.rmdir()
    with suppress(OSError):
        (run / SHARDS_FOLDER).rmdir()


def _merge(journal: Journal, folder: Path) -> None:
    journal.commit()
    db = journal.db
    db.execute("CREATE TABLE IF NOT EXISTS merged (shard TEXT PRIMARY KEY)")
    db.execute("ATTACH ? AS shard", (str(folder / JOURNAL_FILE),))
    try:
        was_filled = journal.one("SELECT count(*) FROM shard.sqlite_schema WHERE name = 'inherited'")
        with db:
            if db.execute("INSERT OR IGNORE INTO merged VALUES (?)", (folder.name,)).rowcount and was_filled:
                for statement in _MERGE:
                    db.execute(statement)
    finally:
        db.execute("DETACH shard")
    journal.recount()

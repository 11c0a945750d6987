"""A run's durable state: every paid reply, every finished debate, and what has been spent."""

import asyncio
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import msgspec

from sparring.engine.stop import Stopped, StopSignal
from sparring.engine.store.files import (
    COUNT_FILE,
    JOURNAL_FILE,
    SHARDS_FOLDER,
    SPARE_FILE,
    has_journal,
    has_transcripts,
    journals_under,
)
from sparring.models.interface import Reply
from sparring.records import FORMAT_VERSION, SparringError, Stop, Transcript
from sparring.records.parquet import require_known_format
from sparring.records.stored_config import CONFIG_FILE

_SCHEMA = f"""
BEGIN;
CREATE TABLE run (identity TEXT NOT NULL, unanswered_usd REAL NOT NULL, in_flight_usd REAL NOT NULL);
INSERT INTO run VALUES ('{{}}', 0, 0);
CREATE TABLE replies (
    debate TEXT NOT NULL, call TEXT NOT NULL, request_hash TEXT NOT NULL, model TEXT NOT NULL,
    max_tokens INTEGER NOT NULL, cost_usd REAL NOT NULL, seconds REAL NOT NULL, reply BLOB NOT NULL);
CREATE TABLE debates (debate TEXT PRIMARY KEY, verified INTEGER, good_for TEXT, transcript BLOB NOT NULL);
CREATE TABLE troubled (debate TEXT PRIMARY KEY);
CREATE TABLE batches (label TEXT PRIMARY KEY, role TEXT NOT NULL, provider_id TEXT);
CREATE TABLE batch_calls (
    debate TEXT NOT NULL, call TEXT NOT NULL, request_hash TEXT NOT NULL, role TEXT NOT NULL,
    worst_usd REAL NOT NULL, label TEXT, request BLOB NOT NULL);
CREATE INDEX batch_calls_by_label ON batch_calls (label);
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""
_SPARE_BYTES_A_CALL, _MOST_SPARE_BYTES = 128 << 10, 32 << 20
_HAS_BOUGHT = "EXISTS (SELECT 1 FROM replies) OR EXISTS (SELECT 1 FROM batches)"
_REPLIES = "SELECT coalesce(max(rowid), 0) FROM replies"
# A commit waits for company in proportion to the last one's size, so it waits long only when the CPU is the limit.
_GATHER_S_A_WAITER, _LONGEST_GATHER_S = 0.001, 0.008
_encode = msgspec.json.Encoder().encode
_decode_reply = msgspec.json.Decoder(Reply).decode


class CallKey(msgspec.Struct, frozen=True):
    """What a stored reply is found by."""

    debate: str
    call: str  # its place in the debate, given before any await
    request_hash: str  # a stored reply is used only for the request that it answered


class CallRecord(msgspec.Struct, frozen=True):
    """A paid reply, with what it cost."""

    reply: Reply
    max_tokens: int
    cost_usd: float
    seconds: float  # 0 from a batch, whose wait counts against no time limit

    def is_short_of(self, max_tokens: int) -> bool:
        """Whether it must be bought again: a lower limit than this cut the reply off, or it was withdrawn."""
        return not self.max_tokens or (self.reply.stop is Stop.CUT_OFF and self.max_tokens < max_tokens)


PROBE_KEY = CallKey("probe", "", "")
DebateRow = tuple[str, bool | None, str | None, bytes]


class Journal:
    """A run's database, whose writes are committed in groups. `db`, `one` and `write` are for this package alone."""

    def __init__(self, folder: Path, stop_signal: StopSignal) -> None:
        self.path = folder / JOURNAL_FILE
        self._spare = folder / SPARE_FILE
        self._stop_signal = stop_signal
        self._writes: list[tuple[str, tuple[Any, ...]]] = []
        self._waiting: list[asyncio.Future[None]] = []
        self._gather_s = 0.0
        require_sound(folder)
        self.db = sqlite3.connect(self.path)
        # The folder's lock keeps other writers out, so readers such as the sqlite3 shell are welcome.
        self.db.executescript("PRAGMA page_size = 16384; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;")
        if version := self.one("PRAGMA user_version"):
            require_known_format(version, self.path)
        else:
            self.db.executescript(_SCHEMA)
        self._count = os.open(folder / COUNT_FILE, os.O_WRONLY | os.O_CREAT, 0o666)
        self.recount()
        self._in_flight_usd = 0.0
        self._indexed_to = 0
        self.db.execute("CREATE TEMP TABLE earlier (debate TEXT, id INTEGER, PRIMARY KEY (debate, id)) WITHOUT ROWID")

    def recount(self) -> None:
        """Read the money from disk. No call of this process may be in flight."""
        self.paid_usd: float = self.one("SELECT total(cost_usd) FROM replies")
        # Whatever was in flight when the last process died may have been billed in full.
        self.unanswered_usd: float = self.one("SELECT unanswered_usd + in_flight_usd FROM run")
        self.batched_usd: float = self.one("SELECT total(worst_usd) FROM batch_calls")
        self.in_shards_usd = 0.0  # as their workers last reported

    @property
    def spent_usd(self) -> float:
        return self.paid_usd + self.unanswered_usd + self.in_shards_usd

    @property
    def reply_count(self) -> int:
        return int(self.one(_REPLIES))

    @property
    def open_batches(self) -> int:
        return int(self.one("SELECT count(*) FROM batches"))

    @property
    def batched_calls(self) -> int:
        return int(self.one("SELECT count(*) FROM batch_calls"))

    def one(self, query: str, *parameters: Any) -> Any:
        return self.db.execute(query, parameters).fetchone()[0]

    def claim(self, identity: dict[str, Any]) -> None:
        """Refuse a run that differs from the one whose replies are here."""
        changes = list(differences(msgspec.json.decode(self.one("SELECT identity FROM run")), identity).values())
        if changes and self.one(f"SELECT {_HAS_BOUGHT}"):
            raise SparringError(
                f"{self.path.parent} holds a different run: {'; '.join(changes[:3])}.\n"
                "Nothing was changed. Put the setting back, or give another `out`."
            )
        self.write("UPDATE run SET identity = ?", _encode(identity).decode())

    def index_replies(self) -> None:
        """Let `records` find the replies stored so far. Only a replay needs that, so commits keep no index."""
        index = "INSERT INTO earlier SELECT debate, rowid FROM replies WHERE rowid > ?"
        with self.db:
            self.db.execute(index, (self._indexed_to,))
        self._indexed_to = self.reply_count

    def records(self, debate: str) -> dict[CallKey, CallRecord]:
        """The latest reply to each call. Superseded ones stay stored and charged."""
        query = """SELECT call, request_hash, reply, max_tokens, cost_usd, seconds
                   FROM earlier JOIN replies ON replies.rowid = id WHERE earlier.debate = ? ORDER BY id"""
        return {
            CallKey(debate, call, request_hash): CallRecord(_decode_reply(reply), max_tokens, cost, seconds)
            for call, request_hash, reply, max_tokens, cost, seconds in self.db.execute(query, (debate,))
        }

    def latest_replies(self, model: str, most: int) -> list[Reply]:
        """The oldest comes first, and probes are left out."""
        query = "SELECT reply FROM replies WHERE model = ? AND debate != ? ORDER BY rowid DESC LIMIT ?"
        return [_decode_reply(reply) for (reply,) in self.db.execute(query, (model, PROBE_KEY.debate, most))][::-1]

    def debates_after(self, place: int) -> tuple[int, list[DebateRow]]:
        """The place of the last finished debate, and those written since `place`."""
        rows = self.db.execute("SELECT rowid, * FROM debates WHERE rowid > ?", (place,)).fetchall()
        return rows[-1][0] if rows else place, [row[1:] for row in rows]

    def add_record(self, key: CallKey, model: str, record: CallRecord) -> None:
        self.paid_usd += record.cost_usd
        row = (key.debate, key.call, key.request_hash, model, record.max_tokens, record.cost_usd, record.seconds)
        self.write("INSERT INTO replies VALUES (?, ?, ?, ?, ?, ?, ?, ?)", *row, _encode(record.reply))

    def withdraw(self, key: CallKey, model: str, record: CallRecord) -> None:
        """Supersede a reply with one that had no tokens and cost nothing, so that its call is made again."""
        self.add_record(key, model, CallRecord(record.reply, 0, 0, 0))

    def add_transcript(self, transcript: Transcript, good_for: str | None) -> None:
        """`good_for` names the token limits, or the one session, in which it counts as finished; None is always."""
        self.add_debate((transcript.debate_id, transcript.counts_as_verified, good_for, _encode(transcript)))

    def add_debate(self, row: DebateRow) -> None:
        self.write("INSERT OR REPLACE INTO debates VALUES (?, ?, ?, ?)", *row)

    def add_trouble(self, debate: str) -> None:
        """It is unfinished, and from now on goes last, so that one bad seed cannot block every resume."""
        self.write("DELETE FROM debates WHERE debate = ?", debate)
        self.write("INSERT OR IGNORE INTO troubled VALUES (?)", debate)

    def is_troubled(self, debate: str) -> bool:
        return bool(self.one("SELECT count(*) FROM troubled WHERE debate = ?", debate))

    def add_in_flight(self, usd: float) -> None:
        self._in_flight_usd = round(self._in_flight_usd + usd, 12)

    def write(self, statement: str, *parameters: Any) -> None:
        self._writes.append((statement, parameters))

    async def synced(self) -> None:
        """Wait until the writes made so far are on disk. Raises Stopped if the disk refuses."""
        loop = asyncio.get_running_loop()
        if not self._waiting:
            loop.call_later(self._gather_s, self._commit_group)
        self._waiting.append(done := loop.create_future())
        await done

    def commit(self) -> None:
        """Raises Stopped if the disk refuses. The writes are kept for the next try, in case room is made."""
        try:
            with self.db:
                for statement, parameters in self._writes:
                    self.db.execute(statement, parameters)
                ledger = (self.unanswered_usd, self._in_flight_usd)
                self.db.execute("UPDATE run SET unanswered_usd = ?, in_flight_usd = ?", ledger)
        except sqlite3.OperationalError as error:
            self._stop_signal.stop(f"{self.path} could not be written ({error}). Make room on its disk.")
            if not self._spare.exists():
                raise Stopped from error
            self._spare.unlink()
            self.commit()
        self._writes.clear()
        with suppress(OSError):  # a count that is behind does no harm
            os.pwrite(self._count, b"%20d" % self.reply_count, 0)

    def commit_pending(self) -> None:
        """A finished debate goes to disk with the next call, and behind a slow model that may be long."""
        if self._writes and not self._waiting and self._stop_signal.reason is None:
            self._commit_group()

    def set_room_aside(self, calls: int) -> None:
        """Hold some of the disk, to be given up when it fills, so that the replies in flight can still be stored."""
        try:
            self._spare.write_bytes(bytes(min(calls * _SPARE_BYTES_A_CALL, _MOST_SPARE_BYTES)))
        except OSError:
            self._spare.unlink(missing_ok=True)

    def close(self) -> None:
        self._spare.unlink(missing_ok=True)
        os.close(self._count)
        self.db.close()

    def _commit_group(self) -> None:
        waiting, self._waiting = self._waiting, []
        self._gather_s = min(len(waiting) * _GATHER_S_A_WAITER, _LONGEST_GATHER_S)
        try:
            self.commit()
        except Stopped:
            for done in waiting:
                if not done.done():
                    done.set_exception(Stopped())
        for done in waiting:
            if not done.done():
                done.set_result(None)


@contextmanager
def explained(folder: Path, stop_signal: StopSignal) -> Iterator[None]:
    """Turn trouble with the journal into words for the user."""
    try:
        yield
    except Stopped as error:
        raise SparringError(str(stop_signal.reason)) from error
    except sqlite3.DatabaseError as error:
        raise SparringError(
            f"{folder / JOURNAL_FILE} cannot be used ({error}). Check the file and its disk."
        ) from error


def require_sound(run: Path) -> None:
    """Refuse a journal that has lost what its run bought: going on would buy that again, and replace the results."""
    path, count = run / JOURNAL_FILE, run / COUNT_FILE
    expected = int(text) if count.is_file() and (text := count.read_bytes().strip()).isdigit() else 0
    has_results = has_transcripts(run)
    if not (has_results or (run / CONFIG_FILE).exists()):
        return
    loss = "is missing or empty"
    if path.is_file() and path.stat().st_size:
        with closing(sqlite3.connect(path)) as db:
            if db.execute("PRAGMA user_version").fetchone()[0]:
                replies, debates = db.execute(f"SELECT ({_REPLIES}), EXISTS (SELECT 1 FROM debates)").fetchone()
                if replies < expected:
                    loss = f"holds {replies:,} of the {expected:,} replies that {count} counts"
                elif replies or debates or not has_results:
                    return
    raise SparringError(
        f"{path} {loss}, so the run cannot go on. Restore it, along with its -wal file if it had one, "
        "or give another `out`. `sparring export` needs only the transcripts."
    )


def owed_usd(run: Path) -> float:
    """All that a journal has been charged or may yet be, read without taking it over."""
    if has_journal(run):
        with closing(sqlite3.connect(run / JOURNAL_FILE)) as db:
            if db.execute("PRAGMA user_version").fetchone()[0]:
                query = """SELECT (SELECT total(cost_usd) FROM replies) + (unanswered_usd + in_flight_usd)
                                  + (SELECT total(worst_usd) FROM batch_calls) FROM run"""
                return float(db.execute(query).fetchone()[0])
    return 0.0


def paid_identity(run: Path) -> dict[str, Any] | None:
    """The identity of the run in this folder, read without taking it over. None if it has bought nothing."""
    if not has_journal(run):
        return None
    # A run killed on a cluster may have all its replies in shards.
    wanted = "true" if any(journals_under(run / SHARDS_FOLDER)) else _HAS_BOUGHT
    with suppress(sqlite3.DatabaseError), closing(sqlite3.connect(run / JOURNAL_FILE)) as db:
        for (identity,) in db.execute(f"SELECT identity FROM run WHERE {wanted}"):
            return msgspec.json.decode(identity, type=dict[str, Any])
    return None


def differences(stored: dict[str, Any], identity: dict[str, Any]) -> dict[str, str]:
    """A sentence for each dotted key at which an identity differs from a stored one."""
    return dict(_differences(stored, msgspec.json.decode(_encode(identity)), ""))


def _differences(stored: Any, given: Any, path: str) -> Iterator[tuple[str, str]]:
    if isinstance(stored, dict) and isinstance(given, dict):
        for key in stored | given:
            yield from _differences(stored.get(key), given.get(key), f"{path}.{key}".lstrip("."))
    elif stored != given:
        was, now = (_encode(value).decode() for value in (stored, given))
        yield path, f"{path} was {was} and is now {now}" if len(was + now) < 120 else f"{path} has changed"

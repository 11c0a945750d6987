"""One model's batched calls in the journal, where each holds its worst case against the budget until it is back."""

import time
import uuid
from itertools import accumulate
from typing import NamedTuple

import msgspec

from sparring.engine.store.journal import CallKey, Journal
from sparring.models.interface import Request


class BatchedCall(NamedTuple):
    """A call that waits for its batch."""

    key: CallKey
    worst_usd: float
    request: Request


class BatchLedger:
    """One model's queued calls and submitted batches."""

    def __init__(self, journal: Journal, role: str) -> None:
        self._journal = journal
        self._role = role

    def queue(self, key: CallKey, worst_usd: float, request: Request) -> None:
        self._journal.batched_usd += worst_usd
        row = (key.debate, key.call, key.request_hash, self._role, worst_usd, msgspec.json.encode(request))
        self._journal.write("INSERT INTO batch_calls VALUES (?, ?, ?, ?, ?, NULL, ?)", *row)

    def seal(self, most_calls: int, most_bytes: int) -> str | None:
        """Make a batch of the oldest queued calls, on disk before it is submitted. Returns its label."""
        query = "SELECT rowid, length(request) FROM batch_calls WHERE label IS NULL AND role = ? ORDER BY rowid LIMIT ?"
        queued = self._journal.db.execute(query, (self._role, most_calls)).fetchall()
        if not queued:
            return None
        fitting = sum(size <= most_bytes for size in accumulate(length for _, length in queued))
        label, last = f"sparring-{time.time():.0f}-{uuid.uuid4().hex}", queued[max(1, fitting) - 1][0]
        self._journal.write("INSERT INTO batches VALUES (?, ?, NULL)", label, self._role)
        seal = "UPDATE batch_calls SET label = ? WHERE label IS NULL AND role = ? AND rowid <= ?"
        self._journal.write(seal, label, self._role, last)
        self._journal.commit()
        return label

    @staticmethod
    def sealed_at(label: str) -> int:
        return int(label.split("-")[1])

    def note_id(self, label: str, provider_id: str | None) -> None:
        self._journal.write("UPDATE batches SET provider_id = ? WHERE label = ?", provider_id, label)
        self._journal.commit()

    def batches(self) -> list[tuple[str, str | None]]:
        """The label of each that is out, and the provider's id for it unless the receipt was lost."""
        query = "SELECT label, provider_id FROM batches WHERE role = ?"
        return self._journal.db.execute(query, (self._role,)).fetchall()

    def calls(self, label: str) -> list[BatchedCall]:
        query = "SELECT debate, call, request_hash, worst_usd, request FROM batch_calls WHERE label = ? ORDER BY rowid"
        return [
            BatchedCall(CallKey(*key), worst_usd, msgspec.json.decode(request, type=Request))
            for *key, worst_usd, request in self._journal.db.execute(query, (label,))
        ]

    def bytes_in(self, label: str) -> int:
        return int(self._journal.one("SELECT total(length(request)) FROM batch_calls WHERE label = ?", label))

    def unseal(self, label: str) -> None:
        """Queue the calls of a batch that the provider did not take."""
        self._journal.write("UPDATE batch_calls SET label = NULL WHERE label = ?", label)
        self._journal.write("DELETE FROM batches WHERE label = ?", label)
        self._journal.commit()

    def write_off(self, label: str) -> None:
        self._journal.unanswered_usd += sum(call.worst_usd for call in self.calls(label))
        self.forget(label)

    def forget(self, label: str | None) -> None:
        """Free what a batch held, in one commit with its replies. None forgets the calls that are only queued."""
        self._journal.write("DELETE FROM batch_calls WHERE label IS ? AND role = ?", label, self._role)
        self._journal.write("DELETE FROM batches WHERE label IS ?", label)
        self._journal.commit()
        self._journal.batched_usd = self._journal.one("SELECT total(worst_usd) FROM batch_calls")

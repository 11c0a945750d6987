"""One run, open for reading. It is indexed a little at a time, so that no page waits for the whole of a large run."""

import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import msgspec

from sparring.curate.exclusions import debate_of, excluded_in, heeded_by
from sparring.curate.summary import SUMMARY_FILE
from sparring.curate.trace import Trace
from sparring.engine.store.sources import Stored, source_of
from sparring.records import SparringError, Transcript
from sparring.records.files import DATASET_FOLDER, TRANSCRIPTS_FOLDER
from sparring.records.parquet import debate_ids, parts_in
from sparring.report.notes import FALSE_APPROVAL
from sparring.runs.state import State, state_of
from sparring.ui.backend.index import Facet, Index

# Drop reasons besides the names of the dataset's filters.
EXCLUDED, NO_ROWS = "excluded", "gave no rows"

_decode = msgspec.json.Decoder(Transcript).decode
_START: Stored = (0, b"")


@dataclass(frozen=True)
class Search:
    """Filters that a debate must all match. It must have every event, and any one of another facet's values."""

    facets: Mapping[Facet, Sequence[str]] = field(default_factory=dict)
    drop_reason: str | None = None
    text: str = ""


@dataclass(frozen=True)
class Overview:
    """Totals over the debates that have been read."""

    debates: int
    unread: int
    checked: int
    verified: int
    false_approvals: int  # debates that have one
    cost_usd: float
    state: State
    built_at: int  # when its dataset was; 0 if it has none


class Reader:
    """An open run, which the browser's tabs share, each from a thread of its own."""

    def __init__(self, run: Path) -> None:
        self.run = run
        self._source = source_of(run)
        self._index = Index()
        self._last: Stored = _START
        self._unread = 0
        self._held: set[int] = set()  # the run's debates; its journal also keeps those of seeds that it has dropped
        self._written: tuple[object, frozenset[str]] = (None, frozenset())
        self._wanted_ids: frozenset[str] = frozenset()
        self._held_of: object = None
        self._dropped: tuple[object, set[str]] = (None, set())
        self._lock = threading.Lock()

    def catch_up(self, seconds: float) -> None:
        """Read on for about this long at most."""
        deadline = time.monotonic() + seconds
        with self._lock:
            if self._last is not _START and not self._source.still_holds(self._last):  # the run was made anew
                self._index, self._last = Index(), _START
            while stored := self._source.after(self._last[0]):
                for _, transcript in stored:
                    self._index.add(self._decoded(transcript))
                self._last = stored[-1]
                if time.monotonic() > deadline:
                    break
            self._count()

    def overview(self) -> Overview:
        with self._lock:
            index, held = self._index, self._held

            def count(facet: Facet, value: str) -> int:
                return len(held & index.having(facet, value))

            summary = self.run / DATASET_FOLDER / SUMMARY_FILE
            return Overview(
                debates=len(held),
                unread=self._unread,
                checked=len(held) - count("verdict", "unchecked"),
                verified=count("verdict", "verified"),
                false_approvals=count("event", FALSE_APPROVAL.label),
                cost_usd=index.cost_usd(held),
                state=state_of(self.run, has_open_session=self._source.session_ids() is not None),
                built_at=summary.stat().st_mtime_ns if summary.exists() else 0,
            )

    def values(self, facet: Facet) -> list[str]:
        with self._lock:
            return self._index.values(facet, self._held)

    def drop_reasons(self) -> list[str]:
        trace = self.trace()
        return list(dict.fromkeys([EXCLUDED, NO_ROWS, *trace.filters])) if trace else [EXCLUDED]

    def find(self, search: Search) -> list[str]:
        """The ids that match, in the order in which their debates ended."""
        with self._lock:
            numbers = self._held.intersection(*self._matches(search))
            return [self._index.ids[number] for number in sorted(numbers)]

    def debate(self, debate_id: str) -> Transcript | None:
        with self._lock:
            stored = self._source.transcript(debate_id) if self._may_hold(debate_id) else None
        return None if stored is None else self._decoded(stored)

    def trace(self) -> Trace | None:
        """None until the run's first session ends."""
        dataset = self.run / DATASET_FOLDER
        return Trace(dataset) if (dataset / SUMMARY_FILE).is_file() else None

    def excluded(self) -> set[str]:
        """The ids of the debates and rows that are excluded, less those of debates that the run does not hold."""
        with self._lock:
            return {
                each for each in excluded_in(self.run) if "/" in each or self._index.numbers.get(each) in self._held
            }

    def dataset_changes(self) -> list[str]:
        """What a rebuild would change."""
        if (trace := self.trace()) is None:
            return ["The run has no dataset yet."] if self._held else []
        now, then = excluded_in(self.run), heeded_by(self.run / DATASET_FOLDER).get(self.run.resolve(), set())
        counts = {
            "Excluded since the dataset was built": len(now - then),
            "No longer excluded since the dataset was built": len(then - now),
            "Debates that the dataset lacks": max(0, len(self._held) - trace.summary.debates - trace.summary.excluded),
        }
        return [f"{change}: {count:,}." for change, count in counts.items() if count]

    def _decoded(self, stored: bytes) -> Transcript:
        try:
            return _decode(stored)
        except msgspec.DecodeError as error:
            raise SparringError(f"A debate in {self.run} is damaged ({error}), or from a later sparring.") from error

    def _count(self) -> None:
        numbers = self._index.numbers
        held, self._unread = self._source.counts(self._last[0])
        if held != len(numbers):  # a debate that is being played again can leave the journal
            for debate_id in numbers.keys() - self._source.ids():
                del numbers[debate_id]
        wanted = self._wanted()
        if self._held_of != (key := (self._index, self._last[0], len(numbers), id(wanted))):
            self._held_of, self._wanted_ids = key, wanted
            self._held = {number for debate_id, number in numbers.items() if not wanted or debate_id in wanted}

    def _wanted(self) -> frozenset[str]:
        """The debates of the session that is going on or was killed, or else of the transcripts. Empty means all."""
        return self._source.session_ids() or self._written_ids()

    def _may_hold(self, debate_id: str) -> bool:
        return not self._wanted_ids or debate_id in self._wanted_ids

    def _written_ids(self) -> frozenset[str]:
        with suppress(FileNotFoundError, SparringError):  # they are being replaced, or the journal can do without them
            stamp = [shard.stat().st_mtime_ns for shard in parts_in(self.run / TRANSCRIPTS_FOLDER)]
            if stamp != self._written[0]:
                self._written = stamp, frozenset(debate_ids(self.run))
        return self._written[1]

    def _matches(self, search: Search) -> Iterator[set[int]]:
        index = self._index
        for facet, values in search.facets.items():
            if facet == "event":
                yield from (index.having(facet, value) for value in values)
            elif values:
                yield set().union(*(index.having(facet, value) for value in values))
        if search.drop_reason:
            yield {index.numbers[each] for each in index.numbers.keys() & self._dropped_for(search.drop_reason)}
        if search.text:
            yield index.holding(search.text)

    def _dropped_for(self, reason: str) -> set[str]:
        if reason == EXCLUDED:
            return set(map(debate_of, excluded_in(self.run)))
        if (trace := self.trace()) is None:
            return set()
        if reason == NO_ROWS:
            return self._kept_between_pages(trace, reason, partial(self._without_rows, trace))
        return self._kept_between_pages(trace, reason, partial(trace.debates_dropped_by, reason))

    def _without_rows(self, trace: Trace) -> set[str]:
        """Of the debates that the dataset was built from. One that drafted no row is known only to the transcripts."""
        built_from, written = trace.debates_with_drops(), self._written_ids()
        if len(written) == trace.summary.debates + trace.summary.excluded:
            built_from |= written
        return built_from - trace.debates_with_rows()

    def _kept_between_pages(self, trace: Trace, reason: str, look_up: Callable[[], set[str]]) -> set[str]:
        if self._dropped[0] != (key := (reason, trace.summary)):
            self._dropped = key, look_up()
        return self._dropped[1]

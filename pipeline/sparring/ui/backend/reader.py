"""One run, open for reading. It is indexed a little at a time, so that no page waits for the whole of a large run."""

import os
import threading
import time
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryFile
from typing import Literal

import msgspec

from sparring.curate.exclusions import excluded_in
from sparring.curate.splits import constraint_kinds
from sparring.curate.summary import SUMMARY_FILE
from sparring.curate.trace import Trace
from sparring.engine.store.sources import Stored, source_of
from sparring.records import SparringError, Transcript
from sparring.records.files import DATASET_FOLDER
from sparring.report.notes import has_false_approval, verdict_on

# Drop reasons besides the names of the dataset's filters.
EXCLUDED, NO_ROWS = "excluded", "gave no rows"

_decode = msgspec.json.Decoder(Transcript).decode
Facet = Literal["outcome", "verdict", "model", "kind"]

FALSE_APPROVAL = "has a false approval"
_DEBATES_A_READ = 64
_START: Stored = (0, b"")


class Index:
    """Finds debates by facet or text. The text, which is most of a run, is kept in a temporary file."""

    def __init__(self) -> None:
        self.ids: list[str] = []
        self.numbers: dict[str, int] = {}  # only of those that the run still holds
        self._costs = array("d")
        self._having: dict[tuple[Facet, str], array[int]] = defaultdict(partial(array, "I"))
        self._words = TemporaryFile()  # noqa: SIM115
        self._starts = array("Q", [0])
        self._last_search: tuple[str, int, set[int]] = ("", 0, set())

    def add(self, debate: Transcript) -> None:
        number = self.numbers[debate.debate_id] = len(self.ids)
        self.ids.append(debate.debate_id)
        self._costs.append(debate.cost_usd)
        for trait in _traits_of(debate):
            self._having[trait].append(number)
        self._starts.append(self._starts[-1] + self._words.write(_words_of(debate)))

    @property
    def cost_usd(self) -> float:
        return sum(map(self._costs.__getitem__, self.numbers.values()))

    def values(self, facet: Facet) -> list[str]:
        return sorted(value for of, value in self._having if of == facet)

    def having(self, facet: Facet, value: str) -> set[int]:
        return set(self._having.get((facet, value), ()))

    def holding(self, text: str) -> set[int]:
        """In any letter case. The same search again covers only the debates added since."""
        searched, covered, found = self._last_search
        if searched != text:
            covered, found = 0, set()
        self._words.flush()
        needle = text.casefold().encode(errors="replace")
        for first in range(covered, len(self.ids), _DEBATES_A_READ):
            bounds = self._starts[first : first + _DEBATES_A_READ + 1]
            base = bounds[0]
            words = os.pread(self._words.fileno(), bounds[-1] - base, base)
            spans = enumerate(pairwise(bounds), first)
            found.update(number for number, (start, end) in spans if words.find(needle, start - base, end - base) >= 0)
        self._last_search = text, len(self.ids), found
        return found


def _traits_of(debate: Transcript) -> Iterator[tuple[Facet, str]]:
    yield "outcome", debate.outcome.value
    yield "verdict", verdict_on(debate).label
    if has_false_approval(debate):
        yield "verdict", FALSE_APPROVAL
    for model in {turn.model for turn in debate.turns}:
        yield "model", model
    for kind in constraint_kinds(debate.read_seed()):
        yield "kind", kind


def _words_of(debate: Transcript) -> bytes:
    texts = [debate.debate_id, debate.seed_id, debate.prompt]
    for turn in debate.turns:
        texts.append(turn.text)
        if turn.verdict:
            texts += turn.verdict.findings + turn.verdict.sense_findings
    return "\n".join(texts).casefold().encode()


@dataclass(frozen=True)
class Search:
    """Filters that a debate must all match. Of a facet's values, any one will do."""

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


class Reader:
    """An open run, which the browser's tabs share, each from a thread of its own."""

    def __init__(self, run: Path) -> None:
        self.run = run
        self._source = source_of(run)
        self._index = Index()
        self._last: Stored = _START
        self._unread = 0
        self._dropped: tuple[object, set[str]] = (None, set())
        self._lock = threading.Lock()

    def catch_up(self, seconds: float) -> bool:
        """Read on for about this long at most. Returns whether anything changed."""
        deadline = time.monotonic() + seconds
        with self._lock:
            before = self._last, len(self._index.numbers)
            if self._last is not _START and not self._source.still_holds(self._last):  # the run was made anew
                self._index, self._last = Index(), _START
            while stored := self._source.after(self._last[0]):
                for _, transcript in stored:
                    self._index.add(self._decoded(transcript))
                self._last = stored[-1]
                if time.monotonic() > deadline:
                    break
            self._count()
            return before != (self._last, len(self._index.numbers))

    def overview(self) -> Overview:
        with self._lock:
            index, held = self._index, set(self._index.numbers.values())
            unchecked, verified, falsely_approved = (
                len(held & index.having("verdict", value)) for value in ("unchecked", "verified", FALSE_APPROVAL)
            )
            return Overview(len(held), self._unread, len(held) - unchecked, verified, falsely_approved, index.cost_usd)

    def values(self, facet: Facet) -> list[str]:
        with self._lock:
            return self._index.values(facet)

    def drop_reasons(self) -> list[str]:
        trace = self.trace()
        return list(dict.fromkeys([EXCLUDED, NO_ROWS, *trace.filters])) if trace else [EXCLUDED]

    def find(self, search: Search) -> list[str]:
        """The ids that match, in the order in which their debates ended."""
        with self._lock:
            numbers = set(self._index.numbers.values()).intersection(*self._matches(search))
            return [self._index.ids[number] for number in sorted(numbers)]

    def debate(self, debate_id: str) -> Transcript | None:
        with self._lock:
            stored = self._source.transcript(debate_id)
        return None if stored is None else self._decoded(stored)

    def trace(self) -> Trace | None:
        """None until the run's first session ends."""
        dataset = self.run / DATASET_FOLDER
        return Trace(dataset) if (dataset / SUMMARY_FILE).is_file() else None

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

    def _matches(self, search: Search) -> Iterator[set[int]]:
        index = self._index
        for facet, values in search.facets.items():
            if values:
                yield set().union(*(index.having(facet, value) for value in values))
        if search.drop_reason:
            yield {index.numbers[each] for each in index.numbers.keys() & self._dropped_for(search.drop_reason)}
        if search.text:
            yield index.holding(search.text)

    def _dropped_for(self, reason: str) -> set[str]:
        if reason == EXCLUDED:
            return excluded_in(self.run)
        if (trace := self.trace()) is None:
            return set()
        if reason == NO_ROWS:
            return self._index.numbers.keys() - self._kept_between_pages(trace, reason, trace.debates_with_rows)
        return self._kept_between_pages(trace, reason, partial(trace.debates_dropped_by, reason))

    def _kept_between_pages(self, trace: Trace, reason: str, look_up: Callable[[], set[str]]) -> set[str]:
        if self._dropped[0] != (key := (reason, trace.summary)):
            self._dropped = key, look_up()
        return self._dropped[1]

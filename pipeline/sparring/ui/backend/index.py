"""A run's debates by facet and by text."""

import os
from array import array
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from tempfile import TemporaryFile
from typing import Literal

from sparring.curate.splits import constraint_kinds
from sparring.records import Transcript
from sparring.report.notes import events_in, verdict_on

Facet = Literal["outcome", "verdict", "event", "model", "kind"]
_DEBATES_A_READ = 64


class Index:
    """Finds debates by facet or text. The text, which is most of a run, is kept in a temporary file."""

    def __init__(self) -> None:
        self.ids: list[str] = []
        self.numbers: dict[str, int] = {}  # only of those that the journal still holds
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

    def cost_usd(self, among: set[int]) -> float:
        return sum(map(self._costs.__getitem__, among))

    def values(self, facet: Facet, among: set[int]) -> list[str]:
        return sorted(value for (of, value), each in self._having.items() if of == facet and not among.isdisjoint(each))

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
    for event in events_in(debate):
        yield "event", event.label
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

"""Checks that apply other checks to single sentences."""

from collections.abc import Iterator
from random import Random
from typing import Annotated, Any

from msgspec import Meta

from sparring.checks.arguments import index_of, missing, need_position
from sparring.checks.base import Check, Fault, Form, kind, parse
from sparring.checks.findings import listed, ordinal
from sparring.checks.once import once
from sparring.checks.text import Text


class PerSentence(Check, frozen=True):
    """A check that applies other checks to single sentences."""

    checks: Annotated[list[dict[str, Any]], Meta(min_length=1)]
    counts = ("sentence",)

    def __post_init__(self) -> None:
        if any(spec.get("checks") is not None for spec in self.checks):
            raise ValueError("a sentence has no sentences inside it")
        for part in self.parts:
            if part.form is not Form.PROSE and part.kind != "regex":
                raise ValueError(f"{part.kind} applies only to a whole answer")

    @once
    def parts(self) -> list[Check]:
        return [parse(spec) for spec in self.checks]

    @property
    def isolated(self) -> bool:
        return any(part.isolated for part in self.parts)

    def faults_in(self, text: Text, index: int) -> Iterator[Fault]:
        for part in self.parts:
            for fault in part.faults(text.sentences[index]):
                yield Fault(f"in sentence {index + 1}, {fault.finding}")

    def demands(self, rng: Random) -> str:
        return listed(rng.choice(part.wordings(rng)) for part in self.parts)


@kind
class EachSentence(PerSentence, frozen=True):
    """Every sentence passes the inner checks."""

    def faults(self, text: Text) -> Iterator[Fault]:
        for index in range(len(text.sentences)):
            yield from self.faults_in(text, index)

    def wordings(self, rng: Random) -> list[str]:
        demands = self.demands(rng)
        return [f"is written so that {each} sentence {demands}" for each in ("each", "every")]


@kind
class SentenceAt(PerSentence, frozen=True):
    """One sentence passes the inner checks."""

    position: int

    def __post_init__(self) -> None:
        super().__post_init__()
        need_position(self.position)

    def faults(self, text: Text) -> Iterator[Fault]:
        index = index_of(self.position, text.sentences)
        if index is None:
            yield missing(self.position, text.sentences, "sentence")
        else:
            yield from self.faults_in(text, index)

    def wordings(self, rng: Random) -> list[str]:
        place, demands = ordinal(self.position), self.demands(rng)
        return [f"is written so that its {place} sentence {demands}", f"has as its {place} sentence one that {demands}"]

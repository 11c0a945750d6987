"""What the engine needs to know about a run, and what one sitting of it shares."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from sparring.checks import Grader
from sparring.engine.audience import Audience
from sparring.engine.budget import Budget
from sparring.engine.exposure import Exposure
from sparring.engine.journal import Journal
from sparring.engine.latch import Latch
from sparring.engine.pacing import Gate
from sparring.engine.progress import Progress
from sparring.engine.proposals import Proposals
from sparring.models.prices import Tariff
from sparring.models.settings import Access, ModelSpec
from sparring.protocols import Criterion, Prompt, Rules
from sparring.records import Message, Seed

if TYPE_CHECKING:
    from sparring.programs.program import Program


@dataclass(frozen=True)
class Casting:
    """Who takes a role."""

    spec: ModelSpec
    access: Access | None
    prompt: Prompt
    common: Prompt  # the cues that any seat may need
    slots: Mapping[str, str]
    tariff: Tariff
    batch_tariff: Tariff
    demonstrations: tuple[Message, ...] = ()  # exchanges that go before every history
    lessons: tuple[str, ...] = ()
    program: "Program | None" = None  # takes the seat's turns, and calls its model

    def demonstrations_for(self, seed: Seed) -> tuple[Message, ...]:
        """All but those made from this very seed, which would give its answer away."""
        exchanges = zip(self.demonstrations[::2], self.demonstrations[1::2], strict=True)
        return tuple(said for heard, reply in exchanges if seed.prompt not in heard.content for said in (heard, reply))


@dataclass(frozen=True)
class Job:
    cast: Mapping[str, Casting]
    rules: Rules
    marks: Sequence[Criterion]
    seed: int
    concurrency: int
    cap_usd: float | None
    target: int | None
    proposals: Path | None = None  # an earlier run, whose first proposals open these debates

    @property
    def reads_context(self) -> bool:
        return any(casting.program and casting.program.reads_context for casting in self.cast.values())

    @property
    def limits(self) -> str:
        """A debate that ran into these is tried again when they change."""
        return ",".join(f"{seat.spec.max_tokens}/{seat.spec.settings.context}" for seat in self.cast.values())


class Sitting:
    """One process's turn at a run, from start to stop."""

    def __init__(self, job: Job, journal: Journal, grader: Grader, latch: Latch) -> None:
        self.job = job
        self.journal = journal
        self.grader = grader
        self.latch = latch
        self.progress = Progress(target=job.target)
        self.budget = Budget(job.cap_usd, journal, latch)
        self.exposure = Exposure(self.budget)
        self.gate = Gate(job.concurrency, self.exposure, latch)
        self.check_errors_in_a_row = 0
        self.program_failures_in_a_row: Counter[str] = Counter()
        opener = next(iter(job.cast.values())).spec.settings.id
        self.proposals = Proposals(job.proposals, opener, journal.db) if job.proposals else None
        self.audience: Audience | None = None

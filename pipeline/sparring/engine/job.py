"""What the engine needs to know about a run, and what one sitting of it shares."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sparring.checks import Grader
from sparring.engine.audience import Audience
from sparring.engine.budget import Budget
from sparring.engine.journal import Journal
from sparring.engine.latch import Latch
from sparring.engine.pacing import Gate
from sparring.engine.progress import Progress
from sparring.models.prices import Tariff
from sparring.models.settings import Access, ModelSpec
from sparring.protocols import Criterion, Prompt, Rules
from sparring.records import Message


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


@dataclass(frozen=True)
class Job:
    cast: Mapping[str, Casting]
    rules: Rules
    marks: Sequence[Criterion]
    seed: int
    concurrency: int
    cap_usd: float | None
    target: int | None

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
        self.gate = Gate(job.concurrency, latch)
        self.check_errors_in_a_row = 0
        self.audience: Audience | None = None

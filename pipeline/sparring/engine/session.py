"""What the engine needs to know about a run, and what one session of it shares."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from sparring.checks import Grader, task_type
from sparring.engine.calls.budget import Budget, Exposure
from sparring.engine.calls.pacing import Gate
from sparring.engine.progress import Progress
from sparring.engine.stop import StopSignal
from sparring.engine.store.journal import Journal
from sparring.engine.store.proposals import Proposals
from sparring.models.interface import Hear
from sparring.models.prices import Pricing
from sparring.models.settings import Access, ModelSpec
from sparring.protocols import Criterion, Prompt, Rules
from sparring.records import Message, Seed, Turn

if TYPE_CHECKING:
    from sparring.programs.program import Program


@dataclass(frozen=True)
class SeatConfig:
    """The model, prompt and prices of one seat."""

    spec: ModelSpec
    access: Access | None
    prompt: Prompt
    common: Prompt  # the cues that any seat may need
    slots: Mapping[str, str]
    pricing: Pricing
    batch_pricing: Pricing
    demonstrations: tuple[Message, ...] = ()  # exchanges that go before every history
    lessons: tuple[str, ...] = ()
    program: "Program | None" = None  # takes the seat's turns, and calls its model

    def judges_grammar(self, seed: Seed) -> bool:
        """Whether its likelihoods may stand in for a review. They know English, and ignore whatever it was taught."""
        is_taught = self.program or self.lessons or self.demonstrations
        is_able = self.spec.is_local and bool(self.prompt.cues.get("grammar")) and not is_taught
        return is_able and seed.sense and task_type(seed) == "prose"

    def demonstrations_for(self, seed: Seed) -> tuple[Message, ...]:
        """All but those made from this very seed, which would give its answer away."""
        exchanges = zip(self.demonstrations[::2], self.demonstrations[1::2], strict=True)
        return tuple(said for heard, reply in exchanges if seed.prompt not in heard.content for said in (heard, reply))


@dataclass(frozen=True)
class Job:
    """What the engine is to play: the seats, the protocol and the limits."""

    seats: Mapping[str, SeatConfig]
    rules: Rules
    marks: Sequence[Criterion]
    seed: int
    concurrency: int
    cap_usd: float | None
    target: int | None
    proposals: Path | None = None  # an earlier run, whose first proposals open these debates

    @property
    def debates_at_once(self) -> int:
        """With twice as many debates as slots, a call is always ready when a slot comes free."""
        return 2 * self.concurrency

    @property
    def reads_context(self) -> bool:
        return any(seat_config.program and seat_config.program.reads_context for seat_config in self.seats.values())

    @property
    def limits(self) -> str:
        """A debate that ran into these is tried again when they change."""
        return ",".join(f"{seat.spec.max_tokens}/{seat.spec.settings.context}" for seat in self.seats.values())


class StreamCallbacks(Protocol):
    """Follows one debate as it happens. Its methods are called on the engine's thread, and must not block.

    `call` names a place in the debate. Seats that act at the same time have calls open together.
    """

    def call_begins(self, call: str, role: str, model: str) -> None:
        """Also for a reply that comes from the journal, which is then not streamed."""

    def listen(self, call: str) -> Hear:
        """Asked at each attempt. A retry starts its text again."""

    def call_ends(self, call: str, turn: Turn | None) -> None:
        """`turn` is None for a program's inner call. A turn gets its verdict, review or score soon after this."""


class Session:
    """What one process's debates share while it works on a run, from start to stop."""

    def __init__(self, job: Job, journal: Journal, grader: Grader, stop_signal: StopSignal) -> None:
        self.job = job
        self.journal = journal
        self.grader = grader
        self.stop_signal = stop_signal
        self.progress = Progress(target=job.target)
        self.budget = Budget(job.cap_usd, journal, stop_signal)
        self.exposure = Exposure(self.budget)
        self.gate = Gate(job.concurrency, self.exposure, stop_signal)
        self.check_errors_in_a_row = 0
        self.program_failures_in_a_row: Counter[str] = Counter()
        opener = next(iter(job.seats.values())).spec.settings.id
        self.proposals = Proposals(job.proposals, opener, journal) if job.proposals else None
        self.callbacks: StreamCallbacks | None = None

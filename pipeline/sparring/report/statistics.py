"""The figures of a run, gathered in one pass over its transcripts."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from sparring.records import Grade, Stop, Transcript

_RIGHT = (Grade.TRUE_APPROVAL, Grade.TRUE_OBJECTION)
_WRONG = (Grade.FALSE_APPROVAL, Grade.FALSE_OBJECTION)


@dataclass
class ModelUse:
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    reasoning_tokens: int = 0


@dataclass
class Statistics:
    debates: int = 0
    checked: int = 0
    verified: int = 0
    passed_at_once: int = 0
    cost_usd: float = 0.0
    outcomes: Counter[str] = field(default_factory=Counter)
    stops: Counter[Stop] = field(default_factory=Counter)
    grades: Counter[Grade] = field(default_factory=Counter)  # of critics who had not been shown the checker's verdict
    use: dict[str, ModelUse] = field(default_factory=dict)  # by role

    @property
    def calls(self) -> int:
        return self.stops.total()

    @property
    def tokens(self) -> int:
        return sum(use.input_tokens + use.output_tokens for use in self.use.values())

    @property
    def right_verdicts(self) -> int:
        return sum(self.grades[grade] for grade in _RIGHT)

    @property
    def decided_verdicts(self) -> int:
        return self.right_verdicts + sum(self.grades[grade] for grade in _WRONG)

    def gather(self, transcripts: Iterable[Transcript]) -> Iterator[Transcript]:
        """Count the transcripts on their way to somewhere else."""
        for transcript in transcripts:
            self.add(transcript)
            yield transcript

    def add(self, transcript: Transcript) -> None:
        self.debates += 1
        self.checked += transcript.verified is not None
        self.verified += bool(transcript.verified)
        self.passed_at_once += bool(transcript.turns and transcript.turns[0].passed)
        self.cost_usd += transcript.cost_usd
        self.outcomes[transcript.outcome] += 1
        for turn in transcript.turns:
            self.stops[turn.stop] += 1
            if turn.review and turn.review.grade and not turn.told:
                self.grades[turn.review.grade] += 1
            use = self.use.get(turn.role) or self.use.setdefault(turn.role, ModelUse())
            use.calls += 1
            use.input_tokens += turn.usage.input_tokens
            use.output_tokens += turn.usage.output_tokens
            use.reasoning_tokens += turn.usage.reasoning_tokens

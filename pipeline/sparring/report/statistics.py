"""A run's plain counts, which `run` and `plan` print. `counts` fills them in."""

from collections import Counter
from dataclasses import dataclass, field

from sparring.records import Grade, Stop

_RIGHT = (Grade.TRUE_APPROVAL, Grade.TRUE_OBJECTION)
_WRONG = (Grade.FALSE_APPROVAL, Grade.FALSE_OBJECTION)


@dataclass
class ModelUse:
    """One seat's calls and tokens."""

    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    reasoning_tokens: int = 0


@dataclass
class Statistics:
    """A run's plain counts."""

    debates: int = 0
    checked: int = 0
    verified: int = 0
    ended_disputed: int = 0  # debates whose answer passes, and is not verified because it stays disputed
    passed_at_once: int = 0
    disputed: int = 0  # passing answers that a critic objected to, on a ground that no check covers
    mended_disputes: int = 0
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

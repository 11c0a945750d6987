"""Which reviews may stand in a row."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable

from sparring.checks.reviews import gives_a_reason, without_markup
from sparring.curate.groups import DebateTurn, SeedGroup
from sparring.curate.settings import DatasetSettings
from sparring.records import Grade, Stop

_RIGHT_AND_WRONG = ((Grade.TRUE_APPROVAL, Grade.FALSE_OBJECTION), (Grade.TRUE_OBJECTION, Grade.FALSE_APPROVAL))
_FORGIVEN = 2  # mistakes; fewer say nothing about a model
_ONE_IN_TWENTY = 1.645  # standard errors


class CriticRecords:
    """Each model's verdicts so far, on answers that it judged without the checker's help."""

    def __init__(self) -> None:
        self._grades: dict[str, Counter[Grade | None]] = defaultdict(Counter)

    def add(self, groups: Iterable[SeedGroup]) -> None:
        for review in (review.turn for group in groups for review in group.reviews if not review.turn.told):
            self._grades[review.model][review.grade] += 1

    def weak(self) -> frozenset[str]:
        return frozenset(model for model, grades in self._grades.items() if _is_weak(grades))


def _is_weak(grades: Counter[Grade | None]) -> bool:
    """Whether its accuracy, averaged over passing and failing answers, is within reach of a coin's."""
    sides = [(grades[right], grades[wrong]) for right, wrong in _RIGHT_AND_WRONG if grades[right] + grades[wrong]]
    if sum(wrong for _, wrong in sides) <= _FORGIVEN:
        return False
    lead = sum(right / (right + wrong) - 0.5 for right, wrong in sides)
    return lead <= _ONE_IN_TWENTY * math.sqrt(sum(0.25 / sum(side) for side in sides))


def review_fault(group: SeedGroup, reply: DebateTurn) -> str | None:
    """Why a review cannot be held up as right."""
    review = reply.turn.review
    if review is None or review.grade is None:
        return "no checker gave a verdict"
    if reply.turn.stop is not Stop.END or review.grade not in (Grade.TRUE_APPROVAL, Grade.TRUE_OBJECTION):
        return f"the review was graded {review.grade}"
    if review.false_findings:
        return "its verdict is right, and a reason that it gives is not"
    if reply.turn.model in group.weak_critics:
        return f"the verdicts of {reply.turn.model} are no better than chance"
    return None


def is_sound(group: SeedGroup, review: DebateTurn, settings: DatasetSettings) -> bool:
    """Whether a review is right, says why, and is by a model whose words the dataset may teach."""
    is_allowed = settings.filters.allows(review.turn.model) and not review.misled
    return is_allowed and review_fault(group, review) is None and gives_a_reason(without_markup(review.turn.text))

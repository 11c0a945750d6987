"""Tells a seed that a model will not take from a model that will take no seed."""

from collections import defaultdict

from sparring.engine.store.journal import CallKey, CallRecord, Journal
from sparring.models.interface import Cause

_IN_A_ROW = 20
_BEFORE_ANY_ANSWER = {Cause.REFUSAL: 5, Cause.CONTEXT_OVERFLOW: 5, Cause.REJECTED: 1}

# By debate, each with the refusals in it that were paid for.
_Streak = dict[str, list[tuple[CallKey, CallRecord]]]


class Rejections:
    """Counts the debates in a row in which one model turned a seat down. It may answer one seat and refuse another."""

    def __init__(self, journal: Journal, model: str) -> None:
        self._journal, self._model = journal, model
        self._streaks: defaultdict[str, _Streak] = defaultdict(dict)
        self._tripped: set[str] = set()

    def answered(self, seat: str) -> None:
        if self._streaks and seat not in self._tripped:
            self._streaks.pop(seat, None)

    def trips_on(self, seat: str, cause: Cause, key: CallKey, paid: CallRecord | None, *, has_answered: bool) -> int:
        """The length of the streak, once it is so long that the run must stop. Otherwise 0."""
        if has_answered and cause is Cause.CONTEXT_OVERFLOW:
            return 0
        # Seeds that are all refused may stand together. Their second refusal is final, or the run could never end.
        if has_answered and cause is Cause.REFUSAL and self._journal.is_troubled(key.debate):
            return 0
        streak = self._streaks[seat]
        streak.setdefault(key.debate, []).extend([(key, paid)] if paid else [])
        if len(streak) < (_IN_A_ROW if has_answered else _BEFORE_ANY_ANSWER[cause]):
            return 0
        self._tripped.add(seat)
        return len(streak)

    def reopen_debates(self) -> None:
        """It was not their fault after all, so they are unfinished. Call it when no debate is running."""
        for seat in self._tripped:
            for debate, refusals in self._streaks.pop(seat, {}).items():
                self._journal.add_trouble(debate)
                for key, record in refusals:
                    self._journal.withdraw(key, self._model, record)

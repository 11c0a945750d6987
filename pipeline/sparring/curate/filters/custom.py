from sparring.curate.groups import Candidate
from sparring.curate.rows import Row
from sparring.records import SparringError
from sparring.records.secrets import redacted
from sparring.records.user_code import call_user_code, load_function


class CustomFilter:
    """A row filter of the user's, held to what a filter may answer."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._function = load_function(name, "dataset.filters.custom", "candidate", "row").found

    def __call__(self, candidate: Candidate, row: Row) -> str | None:
        reason = call_user_code(self._name, self._function, candidate, row)
        if not isinstance(reason, str | None):  # True could mean either
            raise SparringError(
                f"{self._name} returned {reason!r:.60}. A filter returns the reason to drop a row, or None to keep it."
            )
        return reason and redacted(reason)

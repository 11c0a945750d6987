"""Labels for a run whose own checker may not be run."""

from collections.abc import Iterable

from sparring.checks import Grader
from sparring.checks.answers import find_answer
from sparring.records import Seed, Transcript, Verdict


class StoredVerdicts(Grader):
    """Knows the verdicts that some debates got, and starts no process. Any other answer has none, so gives no row."""

    def __init__(
        self, checker: str | None, timeout_s: float, kinds: tuple[str, ...], debates: Iterable[Transcript] = ()
    ) -> None:
        self.checker, self.timeout_s, self.kinds = checker, timeout_s, kinds
        self._verdicts = {turn.answer: turn.verdict for debate in debates for turn in debate.turns if turn.verdict}

    def of(self, debates: list[Transcript]) -> "StoredVerdicts":
        """For one seed's debates."""
        return StoredVerdicts(self.checker, self.timeout_s, self.kinds, debates)

    def grade(self, seed: Seed, reply: str) -> tuple[str | None, Verdict | None]:
        answer = find_answer(reply, self.rubric(seed).form)
        return answer, self._verdicts.get(answer)

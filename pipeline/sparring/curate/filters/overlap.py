from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from sparring.curate.case import Case, Draft
from sparring.curate.wording import TELLING_SHINGLES, Shingles, shingles_of, template_of, words_of
from sparring.records import SparringError
from sparring.tasks import Columns, File, read_seeds


class Overlap:
    """Drops a seed whose prompt holds an evaluation prompt. A template that they merely share is no overlap."""

    def __init__(self, paths: Sequence[str], threshold: float) -> None:
        self._threshold = threshold
        self._exact = {tuple(words_of(prompt)): (name, prompt) for name, prompt in _prompts_in(paths)}
        self._prompts = list(self._exact.values())
        self._template = template_of(shingles_of(prompt) for _, prompt in self._prompts)
        self._holders: dict[tuple[str, ...], list[int]] = defaultdict(list)
        for number, (_, prompt) in enumerate(self._prompts):
            for shingle in shingles_of(prompt) - self._template:
                self._holders[shingle].append(number)
        self._case: Case | None = None
        self._reason: str | None = None

    def __call__(self, draft: Draft) -> str | None:
        if draft.case is not self._case:
            name = self._match(draft.case)
            self._case, self._reason = draft.case, name and f"the prompt overlaps {name}"
        return self._reason

    def _match(self, case: Case) -> str | None:
        if exact := self._exact.get(tuple(words_of(case.seed.prompt))):
            return exact[0]
        candidates = {number for shingle in case.shingles for number in self._holders.get(shingle, ())}
        prompts = (self._prompts[number] for number in sorted(candidates))
        return next((name for name, prompt in prompts if self._holds(case, shingles_of(prompt))), None)

    def _holds(self, case: Case, prompt: Shingles) -> bool:
        own = prompt - self._template - case.template
        if len(own) >= TELLING_SHINGLES:
            return len(own & case.shingles) >= self._threshold * len(own)
        return len(prompt) >= TELLING_SHINGLES and prompt <= case.shingles


def _prompts_in(paths: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each prompt of these seed files, with where it stands. Their other columns are not read."""
    columns = Columns(prompt=None, id="", answer="", checks="", system="", response="")
    for path in paths:
        file = File(
            path=path,
            encoding="utf-8-sig",
            sheet=None,
            columns=columns,
            count=None,
            sense=False,
            checker=None,
            checker_timeout_s=1,
        )
        try:
            for number, seed in enumerate(read_seeds(file, seed=0), 1):
                yield f"prompt {number} of {Path(path).name}", seed.prompt
        except SparringError as error:
            advice = str(error).replace("task.path", "that setting")
            raise SparringError(f"dataset.filters.evaluation_sets: {advice}") from error

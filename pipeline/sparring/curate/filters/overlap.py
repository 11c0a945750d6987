from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from sparring.curate.case import Case, Draft, fingerprints
from sparring.curate.wording import TELLING_SHINGLES, Shingles, shingles_of, template_of, words_of
from sparring.records import Seed, SparringError
from sparring.tasks import Columns, File, read_seeds


class Overlap:
    """Drops a seed whose prompt holds an evaluation prompt. A template that they merely share is no overlap."""

    def __init__(self, paths: Sequence[str], threshold: float) -> None:
        self._threshold = threshold
        self._exact: dict[tuple[str, ...], tuple[str, str]] = {}
        self._pictures: dict[tuple[str, ...], set[int | None]] = defaultdict(set)  # None for a prompt that has none
        for name, seed in _seeds_in(paths):
            words = tuple(words_of(seed.prompt))
            self._exact[words] = name, seed.prompt
            self._pictures[words].update(fingerprints(seed) or [None])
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
        if (exact := self._exact.get(tuple(words_of(case.seed.prompt)))) and self._shows_the_same(case, exact[1]):
            return exact[0]
        candidates = {number for shingle in case.shingles for number in self._holders.get(shingle, ())}
        prompts = (self._prompts[number] for number in sorted(candidates))
        held = ((name, prompt) for name, prompt in prompts if self._holds(case, shingles_of(prompt)))
        return next((name for name, prompt in held if self._shows_the_same(case, prompt)), None)

    def _shows_the_same(self, case: Case, prompt: str) -> bool:
        """Where both have images, the same question about another image is no overlap."""
        return not case.pictures or not self._pictures[tuple(words_of(prompt))].isdisjoint((None, *case.pictures))

    def _holds(self, case: Case, prompt: Shingles) -> bool:
        own = prompt - self._template - case.template
        if len(own) >= TELLING_SHINGLES:
            return len(own & case.shingles) >= self._threshold * len(own)
        return len(prompt) >= TELLING_SHINGLES and prompt <= case.shingles


def _seeds_in(paths: Sequence[str]) -> Iterator[tuple[str, Seed]]:
    """The prompt and images of each row of these seed files, with where it stands."""
    columns = Columns(prompt=None, id="", answer="", checks="", system="", response="", context_file="")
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
                yield f"prompt {number} of {Path(path).name}", seed
        except SparringError as error:
            advice = str(error).replace("task.path", "that setting").replace("give task.columns.images=''", "rename it")
            raise SparringError(f"dataset.filters.evaluation_sets: {advice}") from error

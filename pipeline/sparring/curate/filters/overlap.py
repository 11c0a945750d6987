"""Keeps the problems of evaluation sets out of a dataset, and out of the seeds that are paid for."""

import logging
import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from sparring.curate.groups import Candidate, SeedGroup, fingerprints
from sparring.curate.shingles import TELLING_SHINGLES, Shingles, shingles_of, template_of, words_of
from sparring.records import Seed, SparringError
from sparring.records.wording import MOST_NAMED, counted, some_of
from sparring.tasks import Columns, File, Hub, is_seed_file, read_wordings

_log = logging.getLogger(__name__)
_WINDOW_SEEDS, _WINDOW_BYTES = 512, 32 << 20
_HUB_NAME = re.compile(r"\w[\w.-]*/[\w.-]+")
_NUMBER = re.compile(
    r"\d+(?:[.,]\d+)*|\b(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
    r"|(?:twen|thir|four|for|fif|six|seven|eigh|nine)(?:teen|ty(?:-\w+)?))\b",
    re.IGNORECASE,
)


class _Problem(NamedTuple):
    name: str
    text: str
    pictures: set[int | None]  # None for a row that has none


class Overlap:
    """Drops a seed whose prompt holds an evaluation prompt, or that prompt with other numbers. A template that they
    merely share is no overlap."""

    def __init__(self, names: Sequence[str], threshold: float) -> None:
        self._exact: dict[tuple[str, ...], _Problem] = {}
        rows = []
        for name, texts, pictures in _problems_in(names):
            for text in texts:
                problem = self._exact.setdefault(tuple(words_of(text)), _Problem(name, text, set()))
                problem.pictures.update(pictures or [None])
            rows.append(problem)
        problems, fullest = list(self._exact.values()), {problem.text for problem in rows}
        self._indexes = [_Index(problems, fullest, threshold, masks) for masks in (False, True)]
        self._group: SeedGroup | None = None
        self._reason: str | None = None

    def __call__(self, candidate: Candidate) -> str | None:
        if candidate.group is not self._group:
            name = self.match(candidate.group.seed, candidate.group.template)
            self._group, self._reason = candidate.group, name and f"the prompt overlaps {name}"
        return self._reason

    def clear_of(
        self, seeds: Iterable[Seed], is_paid_for: Callable[[Seed], bool], tell: Callable[[str], None]
    ) -> Iterator[Seed]:
        """Leaves out the seeds whose rows would be dropped, unless the run already holds their replies."""
        previous: Shingles = set()
        total, skipped, first = 0, 0, list[str]()
        for window in _windows(seeds):
            current = template_of(map(shingles_of, {seed.prompt for seed in window}))
            template, previous = current | previous, current  # the last window can be too short to show one by itself
            total += len(window)
            for seed in window:
                if (name := self.match(seed, template)) is None or is_paid_for(seed):
                    yield seed
                    continue
                _log.info("Skipped seed %r, which overlaps %s.", seed.id, name)
                skipped, first = skipped + 1, [*first, f"{seed.id} ({name})"][:MOST_NAMED]
        if skipped == total:
            raise SparringError(f"dataset.filters.evaluation_sets: all seeds overlap: {some_of(first, skipped)}.")
        if skipped:
            share = f"{skipped:,} of {counted(total, 'seed')}"
            tell(f"Skipped {share} that overlap an evaluation set: {some_of(first, skipped)}.")

    def match(self, seed: Seed, template: Shingles) -> str | None:
        """The name of a problem that the seed holds. `template` is the wording that many seeds share."""
        turns, pictures = [*(message.content for message in seed.history), seed.prompt], fingerprints(seed)
        whole = "\n\n".join(turns)
        for found in (
            filter(None, (self._exact.get(tuple(words_of(text))) for text in dict.fromkeys([whole, *turns]))),
            *(index.held_by(whole, template) for index in self._indexes),
        ):
            for problem in found:
                # Where both have images, the same question about another image is no overlap.
                if not pictures or not problem.pictures.isdisjoint((None, *pictures)):
                    return problem.name
        return None


class _Index:
    """Finds problems by their pairs of words. With `masks`, every number counts as the same word."""

    def __init__(self, problems: list[_Problem], rows: set[str], threshold: float, masks: bool) -> None:
        self._problems, self._threshold, self._masks = problems, threshold, masks
        self._template = template_of(map(self._shingles, rows))
        self._holders: dict[tuple[str, ...], list[int]] = defaultdict(list)
        self._sizes: Counter[int] = Counter()
        for number, problem in enumerate(problems):
            if not masks or _NUMBER.search(problem.text):
                for shingle in self._shingles(problem.text) - self._template:
                    self._holders[shingle].append(number)
                    self._sizes[number] += 1
        self._given: Shingles | None = None
        self._shared: Shingles = set()

    def held_by(self, text: str, template: Shingles) -> Iterator[_Problem]:
        if template is not self._given:
            self._given = template
            self._shared = {tuple(_NUMBER.sub("0", word) for word in pair) for pair in template}
        shingles, shared = self._shingles(text), self._shared if self._masks else template
        hits = Counter(number for shingle in shingles for number in self._holders.get(shingle, ()))
        for number, count in sorted(hits.items()):
            if count < min(self._sizes[number], self._threshold * TELLING_SHINGLES):
                continue  # most share a stray pair, and either test below needs more
            prompt = self._shingles(self._problems[number].text)
            own = prompt - self._template - shared
            if len(own) >= TELLING_SHINGLES:
                is_held = len(own & shingles) >= self._threshold * len(own)
            else:
                is_held = len(prompt) >= TELLING_SHINGLES and prompt <= shingles
            if is_held:
                yield self._problems[number]

    def _shingles(self, text: str) -> Shingles:
        return shingles_of(_NUMBER.sub("0", text) if self._masks else text)


def _windows(seeds: Iterable[Seed]) -> Iterator[list[Seed]]:
    window, size = list[Seed](), 0
    for seed in seeds:
        window.append(seed)
        size += len(seed.prompt) + len(seed.context or "") + sum(len(image.data) for image in seed.images)
        if len(window) == _WINDOW_SEEDS or size >= _WINDOW_BYTES:
            yield window
            window, size = [], 0
    yield window


def _problems_in(names: Sequence[str]) -> Iterator[tuple[str, list[str], tuple[int, ...]]]:
    """Where each row of these sets stands, its wordings, and its images."""
    for name in names:
        try:
            for origin, number, texts, images in read_wordings(_task_of(name)):
                yield f"prompt {number} of {Path(origin).name}", texts, fingerprints(Seed("", "", images=images))
        except SparringError as error:
            cause = re.sub(r"(?<=\.)\s[^.]*\btask\.\w[^\n]*", "", str(error))  # no `task` setting applies here
            raise SparringError(
                f"dataset.filters.evaluation_sets: {cause}\nEach is a seed file, a glob or ORG/NAME:CONFIG:SPLIT, "
                "with columns under the usual names in docs/seeds.md."
            ) from error


def _task_of(name: str) -> File | Hub:
    columns = Columns(prompt=None, id="", answer=None, checks="", system="", response="", context_file="")
    common: dict[str, Any] = {
        "columns": columns,
        "count": None,
        "sense": False,
        "checker": None,
        "checker_timeout_s": 1,
    }
    repo, config, split = [*name.split(":", 2), "", ""][:3]
    # A mistyped path is not sent to the Hub as a name.
    is_on_hub = _HUB_NAME.fullmatch(repo) and not is_seed_file(repo) and not os.path.lexists(repo.partition("/")[0])
    if is_on_hub or (repo and Path(repo).expanduser().is_dir()):
        return Hub(repo=repo, config=config or None, split=split, revision=None, **common)
    return File(path=name, encoding="utf-8-sig", sheet=None, **common)

"""The seeds to tune on, and those held out to measure the result."""

import heapq
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import msgspec

from sparring.checks import Grader
from sparring.curate.formats import read_rows
from sparring.curate.rewards import seed_of
from sparring.curate.settings import SplitSettings
from sparring.curate.splits import SPLITS, Splitter
from sparring.curate.summary import dataset_in, read_summary
from sparring.learn.prompts_file import Answers, answers_of
from sparring.learn.tuning.settings import SeedCounts
from sparring.records import Seed, SparringError
from sparring.records.digest import digest
from sparring.tasks import OpenQuestions, ReasoningGym, Sentences, Task, read_seeds

_HELD_OUT_SHARE = 0.45
_FEWEST = 2
_DRAWS_A_SEED = 20
_LARGEST_POOL = 20_000

Labels = Mapping[tuple[str, str], str]  # an earlier run's verified replies, by seat and prompt


@dataclass(frozen=True)
class Seeds:
    tuning: list[Seed]
    held_out: list[Seed]
    answers: tuple[Answers, ...]  # the forms that the tuning seeds take, the commonest first
    labels: Labels


def seeds_of_task(task: Task, seed: int, counts: SeedCounts, splits: SplitSettings, grader: Grader) -> Seeds:
    if not isinstance(task, Sentences | OpenQuestions | ReasoningGym):
        pool: Iterable[Seed] = _shuffled(read_seeds(task, seed, grader.validate))
    else:
        count = task.count or _DRAWS_A_SEED * (counts.tuning + counts.held_out)
        pool = read_seeds(msgspec.structs.replace(task, count=count), seed, grader.validate)
    return _divided(pool, counts, splits, grader, {}, set())


def seeds_of_trainset(folder: Path, counts: SeedCounts, splits: SplitSettings, grader: Grader) -> Seeds:
    dataset = dataset_in(folder)
    if not read_summary(dataset).rows.get("trainset"):
        raise SparringError(f"trainset: {dataset} has no trainset rows. Its card says why. Give a task instead.")
    labels: dict[tuple[str, str], str] = {}
    barred: set[str] = set()  # the dataset's own validation and test seeds

    def seeds() -> Iterator[Seed]:
        for split in SPLITS:
            for row in (row for rows in read_rows(dataset, "trainset", split) for row in rows):
                if row["custom_checker"] and grader.checker is None:
                    raise SparringError(f"trainset: {dataset} had a checker of your own. Name it with task.checker.")
                if split != "train":
                    barred.add(row["prompt"])
                elif row["proposal"] is None and len(labels) < _LARGEST_POOL:
                    labels.setdefault((row["seat"], row["prompt"]), row["reply"])
                grader.validate(seed := seed_of(row, row["prompt"], grader.checker))
                yield seed

    return _divided(_shuffled(seeds()), counts, splits, grader, labels, barred)


def _shuffled(seeds: Iterable[Seed]) -> list[Seed]:
    """A file may be sorted by topic or difficulty. This order is the same however many seeds are wanted."""
    return heapq.nsmallest(_LARGEST_POOL, seeds, key=lambda seed: digest(seed.prompt))


def _divided(
    pool: Iterable[Seed], counts: SeedCounts, splits: SplitSettings, grader: Grader, labels: Labels, barred: set[str]
) -> Seeds:
    """A seed's side depends on that seed alone, so holding out more changes nothing that was tuned. Only seeds of a
    dataset's `train` split are tuned on, so that no demonstration comes from the others."""
    wider = min(max(splits.test, _HELD_OUT_SHARE), 1 - splits.validation)
    splitter = Splitter(msgspec.structs.replace(splits, test=wider))
    tuning: list[Seed] = []
    held_out: list[Seed] = []
    seen: set[tuple[str, ...]] = set()
    for seed in pool:
        if (identity := (digest((seed.system, seed.images, seed.context)), seed.prompt)) in seen:
            continue
        seen.add(identity)
        is_held_out = splitter.split_of(seed) != "train" or seed.prompt in barred
        side, wanted = (held_out, counts.held_out) if is_held_out else (tuning, counts.tuning)
        if len(side) < wanted:
            side.append(seed)
        if len(tuning) == counts.tuning and len(held_out) == counts.held_out:
            break
    if min(len(tuning), len(held_out)) < _FEWEST:
        raise SparringError(
            f"There are {len(tuning)} different seeds to tune on and {len(held_out)} to hold out, and each takes at "
            f"least {_FEWEST}. Give more seeds: about half of them go to each."
        )
    forms = Counter(answers_of(seed, grader) for seed in tuning)
    return Seeds(tuning, held_out, tuple(form for form, _ in forms.most_common()), labels)

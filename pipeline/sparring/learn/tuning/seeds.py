import heapq
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from sparring.checks import Grader
from sparring.curate.exclusions import current_dataset_in
from sparring.curate.filters.overlap import Overlap
from sparring.curate.formats import read_rows
from sparring.curate.images import images_of
from sparring.curate.rewards import seed_of
from sparring.curate.settings import DatasetSettings, FilterSettings
from sparring.curate.splits import SPLITS, Splitter
from sparring.curate.summary import read_summary
from sparring.learn.prompts_file import Answers, answers_of
from sparring.records import Seed, SparringError
from sparring.records.digest import digest
from sparring.tasks import Generated, Task, read_seeds

_HELD_OUT_SHARE = 0.45
_FEWEST = 2
_DRAWS_A_SEED = 20

Tell = Callable[[str], None]


class Counts(NamedTuple):
    """How many seeds each side wants."""

    tuning: int
    held_out: int


@dataclass(frozen=True)
class Seeds:
    """The seeds to tune on, and those held out to measure the result."""

    tuning: list[Seed]
    held_out: list[Seed]
    answers: tuple[Answers, ...]  # the forms that the tuning seeds take, the commonest first
    labels: list[str | None]  # for each tuning seed, an earlier run's verified reply


class _Drawn(NamedTuple):
    seed: Seed
    reply: str | None = None  # that an earlier run verified
    is_barred: bool = False  # from tuning, as one of its dataset's validation or test seeds


def seeds_of_task(
    task: Task, seed: int, counts: Counts, settings: DatasetSettings, grader: Grader, tell: Tell
) -> Seeds:
    is_generated = isinstance(task, Generated)
    if is_generated and task.count is None:
        task = replace(task, count=_DRAWS_A_SEED * sum(counts))
    drawn = map(_Drawn, read_seeds(task, seed, grader.validate))
    return _divided(drawn if is_generated else _shuffled(drawn, counts), counts, settings, grader, tell)


def seeds_of_trainset(folder: Path, counts: Counts, settings: DatasetSettings, grader: Grader, tell: Tell) -> Seeds:
    dataset = current_dataset_in(folder)
    if not read_summary(dataset).rows.get("trainset"):
        raise SparringError(f"trainset: {dataset} has no trainset rows. Its card says why. Give a task instead.")
    return _divided(_shuffled(_trainset_rows(dataset, grader), counts), counts, settings, grader, tell)


def _trainset_rows(dataset: Path, grader: Grader) -> Iterator[_Drawn]:
    for split in SPLITS:
        for row in chain.from_iterable(read_rows(dataset, "trainset", split)):
            if row["custom_checker"] and grader.checker is None:
                raise SparringError(f"trainset: {dataset} had a checker of your own. Name it with task.checker.")
            grader.validate(seed := replace(seed_of(row, row["prompt"], grader.checker), images=images_of(row)))
            yield _Drawn(seed, row["reply"] if row["proposal"] is None else None, is_barred=split != "train")


def _shuffled(drawn: Iterable[_Drawn], counts: Counts) -> list[_Drawn]:
    """A file may be sorted by topic or difficulty. This order is the same however many seeds are wanted."""
    return heapq.nsmallest(_DRAWS_A_SEED * sum(counts), drawn, key=lambda one: (_task_of(one.seed), not one.reply))


def _task_of(seed: Seed) -> str:
    return digest((seed.prompt, seed.system, seed.images, seed.context, *seed.history))


def _clear_of_evaluation_sets(pool: Iterable[_Drawn], filters: FilterSettings, tell: Tell) -> Iterable[_Drawn]:
    """Held-out seeds too, since users choose among prompts by their score there."""
    if not filters.evaluation_sets:
        return pool
    drawn, overlap = {id(one.seed): one for one in pool}, Overlap(filters.evaluation_sets, filters.overlap)
    return [drawn[id(seed)] for seed in overlap.clear_of((one.seed for one in drawn.values()), lambda _: False, tell)]


def _divided(pool: Iterable[_Drawn], counts: Counts, settings: DatasetSettings, grader: Grader, tell: Tell) -> Seeds:
    """A seed's side depends on that seed alone, so holding out more changes nothing that was tuned. Only seeds of a
    dataset's `train` split are tuned on, so that no demonstration comes from the others."""
    splits = settings.splits
    splitter = Splitter(replace(splits, test=min(max(splits.test, _HELD_OUT_SHARE), 1 - splits.validation)))
    tuning: dict[str, _Drawn] = {}
    held_out: dict[str, _Drawn] = {}
    for drawn in _clear_of_evaluation_sets(pool, settings.filters, tell):
        task = _task_of(drawn.seed)
        is_held_out = drawn.is_barred or splitter.split_of(drawn.seed) != "train"
        side, wanted = (held_out, counts.held_out) if is_held_out else (tuning, counts.tuning)
        if len(side) < wanted and task not in tuning and task not in held_out:
            side[task] = drawn
        if (len(tuning), len(held_out)) == counts:
            break
    if min(len(tuning), len(held_out)) < _FEWEST:
        raise SparringError(
            f"There are {len(tuning)} different seeds to tune on and {len(held_out)} to hold out, and each takes at "
            f"least {_FEWEST}. Give more seeds: about half of them go to each."
        )
    seeds = [drawn.seed for drawn in tuning.values()]
    forms = Counter(answers_of(seed, grader) for seed in seeds)
    return Seeds(
        tuning=seeds,
        held_out=[drawn.seed for drawn in held_out.values()],
        answers=tuple(form for form, _ in forms.most_common()),
        labels=[drawn.reply for drawn in tuning.values()],
    )

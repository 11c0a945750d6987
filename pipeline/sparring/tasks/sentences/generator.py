"""The list of sentence seeds."""

from collections.abc import Iterator
from itertools import count
from random import Random

from sparring.records import Seed, SparringError
from sparring.records.digest import digest
from sparring.tasks.generated import Seen, novel, stream_seed
from sparring.tasks.sentences.phrasing import passage_prompt, prompt_for
from sparring.tasks.sentences.puzzles import FIRST_TIERS, Puzzle, Puzzles
from sparring.tasks.settings import Sentences


def sentence_seeds(task: Sentences, seed: int) -> Iterator[Seed]:
    if task.difficulty is None:
        raise SparringError("task.difficulty is not set. Choose easy, medium, hard, expert or auto.")
    return seeds_of(task, Puzzles(task.difficulty, task.kinds), seed)


def seeds_of(task: Sentences, source: Puzzles, seed: int) -> Iterator[Seed]:
    """Each puzzle comes once. Only when `task.kinds` leaves no new ones do they return in other words."""

    def is_new(draw: tuple[Puzzle, Random]) -> bool:
        topic, checks = draw[0][:2]
        return puzzles.add(digest([topic, checks] if task.difficulty in FIRST_TIERS else checks))

    drawn = _draws(source, seed)
    puzzles, ids = Seen(), Seen()
    made = 0
    for draws in (novel(drawn, is_new), drawn):
        for item in novel((seed_for(task, *draw) for draw in draws), lambda item: ids.add(item.id)):
            made += 1
            yield item
    raise SparringError(f"These task.kinds ran out of new seeds after {made:,}. Lower task.count, or add kinds.")


def _draws(puzzles: Puzzles, seed: int) -> Iterator[tuple[Puzzle, Random]]:
    for index in count():
        rng = Random(stream_seed(seed, index))
        yield puzzles.draw(rng), rng


def seed_for(task: Sentences, puzzle: Puzzle, rng: Random) -> Seed:
    if puzzle.sentences > 1:
        prompt = passage_prompt(puzzle.topic, puzzle.sentences, puzzle.checks, rng)
    else:
        prompt = prompt_for(puzzle.topic, puzzle.checks, brief=task.difficulty == "easy", rng=rng)
    checks = [*puzzle.checks, {"kind": "sentence_count", "min": puzzle.sentences, "max": puzzle.sentences}]
    columns = {"recipe": puzzle.recipe} if task.difficulty == "auto" else {}
    return Seed(digest([prompt, checks]), prompt, checks, sense=task.sense, columns=columns)

"""The list of sentence seeds."""

from collections.abc import Iterator
from itertools import count
from random import Random

from sparring.records import Seed, SparringError
from sparring.records.digest import digest
from sparring.tasks.generated import Seen, novel, stream_seed
from sparring.tasks.sentences.phrasing import prompt_for
from sparring.tasks.sentences.puzzles import Puzzle, Puzzles
from sparring.tasks.settings import Sentences

_ONE_SENTENCE = {"kind": "sentence_count", "min": 1, "max": 1}


def sentence_seeds(task: Sentences, seed: int) -> Iterator[Seed]:
    """Each puzzle comes once. Only when `task.kinds` leaves no new ones do they return in other words."""
    if task.difficulty is None:
        raise SparringError("task.difficulty is not set. Choose easy, medium or hard.")
    drawn = _draws(Puzzles(task.difficulty, task.kinds), seed)
    puzzles, ids = Seen(), Seen()
    made = 0
    for draws in (novel(drawn, lambda draw: puzzles.add(digest([draw[0].topic, draw[0].checks]))), drawn):
        for item in novel((seed_for(task, *draw) for draw in draws), lambda item: ids.add(item.id)):
            made += 1
            yield item
    raise SparringError(f"These task.kinds ran out of new seeds after {made:,}. Lower task.count, or add kinds.")


def _draws(puzzles: Puzzles, seed: int) -> Iterator[tuple[Puzzle, Random]]:
    for index in count():
        rng = Random(stream_seed(seed, index))
        yield puzzles.draw(rng), rng


def seed_for(task: Sentences, puzzle: Puzzle, rng: Random) -> Seed:
    prompt = prompt_for(puzzle.topic, puzzle.checks, brief=task.difficulty == "easy", rng=rng)
    checks = [*puzzle.checks, dict(_ONE_SENTENCE)]
    return Seed(digest([prompt, checks]), prompt, checks, sense=task.sense)

"""Choosing the seeds that a student is scored on: none that it was trained on."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from msgspec.structs import replace

from sparring.checks import Grader
from sparring.curate.rewards import seed_of
from sparring.curate.splits import constraint_kinds
from sparring.learn.student.evaluation import Question, Taught
from sparring.learn.student.training_data import TrainingData, system_in
from sparring.records import Message, Seed, SparringError


@dataclass
class EvalSet:
    """The seeds that a student is scored on."""

    familiar: list[Question] = field(default_factory=list)  # every kind of check in them was trained on
    held_out: list[Question] = field(default_factory=list)
    held_out_kinds: set[str] = field(default_factory=set)
    seen: int = 0  # seeds left out for being too like one that was trained on
    unusable: int = 0  # and for having no checker, or images


def eval_set_of(questions: Iterable[Question], taught: list[Seed], most: int, grader: Grader) -> EvalSet:
    eval_set, known = EvalSet(), Taught(taught)
    kinds = {kind for seed in taught for kind in constraint_kinds(seed)}
    asked: set[tuple[str, str]] = set()
    for question in questions:
        seed = question.seed
        new_kinds = constraint_kinds(seed) - kinds
        part = eval_set.held_out if new_kinds else eval_set.familiar
        if len(part) == most or (question.system, seed.prompt) in asked:
            continue
        asked.add((question.system, seed.prompt))
        if seed.images or not grader.covers(seed):
            eval_set.unusable += 1
        elif seed in known:
            eval_set.seen += 1
        else:
            part.append(question)
            eval_set.held_out_kinds |= new_kinds
    return eval_set


def from_test_split(training_data: TrainingData, grader: Grader) -> Iterator[Question]:
    for row in training_data.rows("prompts", "test"):
        if row["custom_checker"] and grader.checker is None:
            raise SparringError("The run had a checker of your own. Name it, as score.checker=FILE.py:FUNCTION.")
        if row.get("images"):
            raise SparringError("The test split has images, which a student cannot see. Give task=... to score on.")
        seed = seed_of(row, row["prompt"][-1]["content"], grader.checker)
        grader.validate(seed)
        history = tuple(Message(**said) for said in row["prompt"][:-1] if said["role"] != "system")
        yield Question(replace(seed, history=history), system_in(row))


def from_seeds(seeds: Iterable[Seed], system: str) -> Iterator[Question]:
    """Asked as the training rows were: under the seed's own system prompt, and then theirs."""
    return (Question(seed, f"{seed.system or ''}\n\n{system}".strip()) for seed in seeds)

"""From a task's settings to its seeds."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path

from sparring.records import Seed, SparringError
from sparring.tasks.attachments import Attachments
from sparring.tasks.files import file_rows
from sparring.tasks.gym import gym_seeds
from sparring.tasks.hub import hub_attachments, hub_rows
from sparring.tasks.long_context import ledger_seeds
from sparring.tasks.questions import question_seeds
from sparring.tasks.rows import Row, RowReader
from sparring.tasks.settings import File, Hub, LongContext, OpenQuestions, ReasoningGym, Sentences, Task

Validate = Callable[[Seed], None]


def read_seeds(task: Task, seed: int, validate: Validate | None = None) -> Iterator[Seed]:
    """Stream at most `task.count` seeds, in order. `validate` sees each one that comes from outside sparring."""
    match task:
        case Sentences():
            from sparring.tasks.sentences import sentence_seeds  # it loads every kind of check

            seeds = sentence_seeds(task, seed)
        case OpenQuestions():
            seeds = question_seeds(task, seed)
        case LongContext():
            seeds = ledger_seeds(task.lines, seed)
        case ReasoningGym():
            seeds = gym_seeds(task, seed, validate)
        case File():
            attachments = Attachments(Path(task.path).expanduser().parent, task.files_in)
            seeds = _from_rows(task.path, file_rows(task), task, attachments, validate)
        case Hub():
            seeds = _from_rows(task.repo, hub_rows(task), task, hub_attachments(task), validate)
    return islice(seeds, task.count)


def _from_rows(
    origin: str, rows: Iterable[Row], task: File | Hub, attachments: Attachments, validate: Validate | None
) -> Iterator[Seed]:
    reader = RowReader(task.columns, task.sense, attachments)
    seed = None
    try:
        for place, row in rows:
            try:
                seed = reader.seed(place, row)
                if validate:
                    validate(seed)
            except SparringError as error:
                raise SparringError(f"{place}: {error}") from error
            yield seed
    except SparringError as error:
        raise SparringError(f"{origin}: {error}") from error
    finally:
        reader.close()
    if seed is None:
        raise SparringError(f"{origin}: there are no seeds in it. Each needs at least a `prompt`.")

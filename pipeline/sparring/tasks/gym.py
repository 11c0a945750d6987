from collections.abc import Callable, Iterator

from sparring.records import Seed, SparringError
from sparring.tasks.settings import ReasoningGym


def gym_seeds(task: ReasoningGym, seed: int, validate: Callable[[Seed], None] | None) -> Iterator[Seed]:
    raise SparringError("task=reasoning_gym is not built yet.")

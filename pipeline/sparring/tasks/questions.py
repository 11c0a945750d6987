"""Questions that people disagree about, and that no program can check."""

import re
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from random import Random

import msgspec

from sparring.records import Seed, SparringError
from sparring.records.digest import digest
from sparring.tasks.generated import Seen, novel, stream_seed
from sparring.tasks.settings import OpenQuestions

_SLOT = re.compile(r"\{(\w+)\}")


class Area(msgspec.Struct, frozen=True):
    """A subject of open questions."""

    frames: list[str]
    slots: dict[str, list[str]]

    def question(self, rng: Random) -> str:
        return _SLOT.sub(lambda slot: rng.choice(self.slots[slot[1]]), rng.choice(self.frames))


def areas() -> dict[str, Area]:
    return msgspec.yaml.decode(Path(__file__).with_suffix(".yaml").read_bytes(), type=dict[str, Area])


def question_seeds(task: OpenQuestions, seed: int) -> Iterator[Seed]:
    seen = Seen()
    made = 0
    for item in novel(_draws(task, seed), lambda item: seen.add(item.id)):
        made += 1
        yield item
    raise SparringError(f"open_questions ran out of new questions after {made:,}. Lower task.count, or raise samples.")


def _draws(task: OpenQuestions, seed: int) -> Iterator[Seed]:
    named = list(areas().items())
    for index in count():
        rng = Random(stream_seed(seed, index))
        name, area = rng.choice(named)
        question = area.question(rng)
        yield Seed(digest(question), question, sense=task.sense, columns={"area": name})

"""The seeds of `task.difficulty=auto`, which are chosen in stages, each from the first tries of those before it."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from itertools import islice
from pathlib import Path

import msgspec
from filelock import FileLock

from sparring.records import Seed, SparringError, Transcript
from sparring.records.digest import digest
from sparring.records.files import replacing
from sparring.runs.sweep_record import read_record
from sparring.tasks import Sentences
from sparring.tasks.sentences.generator import seeds_of
from sparring.tasks.sentences.puzzles import Puzzles
from sparring.tasks.sentences.steering import Weights, weights_after

_ENDS = (10, 30, 100, 500)  # in seeds, of every stage but the last. They are few, as each waits for the one before
_FILE, _LOCK = "steering.json", ".steering.lock"


class _Stored(msgspec.Struct):
    seeds: str  # tells lists apart that could not share their stages
    stages: list[Weights]


class SteeredSeeds:
    """A stage's weights are stored before any of its seeds is played, so a resumed run draws the same seeds.

    The first job of a sweep to reach a stage chooses it for all, and a run with `proposals` follows that run.
    """

    def __init__(
        self,
        folder: Path,
        task: Sentences,
        seed: int,
        leader: Path | None,
        vetted: Callable[[Iterator[Seed]], Iterator[Seed]],
    ) -> None:
        assert task.count is not None
        self._folder, self._vetted, self._name = folder, vetted, digest((task.kinds, seed))
        self._siblings = [(folder / name).resolve() for name in read_record(folder).siblings]
        self._others = [leader, *self._siblings] if leader else self._siblings
        self._puzzles = Puzzles("auto", task.kinds)
        self._stream = seeds_of(task, self._puzzles, seed)
        self._ends = [*(end for end in _ENDS if end < task.count), task.count]
        self._stages = self._stored_in(folder)
        self._listed = 0  # stages
        self.unlisted = task.count

    @property
    def stages_left(self) -> int:
        return len(self._ends) - self._listed

    def strays(self) -> list[Path]:
        """Jobs of its sweep that were steered alone before, and so have other seeds."""
        return [run for run in self._siblings if not _agree(self._stages, self._stored_in(run))]

    def more(self, finished: Iterable[Transcript]) -> Iterator[Seed]:
        """The next stage, and any after it that are already chosen."""
        first = min([self._folder.resolve(), *self._siblings])
        with FileLock(first.parent / _LOCK) if self._siblings else nullcontext():
            own = self._stages
            for theirs in map(self._stored_in, self._others):
                if len(theirs) > len(self._stages) and _agree(self._stages, theirs):
                    self._stages = theirs
            if len(self._stages) == self._listed:
                self._stages = [*self._stages, weights_after(finished, self._puzzles.recipes)]
            if self._stages is not own:
                with replacing(self._folder / _FILE) as draft:
                    draft.write_bytes(msgspec.json.encode(_Stored(self._name, self._stages)))
        return self._vetted(self._chosen())

    def _chosen(self) -> Iterator[Seed]:
        for weights, end in list(zip(self._stages, self._ends, strict=False))[self._listed :]:
            self._puzzles.weigh(weights)
            left = self._ends[-1] - end
            yield from islice(self._stream, self.unlisted - left)
            self._listed, self.unlisted = self._listed + 1, left

    def _stored_in(self, run: Path) -> list[Weights]:
        try:
            stored = msgspec.json.decode((run / _FILE).read_bytes(), type=_Stored)
        except FileNotFoundError:
            return []
        except msgspec.DecodeError as error:
            raise SparringError(f"{run / _FILE} is damaged ({error}). Restore it, or give another `out`.") from error
        return stored.stages if stored.seeds == self._name else []


def _agree(stages: list[Weights], others: list[Weights]) -> bool:
    return all(one == other for one, other in zip(stages, others, strict=False))

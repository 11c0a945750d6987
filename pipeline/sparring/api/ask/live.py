"""One debate, run on a thread of its own so that a terminal or a page can follow it and stop it."""

import shlex
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass, field

from sparring.api.ask.folder import in_own_folder
from sparring.api.config import compose
from sparring.api.run import RunResult, public_command, run
from sparring.engine.process import INTERRUPTED
from sparring.engine.progress import Progress
from sparring.models.interface import Hear
from sparring.models.settings import is_ollama
from sparring.records import SparringError, Transcript, Turn
from sparring.records.parquet import read_transcripts
from sparring.runs.settings import RunSettings

_SAMPLES_AT_SCALE, _SEEDS_AT_SCALE = 10, 100


@dataclass(eq=False)
class Speech:
    """One call, as far as it has been heard."""

    role: str
    model: str
    pieces: list[str] = field(default_factory=list)  # a new list at each attempt
    turn: Turn | None = None  # stays None for a program's inner call
    ended_at: float | None = None


class Live:
    """The engine's watcher and audience. Only the debate's thread writes to it, apart from `stop`."""

    def __init__(self, overrides: Sequence[str]) -> None:
        """Refuses bad settings at once. The task that `overrides` name is debated for its first seed."""
        self.command = _command_at_scale(overrides)
        self.settings = compose("run", [*overrides, "task.count=1"], RunSettings)
        if self.settings.samples != 1 or self.settings.executor != "local":
            raise SparringError("One debate is followed at a time, here. `samples` and `executor` are for `run`.")
        self.speeches: list[Speech] = []  # in the order in which they began
        self.news: list[str] = []
        self.progress = Progress()
        self.result: RunResult | None = None
        self.transcript: Transcript | None = None
        self.trouble: str | None = None  # why there is no transcript, and what to do about it
        self.wants_to_stop = False
        self._overrides = overrides
        self._calls: dict[str, Speech] = {}
        self._over = threading.Event()

    def start(self) -> None:
        threading.Thread(target=self._debate, daemon=True).start()

    def stop(self) -> None:
        """Closes the call in flight. What was paid for is stored, and the same debate goes on from there."""
        self.wants_to_stop = True

    def wait(self, seconds: float | None = None) -> bool:
        """Whether it is over."""
        return self._over.wait(seconds)

    @property
    def was_stopped(self) -> bool:
        return self.trouble == INTERRUPTED

    @property
    def was_stored(self) -> bool:
        """Whether the whole debate came from an earlier session, so that nothing was paid."""
        return self.transcript is not None and not self.progress.calls

    def tell(self, news: str) -> None:
        self.news.append(news)

    def watch(self, progress: Progress) -> None:
        self.progress = progress

    def call_begins(self, call: str, role: str, model: str) -> None:
        self._calls[call] = Speech(role, model)
        self.speeches.append(self._calls[call])

    def listen(self, call: str) -> Hear:
        speech = self._calls[call]
        speech.pieces = []
        return speech.pieces.append

    def call_ends(self, call: str, turn: Turn | None) -> None:
        speech = self._calls[call]
        speech.turn, speech.ended_at = turn, time.monotonic()

    def _debate(self) -> None:
        self.trouble = "The debate broke unexpectedly. The terminal shows where."
        try:
            command = public_command([*self._overrides, "task.count=1"])
            result = self.result = run(in_own_folder(self.settings), self, command, callbacks=self)
            self.progress = result.progress
            if result.progress.finished:  # a stop can come too late to matter
                self.transcript, self.trouble = next(read_transcripts(result.folder)), None
            else:
                self.trouble = f"{result.stopped}{_ollama_remedy(result)}"
        except (SparringError, OSError) as error:
            self.trouble = str(error)
        finally:
            self._over.set()


def _command_at_scale(overrides: Sequence[str]) -> str:
    """It keeps the servers' addresses, which a dataset's card leaves out, and the cap, which is the user's to raise."""
    kept = [item.removeprefix("++") for item in overrides if not item.startswith(("task.count=", "samples=", "out="))]
    kept.sort(key=lambda item: not item.startswith("--"))  # Hydra refuses a flag between two settings
    more = f"samples={_SAMPLES_AT_SCALE}" if "task=file" in overrides else f"task.count={_SEEDS_AT_SCALE}"
    return shlex.join(["sparring", "run", *kept, more])


def _ollama_remedy(result: RunResult) -> str:
    stopped = result.stopped or ""
    for seat_config in result.job.seats.values():
        spec = seat_config.spec
        if seat_config.access and is_ollama(spec, seat_config.access) and f"({spec.settings.id})" in stopped:
            return " Start Ollama with `ollama serve`." if "cannot reach" in stopped else ""
    return ""

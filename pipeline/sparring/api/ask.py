"""One question as a run of its own: for `sparring ask`, `sparring.ask` and the viewer's Try page."""

import shlex
import threading
import time
import uuid
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from sparring.api.config import compose
from sparring.api.run import RunResult, public_command, run
from sparring.engine.process import INTERRUPTED
from sparring.engine.progress import Progress
from sparring.models.interface import Hear
from sparring.models.settings import is_ollama
from sparring.records import SparringError, Transcript, Turn
from sparring.records.digest import digest
from sparring.records.parquet import read_transcripts
from sparring.records.stored_config import CONFIG_FILE, read_config
from sparring.runs.choices import Tree
from sparring.runs.finding import folder_of
from sparring.runs.settings import RunSettings
from sparring.runs.setup import completed, job_of

Checks = Sequence[dict[str, Any]]

_QUERIES = Path("outputs", "queries")
_SAMPLES_AT_SCALE, _SEEDS_AT_SCALE = 10, 100


def task_for(query: str, answer: str | None = None, checks: Checks = (), *, write: bool = True) -> list[str]:
    """A task whose one seed is this query. It is a file, so that its text never passes through Hydra or a shell."""
    row = {"prompt": query, "answer": answer, "checks": list(checks)}
    try:
        content = msgspec.json.encode(row)
    except UnicodeEncodeError as error:
        raise SparringError("The question is not UTF-8 text. Convert it, and ask again.") from error
    seed_file = _QUERIES / f"query-{digest(row)[:12]}.jsonl"
    if write and not seed_file.exists():
        _QUERIES.mkdir(parents=True, exist_ok=True)
        draft = seed_file.with_name(f".{uuid.uuid4().hex}")  # its own, as two callers may ask the same at once
        draft.write_bytes(content)
        draft.replace(seed_file)
    return ["task=file", f"task.path={seed_file}"]


def in_own_folder(settings: RunSettings) -> RunSettings:
    """A folder under `out`. In that of a larger run, the question would cut the run down to its one debate."""
    whole = completed(settings)
    job = job_of(whole, lambda news: None)
    usual, own = (folder_of(whole, job, in_sweep=True, prefix=prefix) for prefix in ("", "asked-"))
    return replace(settings, out=str(usual if not own.exists() and _holds_only(settings.samples, usual) else own))


def _holds_only(samples: int, run: Path) -> bool:
    """Whether a run has already paid for this question, and for nothing more."""
    if not (run / CONFIG_FILE).is_file():
        return False
    stored = read_config(run, Tree)
    return stored.get("samples") == samples and stored.get("task", {}).get("count") in (None, 1)


@dataclass(eq=False)
class StreamedCall:
    """One call, as far as it has been streamed."""

    role: str
    model: str
    pieces: list[str] = field(default_factory=list)  # a new list at each attempt
    turn: Turn | None = None  # stays None for a program's inner call
    ended_at: float | None = None


class LiveQuestion:
    """One debate on a thread of its own, for a terminal or a page to follow. Others only read it, or call `stop`."""

    def __init__(self, overrides: Sequence[str]) -> None:
        """Refuses bad settings at once. The task that `overrides` name is debated for its first seed."""
        self.command = _command_at_scale(overrides)
        self.settings = compose("run", [*overrides, "task.count=1"], RunSettings)
        if self.settings.samples != 1 or self.settings.executor != "local":
            raise SparringError("One debate is followed at a time, here. `samples` and `executor` are for `run`.")
        self.calls: list[StreamedCall] = []  # in the order in which they began
        self.news: list[str] = []
        self.progress = Progress()
        self.result: RunResult | None = None
        self.transcript: Transcript | None = None
        self.trouble: str | None = None  # why there is no transcript, and what to do about it
        self.wants_to_stop = False
        self._overrides = overrides
        self._by_key: dict[str, StreamedCall] = {}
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
        self._by_key[call] = StreamedCall(role, model)
        self.calls.append(self._by_key[call])

    def listen(self, call: str) -> Hear:
        streamed = self._by_key[call]
        streamed.pieces = []
        return streamed.pieces.append

    def call_ends(self, call: str, turn: Turn | None) -> None:
        streamed = self._by_key[call]
        streamed.turn, streamed.ended_at = turn, time.monotonic()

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

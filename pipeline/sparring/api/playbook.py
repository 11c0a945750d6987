"""Distils a playbook. The teacher's one call is an ordinary run, so it is budgeted and never bought twice."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import msgspec
from msgspec.structs import replace

from sparring.api.config import compose
from sparring.curate.exclusions import excluded_in
from sparring.curate.settings import SplitSettings
from sparring.curate.splits import Splitter
from sparring.engine.process import ProgressReporter
from sparring.engine.progress import Progress
from sparring.executors import LocalExecutor
from sparring.learn.playbook import PlaybookSettings, listed_lessons, mistakes_of
from sparring.protocols import Prompt, SeatPrompts
from sparring.protocols.prompts import fill
from sparring.records import SparringError, Stop, Transcript, Turn
from sparring.records.digest import digest
from sparring.records.files import replacing
from sparring.records.parquet import read_transcripts
from sparring.records.stored_config import read_config
from sparring.runs.finding import as_stored, folder_of
from sparring.runs.folder import opened
from sparring.runs.settings import RunSettings
from sparring.runs.setup import completed, job_of
from sparring.runs.stored import runs_in


@dataclass(frozen=True)
class Playbook:
    """The lessons that were written for a seat, and their file."""

    path: Path
    seat: str
    lessons: tuple[str, ...]
    mistakes: int
    spent_usd: float


class _Dataset(msgspec.Struct):
    splits: SplitSettings


class _Stored(msgspec.Struct):
    dataset: _Dataset


def distil(settings: PlaybookSettings, reporter: ProgressReporter) -> Playbook:
    runs = runs_in(settings.runs, reporter.tell)
    mistakes = mistakes_of(chain.from_iterable(map(_train_split, runs)), settings.seat, settings.mistakes)
    if not mistakes:
        raise SparringError(
            f"No seat named {settings.seat} made a checked mistake in the train split, so there is nothing to learn."
        )
    slots = {"seat": settings.seat, "lessons": str(settings.lessons), "mistakes": "\n\n".join(mistakes)}
    out = Path(settings.out).expanduser()
    answer = _ask_teacher(fill(settings.request, slots), out / ".teacher", settings, reporter)
    lessons = listed_lessons(answer.text, whole=answer.stop is Stop.END)[: settings.lessons]
    if not lessons:
        raise SparringError(f"{answer.model} wrote no list of lessons. Try another `teacher` or `seed`.")
    # Named by its lessons, so that asking again never replaces a file that has been edited.
    path = out / f"{settings.seat}-{digest(lessons)[:8]}.txt"
    if not path.exists():
        head = f"# Written by {answer.model} from {len(mistakes)} checked mistakes. One lesson a line; edit freely.\n"
        with replacing(path) as draft:
            draft.write_text(head + "".join(f"- {lesson}\n" for lesson in lessons), encoding="utf-8")
    return Playbook(path, settings.seat, lessons, len(mistakes), answer.cost_usd)


def _train_split(run: Path) -> Iterator[Transcript]:
    """As the run's own dataset divides it, less what a reader has excluded."""
    splitter = Splitter(read_config(run, _Stored).dataset.splits)
    excluded = excluded_in(run)
    for transcript in read_transcripts(run):
        if transcript.debate_id not in excluded and splitter.split_of(transcript.read_seed()) == "train":
            yield transcript


def _ask_teacher(request: str, runs: Path, settings: PlaybookSettings, reporter: ProgressReporter) -> Turn:
    seed_file = runs / f"request-{digest(request)[:12]}.jsonl"
    with replacing(seed_file) as draft:
        draft.write_bytes(msgspec.json.encode({"prompt": request}))
    usual = compose(
        "run", ["protocol=nudge", "protocol.revisions=0", "task=file", f"task.path={seed_file}"], RunSettings
    )
    teaching = completed(
        replace(
            usual,
            proposer=settings.teacher,
            models=settings.models,
            seed=settings.seed,
            budget=replace(usual.budget, usd=settings.budget.usd),
            prompts=usual.prompts | {"solver": SeatPrompts(Prompt(cues={"task": "{task}"}))},
        )
    )
    job = job_of(teaching, reporter.tell)
    folder = folder_of(replace(teaching, out=str(runs)), job, in_sweep=True)
    teaching, job = as_stored(folder, teaching, job, _Quiet().tell)
    with opened(folder, teaching, job, "sparring playbook", _Quiet()) as (session, queue):
        if stopped := LocalExecutor().play(session, queue, reporter):
            raise SparringError(stopped)
        transcript = next(queue.transcripts())
    if not transcript.turns:
        raise SparringError(f"{transcript.detail}. Lower `mistakes`, or try another `teacher`.")
    return transcript.turns[0]


class _Quiet:
    """That the request has no checker is no news here."""

    wants_to_stop = False

    def tell(self, news: str) -> None:
        pass

    def watch(self, progress: Progress) -> None:
        pass

"""The product's own commands as steps. Each has a folder named by what goes into it, and is done only once."""

import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import msgspec
from filelock import FileLock

import sparring
from scripts.lift.prompts import WORK, task_of
from sparring.api.config import compose
from sparring.api.export import ExportSettings, export
from sparring.api.finetune import finetune, lessons_of
from sparring.checks import Grader
from sparring.learn.student.evaluation import Answered, Question, evaluate
from sparring.learn.student.folder import fingerprint, recipe_of
from sparring.learn.student.settings import FinetuneSettings
from sparring.records.digest import digest
from sparring.records.parquet import read_transcripts
from sparring.runs.settings import RunSettings
from sparring.tasks import read_seeds

_ALL_TO_TRAIN = ("dataset.system=seat", "dataset.splits.validation=0", "dataset.splits.test=0")
NEAR_ENOUGH = 500  # tokens
_FIRST_SEEDS = 64
_CAUTION = 0.75  # share of what is left that the next seeds are expected to take
_LONGEST_REPLY = 48  # tokens, when scored


def debate(part: str, tokens: int, overrides: Sequence[str], student: Path | None) -> Path:
    """Debate the seeds of `part` in order, until just under `tokens` are spent."""
    given = [*overrides, *task_of(part), *_ALL_TO_TRAIN]
    folder = _run_folder(part, tokens, given, student)
    seated = [f"models.student.id=local/{student}"] if student else []
    with _alone(folder):
        while True:
            seeds, spent = spending(folder)
            if tokens - spent < NEAR_ENOUGH:
                return folder
            count = seeds + max(1, int(_CAUTION * (tokens - spent) * seeds / spent)) if seeds else _FIRST_SEEDS
            result = sparring.run(*given, *seated, f"task.count={count}", f"out={folder}")
            if result.stopped or result.statistics.debates == seeds:
                raise sparring.SparringError(result.stopped or f"{part} ran out of seeds.")
            print(f"{folder.name}: {count} seeds, {result.statistics.verified} verified", flush=True)


def _run_folder(part: str, tokens: int, given: Sequence[str], student: Path | None) -> Path:
    settings = compose("run", given, RunSettings)
    model = settings.models[settings.proposer]
    prompts = [settings.prompts[role.prompt].short for role in settings.protocol.roles().values()]
    author = fingerprint(student) if student else model.id
    made_by = [author, model.temperature, model.max_tokens, prompts, settings.protocol, settings.task.checker]
    return WORK / f"run-{digest([task_of(part), tokens, made_by])[:12]}"


def spending(run: Path) -> tuple[int, int]:
    """Its debates, and the tokens that all their seats read and wrote."""
    debates = list(read_transcripts(run)) if (run / "transcripts").is_dir() else []
    usages = [turn.usage for debate in debates for turn in debate.turns]
    return len(debates), sum(usage.input_tokens + usage.output_tokens for usage in usages)


def train(runs: Sequence[Path], overrides: Sequence[str]) -> Path:
    given = [f"runs=[{runs[0] if len(runs) == 1 else _merged(runs)}]", "score.count=0", *overrides]
    settings = compose("finetune", given, FinetuneSettings)
    folder = WORK / f"student-{recipe_of(settings, lessons_of(settings))[:12]}"
    with _alone(folder):
        if not folder.exists():
            print(f"{folder.name}: training with {' '.join(overrides)}", flush=True)
            finetune(compose("finetune", [*given, f"out={folder}"], FinetuneSettings), lambda _: None)
    return folder


def _merged(runs: Sequence[Path]) -> Path:
    data = WORK / f"data-{digest([(run.name, spending(run)) for run in runs])[:12]}"
    with _alone(data):
        if not (data / "dataset").exists():
            named = f"runs=[{','.join(map(str, runs))}]"
            export(compose("export", [named, f"out={data}", *_ALL_TO_TRAIN], ExportSettings), "make bench-lift")
    return data


def score(model: str, part: str, system: str) -> list[Answered]:
    """Every arm is asked every prompt, so this skips `finetune`'s choice of seeds and keeps its scoring."""
    seeds = read_seeds(compose("run", task_of(part), RunSettings).task, 0)
    with Grader() as grader:
        return evaluate(model, [Question(seed, system) for seed in seeds], _LONGEST_REPLY, grader, WORK / "replies")


def are_whole(replies: Sequence[str], python: str) -> list[bool]:
    """Whether the parser finds a main clause in every sentence of each reply. `python` is one that has the parser."""
    command = [python, str(Path(__file__).with_name("clauses.py"))]
    parsed = subprocess.run(command, input=msgspec.json.encode(replies), stdout=subprocess.PIPE, check=True)
    return msgspec.json.decode(parsed.stdout, type=list[bool])


@contextmanager
def _alone(folder: Path) -> Iterator[None]:
    """A worker that needs a step which the other is doing waits for it."""
    with FileLock(WORK / "locks" / folder.name):
        yield

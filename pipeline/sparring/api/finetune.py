"""`sparring finetune`: train a student on a dataset, and score it before and after."""

import re
from collections.abc import Callable
from pathlib import Path

import msgspec
from msgspec.structs import replace

from sparring.checks import Grader
from sparring.curate.exclusions import current_dataset_in
from sparring.learn.student.exam import Answered, sit
from sparring.learn.student.folder import recipe_of, taught, trained
from sparring.learn.student.lessons import Lessons
from sparring.learn.student.questions import Paper, from_seeds, from_test_split, paper_of
from sparring.learn.student.scores import Comparison, compare, compare_by_kind
from sparring.learn.student.settings import FinetuneSettings
from sparring.models.students import StudentCard, card_of
from sparring.records import SparringError
from sparring.records.digest import digest
from sparring.records.extras import require
from sparring.records.files import locked, replacing
from sparring.tasks import Generated, Sentences, read_seeds


class Sample(msgspec.Struct, frozen=True):
    before: Answered
    after: Answered


class Scores(msgspec.Struct, frozen=True):
    unseen: Comparison | None  # seeds whose kinds of check were all trained on
    held_out: Comparison | None
    held_out_kinds: list[str]
    by_kind: dict[str, Comparison]
    checker_errors: int
    samples: list[Sample]


class Finetuned(msgspec.Struct, frozen=True):
    folder: Path
    card: StudentCard
    scores: Scores | None  # None when there was nothing to score on
    scores_file: Path | None


def finetune(settings: FinetuneSettings, tell: Callable[[str], None]) -> Finetuned:
    """Whatever can be refused is refused before any training."""
    for module in ("torch", "trl", "peft"):
        require(module, "train")
    lessons = lessons_of(settings)
    folder = _folder_of(settings, lessons)
    task = settings.task
    checker = settings.score.checker or (task.checker if task else None)
    with Grader(checker, task.checker_timeout_s) if task else Grader(checker) as grader:
        paper = _paper(settings, lessons, grader, tell)
        tell(f"{settings.student} learns from {len(lessons.seeds):,} seeds.\nFolder: {folder}")
        card = trained(folder, settings, lessons, tell)
        if not (questions := paper.familiar + paper.held_out):
            return Finetuned(folder, card, None, None)
        tell(f"Scoring on {len(questions):,} seeds, before and after.")
        with locked(folder / "scores"):
            before, after = (
                sit(model, questions, settings.score.max_tokens, grader, folder / "scores" / "replies")
                for model in (settings.student, str(folder))
            )
            scores = _scores(paper, before, after)
            path = folder / "scores" / f"{digest(scores)[:8]}.json"
            with replacing(path) as draft:
                draft.write_bytes(msgspec.json.format(msgspec.json.encode(scores)))
    return Finetuned(folder, card, scores, path)


def lessons_of(settings: FinetuneSettings) -> Lessons:
    if len(settings.runs) != 1:
        raise SparringError("Name one run or export, as in runs=[outputs/NAME]. `sparring export` merges several.")
    if settings.preference.method == "kto" and settings.batch_size < 2:
        raise SparringError("kto compares the rows of a batch with each other. Give batch_size=2 or more.")
    return Lessons(current_dataset_in(Path(settings.runs[0])), settings)


def _folder_of(settings: FinetuneSettings, lessons: Lessons) -> Path:
    if settings.out is None:
        parent = card_of(settings.student)
        name = re.sub(r"[^a-z0-9]+", "-", Path(parent.base if parent else settings.student).name.lower())
        return Path("outputs", f"student-{name[:100]}-{recipe_of(settings, lessons)[:8]}")
    folder = Path(settings.out).expanduser()
    if folder.resolve().is_relative_to(lessons.dataset.resolve()):
        raise SparringError(f"{folder} is inside {lessons.dataset}, which sparring replaces whole. Give another out=.")
    return folder


def _paper(settings: FinetuneSettings, lessons: Lessons, grader: Grader, tell: Callable[[str], None]) -> Paper:
    task, most = settings.task, settings.score.count
    if not most:
        return Paper()
    if isinstance(task, Sentences) and task.difficulty is None:
        task = replace(task, difficulty="easy")
    if isinstance(task, Generated) and task.count is None:
        task = replace(task, count=2 * most)
    if task is None:
        questions = from_test_split(lessons, grader)
    else:
        questions = from_seeds(read_seeds(task, settings.score.seed, grader.validate), lessons.system)
    paper = paper_of(questions, taught(settings, lessons), most, grader)
    if paper.seen:
        tell(f"{paper.seen:,} seeds are too like one that is trained on, and are not scored.")
    if paper.unusable:
        tell(f"{paper.unusable:,} seeds have no checker, or have images, and are not scored.")
    if not paper.familiar + paper.held_out:
        where = "That task" if task else "The dataset's test split"
        raise SparringError(
            f"{where} has no unseen seed that a checker covers. "
            "Give seeds to score on, as task=sentences or task=file task.path=FILE, or give score.count=0."
        )
    return paper


def _scores(paper: Paper, before: list[Answered], after: list[Answered]) -> Scores:
    cut = len(paper.familiar)
    samples = list(map(Sample, before, after))
    return Scores(
        unseen=compare(before[:cut], after[:cut]),
        held_out=compare(before[cut:], after[cut:]),
        held_out_kinds=sorted(paper.held_out_kinds),
        by_kind=compare_by_kind(paper.familiar + paper.held_out, before, after),
        checker_errors=sum(None in (sample.before.passed, sample.after.passed) for sample in samples),
        samples=samples,
    )

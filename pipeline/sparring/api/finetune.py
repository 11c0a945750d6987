"""`sparring finetune`: train a student on a dataset, and score it before and after."""

import re
from collections.abc import Callable
from pathlib import Path

import msgspec
from msgspec.structs import replace

from sparring.checks import Grader
from sparring.curate.exclusions import current_dataset_in
from sparring.learn.student.eval_set import EvalSet, eval_set_of, from_seeds, from_test_split
from sparring.learn.student.evaluation import Answered, evaluate
from sparring.learn.student.folder import recipe_of, taught, trained
from sparring.learn.student.scores import Comparison, compare, compare_by_kind
from sparring.learn.student.settings import FinetuneSettings
from sparring.learn.student.training_data import TrainingData
from sparring.models.students import StudentCard, card_of
from sparring.records import SparringError
from sparring.records.digest import digest
from sparring.records.extras import require
from sparring.records.files import locked, replacing
from sparring.tasks import Generated, Sentences, read_seeds


class Sample(msgspec.Struct, frozen=True):
    """The student's replies to one seed, before and after training."""

    before: Answered
    after: Answered


class Scores(msgspec.Struct, frozen=True):
    """Pass rates before and after training."""

    unseen: Comparison | None  # seeds whose kinds of check were all trained on
    held_out: Comparison | None
    held_out_kinds: list[str]
    by_kind: dict[str, Comparison]
    checker_errors: int
    samples: list[Sample]


class Finetuned(msgspec.Struct, frozen=True):
    """The trained student, and its scores."""

    folder: Path
    card: StudentCard
    scores: Scores | None  # None when there was nothing to score on
    scores_file: Path | None


def finetune(settings: FinetuneSettings, tell: Callable[[str], None]) -> Finetuned:
    """Whatever can be refused is refused before any training."""
    for module in ("torch", "trl", "peft"):
        require(module, "train")
    training_data = lessons_of(settings)
    folder = _folder_of(settings, training_data)
    task = settings.task
    checker = settings.score.checker or (task.checker if task else None)
    kinds = settings.score.check_kinds or (task.check_kinds if task else ())
    with Grader(checker, task.checker_timeout_s, kinds) if task else Grader(checker, kinds=kinds) as grader:
        eval_set = _eval_set(settings, training_data, grader, tell)
        tell(f"{settings.student} learns from {len(training_data.seeds):,} seeds.\nFolder: {folder}")
        card = trained(folder, settings, training_data, tell)
        if not (questions := eval_set.familiar + eval_set.held_out):
            return Finetuned(folder, card, None, None)
        tell(f"Scoring on {len(questions):,} seeds, before and after.")
        with locked(folder / "scores"):
            before, after = (
                evaluate(model, questions, settings.score.max_tokens, grader, folder / "scores" / "replies")
                for model in (settings.student, str(folder))
            )
            scores = _scores(eval_set, before, after)
            path = folder / "scores" / f"{digest(scores)[:8]}.json"
            with replacing(path) as draft:
                draft.write_bytes(msgspec.json.format(msgspec.json.encode(scores)))
    return Finetuned(folder, card, scores, path)


def lessons_of(settings: FinetuneSettings) -> TrainingData:
    if len(settings.runs) != 1:
        raise SparringError("Name one run or export, as in runs=[outputs/NAME]. `sparring export` merges several.")
    if settings.preference.method == "kto" and settings.batch_size < 2:
        raise SparringError("kto compares the rows of a batch with each other. Give batch_size=2 or more.")
    return TrainingData(current_dataset_in(Path(settings.runs[0])), settings)


def _folder_of(settings: FinetuneSettings, training_data: TrainingData) -> Path:
    if settings.out is None:
        parent = card_of(settings.student)
        name = re.sub(r"[^a-z0-9]+", "-", Path(parent.base if parent else settings.student).name.lower())
        return Path("outputs", f"student-{name[:100]}-{recipe_of(settings, training_data)[:8]}")
    folder = Path(settings.out).expanduser()
    if folder.resolve().is_relative_to(training_data.dataset.resolve()):
        raise SparringError(
            f"{folder} is inside {training_data.dataset}, which sparring replaces whole. Give another out=."
        )
    return folder


def _eval_set(
    settings: FinetuneSettings, training_data: TrainingData, grader: Grader, tell: Callable[[str], None]
) -> EvalSet:
    task, most = settings.task, settings.score.count
    if not most:
        return EvalSet()
    if isinstance(task, Sentences) and task.difficulty is None:
        task = replace(task, difficulty="easy")
    if isinstance(task, Generated) and task.count is None:
        task = replace(task, count=2 * most)
    if task is None:
        questions = from_test_split(training_data, grader)
    else:
        questions = from_seeds(read_seeds(task, settings.score.seed, grader.validate), training_data.system)
    eval_set = eval_set_of(questions, taught(settings, training_data), most, grader)
    if eval_set.seen:
        tell(f"{eval_set.seen:,} seeds are too like one that is trained on, and are not scored.")
    if eval_set.unusable:
        tell(f"{eval_set.unusable:,} seeds have no checker, or have images, and are not scored.")
    if not eval_set.familiar + eval_set.held_out:
        where = "That task" if task else "The dataset's test split"
        raise SparringError(
            f"{where} has no unseen seed that a checker covers. "
            "Give seeds to score on, as task=sentences or task=file task.path=FILE, or give score.count=0."
        )
    return eval_set


def _scores(eval_set: EvalSet, before: list[Answered], after: list[Answered]) -> Scores:
    cut = len(eval_set.familiar)
    samples = list(map(Sample, before, after))
    return Scores(
        unseen=compare(before[:cut], after[:cut]),
        held_out=compare(before[cut:], after[cut:]),
        held_out_kinds=sorted(eval_set.held_out_kinds),
        by_kind=compare_by_kind(eval_set.familiar + eval_set.held_out, before, after),
        checker_errors=sum(None in (sample.before.passed, sample.after.passed) for sample in samples),
        samples=samples,
    )

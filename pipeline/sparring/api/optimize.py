"""Tunes a run's prompts, measures them on held-out seeds, and writes them to a file."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
from msgspec.structs import replace

from sparring.api.optimize_settings import OptimizeSettings
from sparring.checks import Grader
from sparring.engine.process import ProgressReporter, drive
from sparring.engine.session import Job, SeatConfig
from sparring.learn.prompts_file import PromptsFile, read_prompts_file, suited_by, write_prompts_file
from sparring.learn.tuning.comparison import Comparison
from sparring.learn.tuning.dspy_output import output_to
from sparring.learn.tuning.rollouts import WRITER, RolloutRunner
from sparring.learn.tuning.seeds import Counts, Seeds, seeds_of_task, seeds_of_trainset
from sparring.learn.tuning.settings import Bootstrap, Mipro
from sparring.models.settings import resolve
from sparring.models.vision import refusing_blind_seats
from sparring.protocols import MARKER, Role
from sparring.protocols.critic_pair import CriticPair
from sparring.records import SparringError
from sparring.records.digest import digest
from sparring.records.extras import require
from sparring.records.files import replacing
from sparring.records.wording import usd
from sparring.runs.finding import as_stored, folder_of, identity_in, same_run
from sparring.runs.folder import open_session, store_settings
from sparring.runs.log import SessionLog
from sparring.runs.rebuying import retuning_notice
from sparring.runs.setup import completed, job_of, seat_config_of

if TYPE_CHECKING:
    from sparring.learn.tuning.optimizers import Tuning

_USUAL_COUNTS, _LOCAL_COUNTS = Counts(32, 48), Counts(16, 16)


@dataclass(frozen=True)
class Tuned:
    """The prompts that a finished search wrote, and how they compare."""

    file: Path
    prompts: PromptsFile
    changed: list[str]  # the seats whose prompts differ from what they were
    comparison: Comparison


@dataclass(frozen=True)
class OptimizeResult:
    """How an optimisation ended."""

    folder: Path
    tuned: Tuned | None  # None when it stopped short
    stopped: str | None  # why, and what to do about it
    spent_usd: float  # over the folder's whole life
    calls: int  # bought this time


def optimize(settings: OptimizeSettings, reporter: ProgressReporter) -> OptimizeResult:
    if isinstance(settings.optimizer, Mipro):
        require("optuna", "mipro")
    with Grader.for_task(settings.task) as grader:
        settings, seeds = _with_seeds(settings, grader, reporter)
        job = job_of(settings, reporter.tell)
        _refuse_unsuited(settings, job, seeds, grader)
        folder = _folder(settings, job)
        settings, job = as_stored(folder, settings, job, reporter.tell)
        tuning = _tuning(settings, job, seeds, reporter)
        identity = {"command": "optimize", **identity_in(folder, settings, job)}
        with open_session(folder, identity, job, grader) as session:
            session.journal.commit()
            store_settings(folder, settings, reporter.tell)
            if notice := retuning_notice(folder, identity):
                reporter.tell(notice)
            session.journal.set_room_aside(job.concurrency)
            _announce(tuning, job, folder, reporter)
            runner = RolloutRunner(session, tuning.writer, tuning.work)
            with output_to(folder / "optimizer.log"):
                drive(runner.run, session, log := SessionLog(session, reporter))
            log.stopped(stopped := session.stop_signal.reason)
            tuned = None if stopped else _written(tuning, folder, settings)
            return OptimizeResult(folder, tuned, stopped, session.journal.spent_usd, session.progress.calls)


def _with_seeds(given: OptimizeSettings, grader: Grader, reporter: ProgressReporter) -> tuple[OptimizeSettings, Seeds]:
    settings = completed(given, difficulty="hard")  # every candidate is scored on the same seeds, so none is steered
    assert isinstance(settings, OptimizeSettings)
    usual = _LOCAL_COUNTS if resolve(settings.proposer, settings.models).is_local else _USUAL_COUNTS
    counts = Counts(given.seeds.tuning or usual.tuning, given.seeds.held_out or usual.held_out)
    if settings.trainset:
        seeds = seeds_of_trainset(Path(settings.trainset), counts, settings.dataset, grader, reporter.tell)
    else:
        task = replace(settings.task, count=given.task.count)
        seeds = seeds_of_task(task, settings.seed, counts, settings.dataset, grader, reporter.tell)
    if not all(map(grader.covers, seeds.tuning + seeds.held_out)) and not settings.judge_marks:
        if given.judge_marks is not None:
            raise SparringError(
                "Some seeds have no checker, so only a judge can score them. Give judge_marks=[quality]."
            )
        settings = replace(settings, judge_marks=list(settings.protocol.marks))
    return settings, seeds


def _refuse_unsuited(settings: OptimizeSettings, job: Job, seeds: Seeds, grader: Grader) -> None:
    seats = {role: (seat.spec, seat.access) for role, seat in job.seats.items()}
    passing = refusing_blind_seats(seeds.tuning + seeds.held_out, seats)
    list(suited_by(settings.prompts_file, passing, grader) if settings.prompts_file else passing)
    if isinstance(settings.optimizer, Bootstrap) and not any(map(grader.covers, seeds.tuning)):
        raise SparringError(
            "optimizer=bootstrap only adds verified replies as demonstrations, and these seeds have no checker. "
            "Tune the instructions instead, with optimizer=gepa."
        )


def _tuning(settings: OptimizeSettings, job: Job, seeds: Seeds, reporter: ProgressReporter) -> "Tuning":
    seats = [role for role in job.seats if role != MARKER]  # a judge tuned on its own marks would learn to flatter
    if unknown := [role for role in settings.tune or () if role not in seats]:
        raise SparringError(f"tune: there is no seat {unknown[0]!r} to tune. There are: {', '.join(seats)}.")
    takes_grammar_critic = isinstance(job.rules, CriticPair) and job.rules.takes_grammar_critic
    if takes_grammar_critic and all(map(job.seats["critic"].judges_grammar, seeds.tuning)):
        if "critic" in (settings.tune or ()):
            raise SparringError(
                "tune: this critic judges grammar by its likelihoods, which no prompt changes. "
                "To tune its written verdicts, add prompts.critic.short.cues.grammar="
            )
        seats.remove("critic")
    roles = [role for role in seats if role in (settings.tune or seats)]
    start = read_prompts_file(settings.prompts_file) if settings.prompts_file else PromptsFile(seats={})
    writer = None if isinstance(settings.optimizer, Bootstrap) else _writer(settings, reporter)
    from sparring.learn.tuning.optimizers import Tuning  # it loads all of DSPy

    return Tuning(settings.optimizer, roles, seeds, settings.samples, start, writer, reporter.tell)


def _writer(settings: OptimizeSettings, reporter: ProgressReporter) -> SeatConfig:
    judge = settings.judge or settings.proposer
    model = settings.writer or (settings.proposer if resolve(judge, settings.models).short_prompts else judge)
    try:
        writer = seat_config_of(
            WRITER, Role("common", "judge"), replace(settings, seats={WRITER: model}), reporter.tell
        )
    except SparringError as error:
        raise SparringError(f"writer: {error}") from error
    if writer.spec.short_prompts:
        reporter.tell(f"{writer.spec.settings.id} is small, and will write poor instructions. `writer` names another.")
    return writer


def _folder(settings: OptimizeSettings, job: Job) -> Path:
    """The same for every optimiser, so that they share the debates that they have in common."""
    if settings.out is not None or settings.trainset is None:
        return folder_of(settings, job, prefix="optimize-")
    folder = folder_of(settings, job)
    source = digest((folder.name, str(Path(settings.trainset).expanduser().resolve())))
    words = f"optimize-trainset-{settings.protocol.name}"
    usual = folder.with_name(f"{words}-{source[:8]}")
    for earlier in () if usual.exists() else sorted(folder.parent.glob(f"{words}-*")):
        if (stored := same_run(earlier, settings, job)) and stored.trainset == settings.trainset:
            return earlier
    return usual


def _announce(tuning: "Tuning", job: Job, folder: Path, reporter: ProgressReporter) -> None:
    models = [*job.seats.values(), *filter(None, [tuning.writer])]
    paid = not all(seat_config.pricing.is_free for seat_config in models)
    reporter.tell(
        f"Tuning {', '.join(tuning.roles)} with {tuning.optimizer.name} on {len(tuning.seeds.tuning):,} seeds, "
        f"with {len(tuning.seeds.held_out):,} held out"
        + (f"; {tuning.writer.spec.settings.id} writes" if tuning.writer else "")
        + (f"; at most {usd(job.cap_usd)}" if paid and job.cap_usd is not None else "")
        + f"\nFolder: {folder}"
    )
    if any(seat_config.spec.settings.batch for seat_config in models):
        reporter.tell("An optimiser waits for each reply, so no batches are used, and calls cost their full price.")


def _written(tuning: "Tuning", folder: Path, settings: OptimizeSettings) -> Tuned:
    assert tuning.outcome is not None
    prompts, comparison = tuning.outcome
    file = write_prompts_file(folder, prompts)
    result = {
        "optimizer": settings.optimizer,
        "writer": tuning.writer and tuning.writer.spec.settings.id,
        "comparison": comparison,
        "tuning_seeds": [seed.id for seed in tuning.seeds.tuning],
        "held_out_seeds": [seed.id for seed in tuning.seeds.held_out],
    }
    with replacing(file.with_suffix(".result.json")) as draft:
        draft.write_bytes(msgspec.json.format(msgspec.json.encode(result)))
    changed = [role for role, seat in prompts.seats.items() if seat != tuning.start.seats.get(role)]
    return Tuned(file, prompts, changed, comparison)

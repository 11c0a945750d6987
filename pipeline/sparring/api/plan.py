"""Pilots a sample of a run's debates, in the run's own folder, and projects the whole from them."""

import asyncio
import math
import tempfile
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import msgspec

from sparring.api.check import first_task, written_out
from sparring.api.results import Facts, Shown
from sparring.api.run import batch_rounds
from sparring.checks import Grader
from sparring.curate import build_dataset
from sparring.engine.calls.budget import AT_RISK
from sparring.engine.debate.play import play
from sparring.engine.debate.state import LiveDebate
from sparring.engine.process import INTERRUPTED, ProgressReporter
from sparring.engine.session import Job, SeatConfig, Session
from sparring.engine.store.journal import CallKey
from sparring.engine.store.queue import WorkItem, WorkQueue
from sparring.executors import LocalExecutor
from sparring.models.interface import Request
from sparring.records import Seed, SparringError, Status, Stop, Transcript
from sparring.records.wording import duration, tally, usd
from sparring.report.counts import statistics_of
from sparring.report.intervals import mean_margin
from sparring.report.statistics import Statistics
from sparring.runs.finding import find_run
from sparring.runs.folder import opened
from sparring.runs.settings import RunSettings
from sparring.runs.sweep_record import read_record

_TOO_EASY, _TOO_HARD, _TOO_OFTEN_CUT = 0.8, 0.1, 0.05
_SEEDS_TO_PROBE = 3


@dataclass(frozen=True, repr=False)
class Plan(Shown):
    """A pilot's debates, and what they project for the whole run."""

    folder: Path
    pilot: list[Transcript]
    statistics: Statistics
    debates: int
    usd: float
    usd_margin: float  # half the width of a 95% interval
    seconds: float | None  # None when providers' batches set the pace
    rows: dict[str, int]
    thinking_share: float | None  # of the cost; None when the models are free
    advice: list[str]

    def facts(self) -> Facts:
        return [
            ("Pilot", f"{len(self.pilot):,} of {self.debates:,} debates, {self.statistics.verified:,} verified"),
            ("Cost", f"{usd(self.usd)} ± {usd(self.usd_margin)}"),
            ("Time", self.seconds and duration(self.seconds)),
            ("Rows", tally(self.rows)),
            *(("Advice", advice) for advice in self.advice),
            ("Folder", self.folder),
        ]


def plan(settings: RunSettings, reporter: ProgressReporter, command: str, *, in_sweep: bool = False) -> Plan:
    folder, settings, job = find_run(settings, reporter.tell)
    with opened(folder, settings, _for_pilot(job), command, reporter) as (session, queue):
        if in_sweep:
            session.budget.keep_to(read_record(folder).share_usd)
        else:
            reporter.tell(_first_request(queue.first(), session))
        available = queue.size
        queue.keep_sample(settings.pilot, among_first=job.target or available)
        advice = _probe_checker(session.grader, queue) if settings.task.checker else []
        reporter.tell(f"Piloting {queue.size:,} of {available:,} debates. `run` will reuse them.\nFolder: {folder}")
        if stopped := LocalExecutor().play(session, queue, reporter):
            raise KeyboardInterrupt if stopped == INTERRUPTED else SparringError(stopped)
        pilot = list(queue.transcripts())
        with tempfile.TemporaryDirectory() as scratch:
            dataset = build_dataset(pilot, Path(scratch, "dataset"), settings.dataset, session.grader, command)
        seconds = queue.seconds_by_model()
    statistics, debates = statistics_of(pilot), available
    if job.target is not None and statistics.verified:
        debates = min(available, math.ceil(job.target * len(pilot) / statistics.verified))
    scale = debates / len(pilot)
    costs = [_cost_in_run(transcript, job) for transcript in pilot]
    if queue.stages and debates > len(pilot):  # the first seeds only find the proposer's level
        costs = costs[len(costs) // 2 :]
    usd, batches = sum(costs) / len(costs) * debates, batch_rounds(job, debates, queue.stages)
    rows = {view: round(funnel.kept * scale) for view, funnel in dataset.funnel.items()}
    if "prompts" in rows:  # it has a row for each seed, however many samples there are
        rows["prompts"] = round(dataset.funnel["prompts"].kept / dataset.seeds * debates / settings.samples)
    return Plan(
        folder=folder,
        pilot=pilot,
        statistics=statistics,
        debates=debates,
        usd=usd,
        usd_margin=mean_margin(costs, len(costs) - 1) * max(0, debates - len(costs)) if len(costs) > 1 else 0,
        seconds=None if batches else _seconds(job, statistics, seconds) * scale,
        rows=rows,
        thinking_share=_thinking_share(job, statistics),
        advice=[*advice, *_advice(job, statistics, usd), *filter(None, [batches])],
    )


class _Asked(BaseException):
    """Ends the protocol at its first call, whatever errors it catches."""


class _DryRun(LiveDebate):
    first: tuple[str, Request] | None = None

    def begin_call(self, call: str, role: str, request: Request) -> CallKey:
        self.first = self.first or (role, request)
        raise _Asked

    async def until_first_call(self) -> None:
        with suppress(_Asked):
            await play(self)


def _first_request(item: WorkItem, session: Session) -> str:
    """Plays the debate up to its first call, which is not made."""
    debate = _DryRun(item, session, {}, {})
    if not any(seat_config.program for seat_config in session.job.seats.values()):  # a program words its own requests
        asyncio.run(debate.until_first_call())
    if debate.first is None:
        return first_task(debate.seed)
    role, request = debate.first
    return written_out(f"The first prompt, to the {role}", debate.seed, request.system, request.messages)


def _for_pilot(job: Job) -> Job:
    """A pilot should not take days, so it makes direct calls even where the run will use batches."""

    def direct(seat_config: SeatConfig) -> SeatConfig:
        settings = msgspec.structs.replace(seat_config.spec.settings, batch=False)
        return replace(seat_config, spec=replace(seat_config.spec, settings=settings))

    return replace(job, target=None, seats={role: direct(seat_config) for role, seat_config in job.seats.items()})


def _probe_checker(grader: Grader, queue: WorkQueue) -> list[str]:
    """A checker that passes nonsense would poison the dataset, so it is tried before any call."""
    advice = {}
    for item in islice(queue.unfinished(), _SEEDS_TO_PROBE):
        seed = msgspec.json.decode(item.seed_json, type=Seed)
        for name, answer in (("an empty answer", ""), ("the prompt itself as the answer", seed.prompt)):
            verdict = grader.probe(seed, answer)
            if verdict.status is Status.PASS:
                advice[name] = f"Your checker passes {name} (seed {seed.id}). Mend it before the run."
            elif verdict.status is Status.ERROR:
                advice[name] = f"Your checker fails on {name} (seed {seed.id}): {'; '.join(verdict.findings)}"
    return list(advice.values())


def _cost_in_run(transcript: Transcript, job: Job) -> float:
    return sum(
        seat_config.batch_pricing.cost(turn.usage)
        if (seat_config := job.seats[turn.role]).spec.settings.batch
        else turn.cost_usd
        for turn in transcript.turns
        if not turn.borrowed
    )


def _seconds(job: Job, statistics: Statistics, seconds_by_model: dict[str, float]) -> float:
    """The pilot's share of the run's time, under whichever limit is tightest."""
    hosted = all(seat_config.spec.is_hosted for seat_config in job.seats.values())
    # The user's own hardware gets no faster for being sent more calls than the pilot sent.
    limits = [
        sum(seconds_by_model.values()) / (job.concurrency if hosted else min(job.concurrency, statistics.debates))
    ]
    at_risk = 0.0  # by the average call; only so much may be in flight
    for role, use in statistics.use.items():
        # A long reply, and a prompt's bytes, are about four times the mean.
        pricing, most_tokens = job.seats[role].pricing, job.seats[role].spec.max_tokens
        read, written = (4 * tokens // max(1, use.calls) for tokens in (use.input_tokens, use.output_tokens))
        at_risk += pricing.worst(read, min(written, most_tokens)) * use.calls / max(1, statistics.calls)
    limits.append(sum(seconds_by_model.values()) * min(1, at_risk / (AT_RISK * (job.cap_usd or math.inf))))
    for alias in {seat_config.spec.alias for seat_config in job.seats.values()}:
        roles = [role for role in statistics.use if job.seats[role].spec.alias == alias]
        calls = sum(statistics.use[role].calls for role in roles)
        tokens = sum(statistics.use[role].input_tokens + statistics.use[role].output_tokens for role in roles)
        for spec in (job.seats[role].spec for role in roles[:1]):
            counted = max(tokens, calls * spec.max_tokens) if spec.provider.counts_max_tokens else tokens
            limits += [60 * calls / (spec.settings.rpm or math.inf), 60 * counted / (spec.settings.tpm or math.inf)]
    return max(limits)


def _thinking_share(job: Job, statistics: Statistics) -> float | None:
    thinking = sum(
        use.reasoning_tokens * job.seats[role].pricing.rates(0).output for role, use in statistics.use.items()
    )
    return thinking / statistics.cost_usd if statistics.cost_usd else None


def _advice(job: Job, statistics: Statistics, usd: float) -> list[str]:
    advice = []
    if statistics.passed_at_once > _TOO_EASY * statistics.checked:
        advice.append("These seeds are too easy: over 80% pass at once, so there is little to debate.")
    if (refused := statistics.stops[Stop.REFUSAL]) > _TOO_OFTEN_CUT * statistics.calls:
        advice.append(f"{refused} of {statistics.calls} calls were refused. A transcript's `detail` may say why.")
    elif statistics.verified < _TOO_HARD * statistics.checked:
        advice.append("These seeds are too hard: under 10% are ever solved, so most of the spend gives no rows.")
    if statistics.stops[Stop.CUT_OFF] > _TOO_OFTEN_CUT * statistics.calls:
        advice.append("Replies that are cut off are paid for and unusable. Raise max_tokens or lower effort.")
    if job.cap_usd is not None and usd > job.cap_usd:
        advice.append(f"budget.usd={job.cap_usd:g} would stop the run after about {job.cap_usd / usd:.0%} of it.")
    return advice

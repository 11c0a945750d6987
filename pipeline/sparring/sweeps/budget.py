"""One cap over all the jobs of a sweep.

Before jobs start, the money is divided among them, and each keeps to its share as it would to `budget.usd`. So jobs
need not talk to each other, and a killed one cannot have spent more than it was given. What a job leaves is divided
again among those that ran short.
"""

import math
import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path

import msgspec

from sparring.engine.store.files import journals_under
from sparring.records.files import locked
from sparring.runs.folder import committed_usd, settle
from sparring.runs.sweep_record import SweepRecord, read_record, write_record
from sparring.sweeps.jobs import SweepJob, SweepPlan

_LOCK = ".sweep"

# Runs these jobs. Returns, for each that its share stopped, the worst case of the call that it could not pay for.
RunJobs = Callable[[Sequence[SweepJob]], Mapping[Path, float]]


class SharedBudget:
    """Divides `budget.sweep_usd` among the jobs, and again as they end."""

    def __init__(self, sweep: SweepPlan) -> None:
        self._sweep = sweep
        own = {job.folder.resolve() for job in sweep.jobs}
        # A job that has dropped out, or whose key is missing today, was still paid for by this sweep.
        self._all = own | {(folder / name).resolve() for folder in own for name in read_record(folder).siblings}
        self._all |= {journal.parent.resolve() for out in sweep.outs for journal in journals_under(out)}
        self._former = self._all - own

    def spent_usd(self) -> float:
        return sum(map(committed_usd, self._all))

    def possible_usd(self) -> float:
        """What the jobs' own budgets would let the whole come to."""
        own = sum(max(job.cap_usd, committed_usd(job.folder)) for job in self._sweep.jobs)
        return own + sum(map(committed_usd, self._former))

    def spend(self, run_jobs: RunJobs, may_go_on: Callable[[], bool]) -> None:
        """Run every job, and then those that ran short, for as long as there is money that they can use."""
        with ExitStack() as locks:
            for out in self._sweep.outs if self._sweep.cap_usd < math.inf else ():
                locks.enter_context(locked(out / _LOCK))  # or two sweeps would each divide the same money
            jobs, short = self._sweep.jobs, dict[Path, float]()
            while jobs and may_go_on():
                self._divide(jobs)
                before = self.spent_usd()
                wanted = run_jobs(jobs)
                ended = [job for job in jobs if job.folder not in wanted]
                same_needs = all(wanted.get(job.folder) == short.get(job.folder) for job in jobs)
                stuck = same_needs and self.spent_usd() == before
                for job in jobs if stuck else ended:
                    short.pop(job.folder, None)
                if not stuck:
                    short |= wanted
                jobs = self._next(short, together=bool(ended))

    def _next(self, short: Mapping[Path, float], *, together: bool) -> list[SweepJob]:
        """When no job has handed money back, only remainders are left, and one job can use them all."""
        left = self._sweep.cap_usd - self.spent_usd()
        affordable = [job for job in self._sweep.jobs if job.folder in short and short[job.folder] <= left]
        affordable.sort(key=lambda job: committed_usd(job.folder))
        while together and len(affordable) > 1:
            spent = {job.folder: committed_usd(job.folder) for job in affordable}
            shares = levelled(left, spent, {job.folder: job.cap_usd for job in affordable})
            if all(shares[folder] - spent[folder] >= short[folder] for folder in spent):
                return affordable
            affordable.pop()
        return affordable[:1]

    def _divide(self, running: Sequence[SweepJob]) -> None:
        jobs, cap_usd = self._sweep.jobs, self._sweep.cap_usd
        with ExitStack() as locks:  # so that no job is spending an earlier share
            for job in jobs:
                locks.enter_context(locked(job.folder))
                settle(job.folder)
            spent = {job.folder: committed_usd(job.folder) for job in jobs}
            left = cap_usd - sum(spent.values()) - sum(map(committed_usd, self._former))
            caps = {job.folder: job.cap_usd for job in running}
            shares = spent | levelled(left, {folder: spent[folder] for folder in caps}, caps)
            records = {job.folder: self._record(job, shares[job.folder]) for job in jobs}
            earlier = {folder: read_record(folder) for folder in records}
            # Cuts go first, so that the shares on disk never add up to more than the cap.
            for folder in sorted(records, key=lambda folder: shares[folder] > (earlier[folder].share_usd or 0)):
                if records[folder] != earlier[folder]:
                    write_record(folder, records[folder])

    def _record(self, job: SweepJob, share_usd: float) -> SweepRecord:
        earlier, here = read_record(job.folder), job.folder.resolve()
        return msgspec.structs.replace(
            earlier,
            share_usd=None if self._sweep.cap_usd == math.inf else share_usd,
            marks=earlier.marks | job.marks,
            siblings=sorted(os.path.relpath(folder, here) for folder in self._all - {here}),
        )


def levelled(left: float, spent: Mapping[Path, float], caps: Mapping[Path, float]) -> dict[Path, float]:
    """Add `left` to what each has spent, the lowest first, so that the jobs end at equal spend or at their own caps."""

    def at(level: float) -> dict[Path, float]:
        return {folder: max(usd, min(level, caps[folder])) for folder, usd in spent.items()}

    total = sum(spent.values()) + max(0, left)
    if sum(at(math.inf).values()) <= total:
        return at(math.inf)
    low, high = 0.0, total
    while low < (middle := (low + high) / 2) < high:
        low, high = (middle, high) if sum(at(middle).values()) <= total else (low, middle)
    return at(low)

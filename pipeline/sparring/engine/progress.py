import time
from collections import Counter
from dataclasses import dataclass, field

from sparring.records.wording import duration, tally, usd

SKIPS_NAMED = 10


@dataclass
class Progress:
    """What the engine has done so far, for whoever is watching."""

    debates: int = 0
    finished: int = 0
    verified: int = 0
    target: int | None = None
    spent_usd: float = 0.0
    in_batches: int = 0  # calls that are waiting for a provider's batch
    # Of this session only:
    calls: int = 0
    calls_usd: float = 0.0
    newly_finished: int = 0
    newly_finished_usd: float = 0.0
    wanted_usd: float = 0.0  # the worst case of the costliest call that the budget turned down
    out_of_money: bool = False
    last_error: str | None = None  # of a debate that was left unfinished
    errors: Counter[str] = field(default_factory=Counter)
    waits: dict[str, str] = field(default_factory=dict)  # the models that are being waited for, each with the cause
    skipped: int = 0  # debates that were rejected or passed over
    first_skipped: list[tuple[str, str]] = field(default_factory=list)  # each with its seed's id and the cause
    _started_at: float | None = None

    def start_clock(self) -> None:
        """Once the models are loaded, so that rates and time left reflect the work alone."""
        self._started_at = time.monotonic()

    @property
    def seconds(self) -> float:
        return 0.0 if self._started_at is None else time.monotonic() - self._started_at

    @property
    def is_done(self) -> bool:
        return self.finished == self.debates if self.target is None else self.verified >= self.target

    @property
    def debates_left(self) -> float:
        left = self.debates - self.finished
        if self.target is None or not self.verified:
            return left
        return min(left, max(0, self.target - self.verified) * self.finished / self.verified)

    @property
    def seconds_left(self) -> float | None:
        return self.debates_left * self.seconds / self.newly_finished if self.newly_finished else None

    @property
    def projected_usd(self) -> float | None:
        if not self.newly_finished:
            return None
        on_open_debates = max(0.0, self.calls_usd - self.newly_finished_usd)
        to_come = self.debates_left * self.newly_finished_usd / self.newly_finished - on_open_debates
        return self.spent_usd + max(0.0, to_come)

    @property
    def done_of_goal(self) -> tuple[int, int]:
        return (self.verified, self.target) if self.target else (self.finished, self.debates)

    def lines(self) -> list[str]:
        work = f"{self.finished:,}/{self.debates:,} done, {self.verified:,} verified"
        pace = f"{self.calls:,} calls, {self.calls / max(self.seconds, 1e-3):,.1f} a second"
        if self.in_batches:
            pace += f", {self.in_batches:,} waiting in batches"
        elif (left := self.seconds_left) is not None:
            pace += f", about {duration(left)} left"
        lines = [work, pace]
        if self.spent_usd:
            projected = self.projected_usd
            lines.append(f"{usd(self.spent_usd)} spent" + (f", {usd(projected)} projected" if projected else ""))
        lines += [f"waiting for {model}: {cause}" for model, cause in self.waits.items()]
        if self.errors:
            lines.append(f"errors: {tally(self.errors)}")
        return lines

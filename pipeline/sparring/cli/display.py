"""A run's progress: a live display on a terminal, and plain periodic lines anywhere else."""

import time
from typing import Self

from rich.console import Group
from rich.live import Live
from rich.progress_bar import ProgressBar

from sparring.cli.terminal import EXIT_INTERRUPTED, plain, stderr, warn
from sparring.engine.progress import Progress
from sparring.records.wording import usd

_LINE_EVERY_S = 10


class Display:
    """Shows a run's news and progress on stderr."""

    wants_to_stop = False  # the user has Ctrl-C

    def __init__(self, *, live: bool = True) -> None:
        self._live = Live(console=stderr, auto_refresh=False, transient=True) if live and stderr.is_terminal else None
        self._next_line_at = time.monotonic() + _LINE_EVERY_S

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._live is not None:
            self._live.stop()

    def tell(self, news: str) -> None:
        warn(news, style="")

    def watch(self, progress: Progress) -> None:
        if self._live is not None:
            done, goal = (
                (progress.verified, progress.target) if progress.target else (progress.finished, progress.debates)
            )
            self._live.start()
            self._live.update(
                Group(ProgressBar(goal, done, width=60), plain(""), *map(plain, self.lines(progress))), refresh=True
            )
        elif time.monotonic() >= self._next_line_at:
            self._next_line_at = time.monotonic() + _LINE_EVERY_S
            self.tell(" | ".join(self.lines(progress)))

    def lines(self, progress: Progress) -> list[str]:
        work = f"{progress.finished:,}/{progress.debates:,} done, {progress.verified:,} verified"
        pace = f"{progress.calls:,} calls, {progress.calls / max(progress.seconds, 1e-3):,.1f} a second"
        if progress.in_batches:
            pace += f", {progress.in_batches:,} waiting in batches"
        elif (left := progress.seconds_left) is not None:
            pace += f", about {duration(left)} left"
        lines = [work, pace]
        if progress.spent_usd:
            projected = progress.projected_usd
            lines.append(f"{usd(progress.spent_usd)} spent" + (f", {usd(projected)} projected" if projected else ""))
        lines += [f"waiting for {model}: {cause}" for model, cause in progress.waits.items()]
        if progress.errors:
            lines.append(f"errors: {tally(progress.errors)}")
        return lines


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:,.1f} h"


def tally(counts: dict[str, int]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in sorted(counts.items(), key=lambda item: -item[1]) if count)


def exit_status(stopped: str | None) -> int:
    from sparring.engine.process import INTERRUPTED

    return EXIT_INTERRUPTED if stopped == INTERRUPTED else 1

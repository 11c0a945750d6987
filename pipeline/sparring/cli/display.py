"""A run's progress: a live display on a terminal, and plain periodic lines anywhere else."""

import time
from typing import Self

from rich.console import Group
from rich.live import Live
from rich.progress_bar import ProgressBar

from sparring.cli.terminal import EXIT_INTERRUPTED, plain, stderr, warn
from sparring.engine.progress import Progress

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
            done, goal = progress.done_of_goal
            self._live.start()
            self._live.update(
                Group(ProgressBar(goal, done, width=60), plain(""), *map(plain, self.lines(progress))), refresh=True
            )
        elif time.monotonic() >= self._next_line_at:
            self._next_line_at = time.monotonic() + _LINE_EVERY_S
            self.tell(" | ".join(self.lines(progress)))

    def lines(self, progress: Progress) -> list[str]:
        return progress.lines()


def exit_status(stopped: str | None) -> int:
    from sparring.engine.process import INTERRUPTED

    return EXIT_INTERRUPTED if stopped == INTERRUPTED else 1

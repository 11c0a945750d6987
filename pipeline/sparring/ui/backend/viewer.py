"""What all the tabs of one viewer share: the open runs, the saved choices and the one live debate."""

import threading
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from sparring.api.ask import LiveQuestion
from sparring.api.config import compose
from sparring.engine.store.sources import written_at
from sparring.protocols import Rules
from sparring.runs.settings import RunSettings
from sparring.runs.stored import runs_under
from sparring.ui.backend.reader import Reader
from sparring.ui.backend.settings import ViewSettings
from sparring.ui.backend.try_form import TryForm, drawn_question, save_form, saved_form

_OPEN_RUNS = 3
_SECONDS_TO_STOP = 10  # a model that is still downloading cannot be stopped


class Viewer:
    """The state behind both pages."""

    def __init__(self, settings: ViewSettings, model_overrides: Sequence[str] = ()) -> None:
        """`model_overrides` are those that made `settings.models`, for the runs that start here."""
        self.settings = settings
        self.live: LiveQuestion | None = None
        self.tried = TryForm()  # what `live` was started from
        self.question = ""
        self.reader = lru_cache(_OPEN_RUNS)(Reader)
        self._model_overrides = model_overrides
        self._lock = threading.Lock()

    def runs(self) -> list[Path]:
        """The one that was last written to comes first."""
        tried = [self.live.result.folder] if self.live and self.live.result else []
        folders = [*(Path(name).expanduser() for name in self.settings.runs), *tried]
        found = {run.resolve(): run for folder in folders for run in runs_under(folder, depth=2)}  # sweeps too
        return sorted(found.values(), key=written_at, reverse=True)

    @property
    def is_debating(self) -> bool:
        return self.live is not None and not self.live.wait(0)

    def start(self, form: TryForm) -> None:
        """Does nothing while a debate is going on, so that no second click or tab can pay for another."""
        with self._lock:
            if self.is_debating:
                return
            live = LiveQuestion([*self._model_overrides, *form.overrides(self.settings.models)])
            self.live, self.tried, self.question = live, form, question_of(form)
            live.start()

    def remember(self, form: TryForm) -> None:
        with self._lock:
            if form != saved_form():
                save_form(form)

    def stop(self) -> None:
        if self.live:
            self.live.stop()

    def close(self) -> None:
        self.stop()
        if self.live:
            self.live.wait(_SECONDS_TO_STOP)


def question_of(form: TryForm) -> str:
    return form.question.strip() if form.source == "typed" else drawn_question(*form.task())


@lru_cache(32)
def rules_of(*overrides: str) -> Rules:
    return compose("run", overrides, RunSettings).protocol

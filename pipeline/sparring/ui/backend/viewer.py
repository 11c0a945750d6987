"""What all the tabs of one viewer share: the open runs, the saved choices and the one live debate."""

import shlex
import shutil
import sys
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from msgspec.structs import replace

from sparring.api.ask import LiveQuestion, in_own_folder
from sparring.engine.store.sources import Bought, bought_in, written_at
from sparring.records import SparringError
from sparring.runs.stored import runs_under
from sparring.ui.backend.reader import Reader
from sparring.ui.backend.settings import ViewSettings
from sparring.ui.backend.try_form import TryForm, save_form, saved_form, settings_of

_OPEN_RUNS = 3
_SECONDS_TO_STOP = 10  # a model that is still downloading cannot be stopped


@dataclass(frozen=True)
class Trial:
    """The debate that was started last. It holds no copy of the form, so nothing can be started from it."""

    live: LiveQuestion
    question: str
    folder: Path
    is_typed: bool

    def command(self) -> str:
        """The same at scale, as this shell can run it. Without a checker, only the judge's marks give rows."""
        program, *words = shlex.split(self.live.command)
        is_on_path = shutil.which(program) == str(Path(sys.executable).with_name(program))
        start = [program] if is_on_path else [sys.executable, "-m", program]
        return shlex.join([*start, *words, *["judge_marks=[quality]"] * self.lacks_a_label])

    @property
    def lacks_a_label(self) -> bool:
        result, debate = self.live.result, self.live.transcript
        return bool(result and debate and debate.verified is None and not result.job.marks)


@dataclass(frozen=True)
class Forecast:
    """What Start would do with a form."""

    stored: Bought  # of the debate that the form stands for
    left_behind: Bought | None  # of the unfinished debate of the same question, which the form no longer stands for


class Viewer:
    """The state behind both pages."""

    def __init__(self, settings: ViewSettings, model_overrides: Sequence[str] = ()) -> None:
        """`model_overrides` are those that made `settings.models`, for the runs that start here."""
        self.settings = settings
        self.trial: Trial | None = None
        self.reader = lru_cache(_OPEN_RUNS)(Reader)
        self._tried: dict[Path, None] = {}
        self._model_overrides = model_overrides
        self._lock = threading.Lock()

    def runs(self) -> list[Path]:
        """The one that was last written to comes first."""
        folders = [*self._tried, *(Path(name).expanduser() for name in self.settings.runs)]
        found = {run.resolve(): run for folder in folders for run in runs_under(folder, depth=2)}  # sweeps too
        return sorted(found.values(), key=written_at, reverse=True)

    @property
    def is_debating(self) -> bool:
        return self.trial is not None and not self.trial.live.wait(0)

    def forecast(self, form: TryForm) -> Forecast:
        """It makes no call and writes nothing."""
        folder, last = self._folder_of(form), self.trial
        stored = bought_in(folder)
        if last and last.question == form.prompt() and last.folder != folder and not stored.replies:
            earlier = bought_in(last.folder)
            return Forecast(stored, earlier if earlier.replies and not last.live.transcript else None)
        return Forecast(stored, None)

    def start(self, form: TryForm, *, afresh: bool = False) -> None:
        """Refuses while a debate is going on, so that no second click or tab can pay for another."""
        with self._lock:
            folder = self._folder_of(form)
            if self.trial and self.is_debating:
                if self.trial.folder == folder:
                    return
                raise SparringError("Another tab started the debate below. Your choices are kept: Start when it ends.")
            if afresh:  # saved before any call, so that no tab can lose the way back to what is bought
                folder = self._folder_of(form := form.afresh())
                save_form(form)
            live = LiveQuestion([*self._model_overrides, *form.overrides(self.settings.models)])
            self.trial = Trial(live, form.prompt(), folder, form.source == "typed")
            self._tried[folder] = None
            live.start()

    def remember(self, form: TryForm) -> None:
        with self._lock:
            saved = saved_form()
            if (form := replace(form, attempts=saved.attempts)) != saved:
                save_form(form)

    def stop(self) -> None:
        if self.trial:
            self.trial.live.stop()

    def close(self) -> None:
        self.stop()
        if self.trial:
            self.trial.live.wait(_SECONDS_TO_STOP)

    def _folder_of(self, form: TryForm) -> Path:
        overrides = [*self._model_overrides, *form.overrides(self.settings.models, write=False), "task.count=1"]
        return Path(str(in_own_folder(settings_of(*overrides)).out))

"""Whether a run is live, done, stopped or killed, and why. Reading that leaves the run alone."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec

from sparring.engine.store.files import LOG_FILE, has_transcripts
from sparring.records.files import is_locked
from sparring.report.files import PROGRESS_FILE, Standing

_EVENT = re.compile(
    r"^\S+ \S+ \S+ (?:Started: |Ended by (?P<error>\w+)|Stopped: (?P<why>.*?)\. [\d,]+ of [\d,]+ debates? finished)",
    re.M,
)


class State(NamedTuple):
    """How a run's last session stands."""

    name: Literal["live", "done", "stopped", "killed"]
    why: str = ""  # in the log's words, which quote no prompt


def state_of(run: Path, *, has_open_session: bool = False) -> State:
    """`has_open_session` says that its journal lists debates whose results were never written."""
    if is_locked(run):
        return State("live")
    events = []
    with suppress(OSError):  # version 0.2.0 kept no log
        events = list(_EVENT.finditer((run / LOG_FILE).read_text(encoding="utf-8", errors="replace")))
    last = events[-1] if events else None
    if last and last["error"]:
        return State("stopped", f"Its last command ended on a {last['error']}, which its terminal explains.")
    if has_open_session or (last and not last["why"]):
        return State("killed", "Its process died before it could stop in good order.")
    if last:
        return State("done") if last["why"] == "All is done" else State("stopped", f"{last['why']}.")
    with suppress(OSError, msgspec.DecodeError):
        if not msgspec.json.decode((run / PROGRESS_FILE).read_bytes(), type=Standing).done:
            return State("stopped")
    return State("done" if has_transcripts(run) else "stopped")

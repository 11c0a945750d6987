"""Finding stored runs."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from sparring.engine.store.files import has_journal, has_transcripts
from sparring.records import SparringError


def runs_under(folder: Path, depth: int) -> Iterator[Path]:
    """The folder if it is a run, and otherwise the runs at most `depth` below it. They may be in progress."""
    with suppress(PermissionError):
        if has_journal(folder) or has_transcripts(folder):
            yield folder
        elif depth:
            for inner in sorted(folder.glob("*")):
                yield from runs_under(inner, depth - 1)


def runs_in(names: Sequence[str], tell: Callable[[str], None]) -> list[Path]:
    """The runs named, each once and with its transcripts written. A sweep's folder stands for the runs inside it."""
    if not names:
        raise SparringError("Name the runs, as in runs=[outputs/NAME].")
    from sparring.runs.results import recover  # it loads Arrow

    runs: dict[Path, Path] = {}
    for folder in (Path(name).expanduser() for name in names):
        found = list(runs_under(folder, depth=1))
        notes: list[str] = []
        for run in found:
            recover(run, notes.append)
        if not any(map(has_transcripts, found)):
            advice = "\n".join(notes) or "Give the folder of a run that finished some debates."
            raise SparringError(f"{folder} holds no transcripts. {advice}")
        for note in notes:
            tell(note)
        runs |= {run.resolve(): run for run in found if has_transcripts(run)}
    return list(runs.values())

import shlex
from itertools import islice
from pathlib import Path

import msgspec
from hydra.core.hydra_config import HydraConfig

from sparring.api.export import ExportSettings, export
from sparring.cli.dataset_summary import show_dataset
from sparring.cli.terminal import brief, say, warn
from sparring.curate.groups import Flip
from sparring.curate.summary import FLIPS_FILE

FLIPS_SHOWN = 10


def main(settings: ExportSettings) -> int:
    exported = export(settings, _command_of(settings), warn)
    summary = exported.summary
    say(f"Debates: {summary.debates:,}, over {summary.seeds:,} seeds. Verified: {summary.verified:,}.")
    if exported.inherited:
        kept = (f"{key}={msgspec.json.encode(value).decode()}" for key, value in exported.inherited.items())
        say(f"Kept from the runs' own settings: {' '.join(kept)}")
    if settings.recheck:
        _show_flips(summary.flips, exported.folder / FLIPS_FILE)
    say()
    show_dataset(summary, exported.folder)
    return 0


def _command_of(settings: ExportSettings) -> str:
    """The command as it was typed: Hydra's own copy has quotes added around the folders."""
    typed_as = {"runs": f"runs=[{','.join(settings.runs)}]", "out": f"out={settings.out or 'null'}"}
    overrides = [typed_as.get(override.partition("=")[0], override) for override in HydraConfig.get().overrides.task]
    return shlex.join(["sparring", "export", *overrides])


def _show_flips(count: int, path: Path) -> None:
    if not count:
        say("The recheck changed no label.")
        return
    say(f"Labels that the recheck changed: {count:,}, all listed in {path}")
    with path.open("rb") as lines:
        for line in islice(lines, FLIPS_SHOWN):
            flip = msgspec.json.decode(line, type=Flip)
            say(f"  {flip.debate_id} turn {flip.turn}: {flip.was} -> {flip.now}: {brief(flip.text)}")

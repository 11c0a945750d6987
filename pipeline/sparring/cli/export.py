import shlex
from itertools import islice
from pathlib import Path

import msgspec
from hydra.core.hydra_config import HydraConfig

from sparring.api.config import as_typed
from sparring.api.export import ExportSettings, export
from sparring.cli.dataset_summary import show_dataset
from sparring.cli.terminal import brief, say, warn
from sparring.curate.groups import Flip
from sparring.curate.summary import FLIPS_FILE

FLIPS_SHOWN = 10


def main(settings: ExportSettings) -> int:
    command = shlex.join(["sparring", "export", *map(as_typed, HydraConfig.get().overrides.task)])
    exported = export(settings, command, warn)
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


def _show_flips(count: int, path: Path) -> None:
    if not count:
        say("The recheck changed no label.")
        return
    say(f"Labels that the recheck changed: {count:,}, all listed in {path}")
    with path.open("rb") as lines:
        for line in islice(lines, FLIPS_SHOWN):
            flip = msgspec.json.decode(line, type=Flip)
            say(f"  {flip.debate_id} turn {flip.turn}: {flip.was} -> {flip.now}: {brief(flip.text)}")

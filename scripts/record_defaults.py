"""Records the prompts and dataset settings in `conf/` as the shipped ones. Run it after changing them for a release.

Until then they count as a user's own edits, and start new runs.
"""

from pathlib import Path

import msgspec

from sparring.api.config import compose
from sparring.protocols import SeatPrompts
from sparring.runs.choices import SHIPPED_FILE, TODAY, fingerprints
from sparring.runs.settings import RunSettings

PROMPTS = Path(__file__).parent.parent / "conf" / "prompts"
HEADER = b"# Fingerprints of the shipped defaults. scripts/record_defaults.py writes `today`; the rest never changes.\n"


def defaults() -> dict[str, str]:
    prompts: dict[str, SeatPrompts] = {}
    for file in sorted(PROMPTS.glob("*.yaml")):
        prompts |= msgspec.yaml.decode(file.read_bytes(), type=dict[str, SeatPrompts])
    return fingerprints({"prompts": prompts, "dataset": compose("run", [], RunSettings).dataset})


if __name__ == "__main__":
    releases = msgspec.yaml.decode(SHIPPED_FILE.read_bytes())
    SHIPPED_FILE.write_bytes(HEADER + msgspec.yaml.encode(releases | {TODAY: defaults()}))

"""What `sparring ask` and the viewer's Try page may choose from."""

import shlex
from collections.abc import Sequence
from importlib.resources import files
from typing import Any

from sparring.api.config import CONFIG_MODULE
from sparring.api.settings import RunSettings

_SAMPLES_AT_SCALE, _SEEDS_AT_SCALE = 10, 100


class AskSettings(RunSettings, frozen=True):
    answer: str | int | float | None
    checks: list[dict[str, Any]]


def protocols() -> dict[str, str]:
    """Each with what its file says of it in its first line."""
    found = sorted((file.name, file) for file in (files(CONFIG_MODULE) / "protocol").iterdir() if file.is_file())
    lines = {name.removesuffix(".yaml"): file.read_text(encoding="utf-8").partition("\n")[0] for name, file in found}
    return {name: line.removeprefix("# ").partition(" See docs/")[0] for name, line in lines.items()}


def command_at_scale(overrides: Sequence[str]) -> str:
    """It keeps the servers' addresses, which a dataset's card leaves out, and the cap, which is the user's to raise."""
    kept = [item.removeprefix("++") for item in overrides if not item.startswith(("task.count=", "samples=", "out="))]
    kept.sort(key=lambda item: not item.startswith("--"))  # Hydra refuses a flag between two settings
    more = f"samples={_SAMPLES_AT_SCALE}" if "task=file" in overrides else f"task.count={_SEEDS_AT_SCALE}"
    return shlex.join(["sparring", "run", *kept, more])

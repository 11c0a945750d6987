"""What `sparring ask` and the viewer's Try page may choose from."""

from importlib.resources import files
from typing import Any

from sparring.api.config import CONFIG_MODULE
from sparring.runs.settings import RunSettings


class AskSettings(RunSettings, frozen=True):
    answer: str | None
    checks: list[dict[str, Any]]


def protocols() -> dict[str, str]:
    """Each with what its file says of it in its first line."""
    found = sorted((file.name, file) for file in (files(CONFIG_MODULE) / "protocol").iterdir() if file.is_file())
    lines = {name.removesuffix(".yaml"): file.read_text(encoding="utf-8").partition("\n")[0] for name, file in found}
    return {name: line.removeprefix("# ").partition(" See docs/")[0] for name, line in lines.items()}

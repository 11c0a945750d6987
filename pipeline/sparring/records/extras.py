"""Optional libraries, and the line that installs each into this very environment."""

import re
import shlex
import sys
import tomllib
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from sparring.records.errors import SparringError

_PROJECT = Path(__file__).parents[3] / "pyproject.toml"  # in a checkout


def require(module: str, extra: str) -> None:
    """Refuse, with the line that installs it, when an optional library is missing."""
    package = module.partition(".")[0]
    if find_spec(package) is None or find_spec(module) is None:
        raise SparringError(f"This needs {module}, from sparring's [{extra}] extra. Install it: {install_line(extra)}")


def install_line(extra: str) -> str:
    """It names the extra's libraries and never sparring, which an index would take for a stranger's package."""
    by_uv = find_spec("pip") is None
    installer = (
        ["uv", "pip", "install", "--python", sys.executable] if by_uv else [sys.executable, "-m", "pip", "install"]
    )
    return shlex.join([*installer, *_libraries(extra)])


def _libraries(extra: str) -> list[str]:
    libraries = []
    for requirement in _declared(extra):
        own = re.fullmatch(r"sparring\[(.+)\]", requirement)
        libraries += [each for inner in own[1].split(",") for each in _libraries(inner)] if own else [requirement]
    return libraries


def _declared(extra: str) -> list[str]:
    if _PROJECT.parent.joinpath("pipeline", "sparring").is_dir():  # an editable install's metadata may be stale
        return list(tomllib.loads(_PROJECT.read_text())["project"]["optional-dependencies"][extra])
    marker = f'; extra == "{extra}"'
    return [line.removesuffix(marker) for line in metadata.requires("sparring") or () if line.endswith(marker)]

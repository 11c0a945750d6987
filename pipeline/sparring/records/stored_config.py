"""The settings that a run was last given."""

from pathlib import Path
from typing import TypeVar

import msgspec

from sparring.records.errors import SparringError

CONFIG_FILE = "config.yaml"

Part = TypeVar("Part")


def read_config(run: Path, part: type[Part]) -> Part:
    """`part` declares only what its reader needs, so that a run stored by any version can be read."""
    try:
        return msgspec.yaml.decode((run / CONFIG_FILE).read_bytes(), type=part)
    except (OSError, msgspec.DecodeError) as error:
        raise SparringError(
            f"{run / CONFIG_FILE} cannot be read ({error}). Give a run's folder, or its command again to rewrite it."
        ) from error

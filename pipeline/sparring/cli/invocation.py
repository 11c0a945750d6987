"""What the command line says beyond the config: the command itself, and whether it is one job of a sweep."""

import sys

from hydra.core.hydra_config import HydraConfig
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.types import RunMode

from sparring.api.run import public_command
from sparring.api.settings import RunSettings
from sparring.models.settings import resolve


def run_command() -> str:
    return public_command(HydraConfig.get().overrides.task)


def hosted_sweep(settings: RunSettings) -> bool | None:
    """None outside a sweep. Within one, whether all its proposers are hosted, so that its jobs share their seeds."""
    if HydraConfig.get().mode is not RunMode.MULTIRUN:
        return None
    proposers = [settings.proposer]
    for argument in sys.argv:
        if argument.startswith("proposer=") and (override := OverridesParser.create().parse_override(argument)):
            proposers += override.sweep_string_iterator() if override.is_sweep_override() else []
    return all(resolve(name, settings.models).is_hosted for name in proposers)

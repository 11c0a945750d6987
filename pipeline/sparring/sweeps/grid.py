"""The jobs that a sweep's overrides stand for."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeVar

from hydra.core.config_loader import ConfigLoader
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.errors import HydraException
from omegaconf import DictConfig, OmegaConf

from sparring.api.config import for_hydra
from sparring.records import SparringError

MOST_JOBS = 500
T = TypeVar("T")


@dataclass(frozen=True)
class Cell:
    """One combination of the swept values."""

    overrides: list[str]
    swept: dict[str, str]  # the values that differ from job to job, by key
    config: DictConfig | None  # None when it cannot be composed
    problem: str | None = None

    @property
    def label(self) -> str:
        return " ".join(f"{key}={value}" for key, value in self.swept.items()) or "the only job"


class Grid:
    """A sweep as Hydra composed it, and its cells in the order of Hydra's own sweeper."""

    def __init__(self, config: DictConfig, loader: ConfigLoader) -> None:
        self.config, self.loader = config, loader
        self.cells = _limited(_cells(list(config.hydra.overrides.task), config, {}, config, loader))
        if not self.cells:
            raise SparringError("The sweep has no job: one of its ranges or patterns is empty.")


def _limited(jobs: Iterator[T]) -> list[T]:
    first = list(itertools.islice(jobs, MOST_JOBS + 1))
    if len(first) > MOST_JOBS:
        raise SparringError(f"A sweep may have {MOST_JOBS} jobs, and this one has more. Split it.")
    return first


def _cells(
    given: list[str], preset: DictConfig, swept: dict[str, str], sweep: DictConfig, loader: ConfigLoader
) -> Iterator[Cell]:
    axes = _axes([*_left_to(preset, given), *given], loader)
    for combination in _limited(itertools.product(*axes.values())):
        overrides = list(combination)
        values = swept | {key: _value(item) for key, item in zip(axes, overrides, strict=True) if len(axes[key]) > 1}
        try:
            config = loader.load_sweep_config(sweep, overrides)
        except HydraException as error:
            problem = " ".join(str(error).partition("Config search path")[0].split())
            yield Cell(overrides, values, None, problem or repr(error.__cause__))
            continue
        if _left_to(config, overrides):  # presets are themselves swept, and this one has axes of its own
            yield from _cells(overrides, config, values, sweep, loader)
        else:
            yield Cell(overrides, values, OmegaConf.masked_copy(config, [str(k) for k in config if k != "hydra"]))


def _left_to(preset: DictConfig, given: list[str]) -> list[str]:
    """The preset's axes, but for those that the command line sets."""
    taken = set(map(_key, given))
    params = OmegaConf.select(preset, "hydra.sweeper.params") or {}
    return [for_hydra(f"{key}={value}", sweeping=True) for key, value in params.items() if _key(key) not in taken]


def _axes(overrides: list[str], loader: ConfigLoader) -> dict[str, list[str]]:
    try:
        parsed = OverridesParser.create(loader).parse_overrides(overrides)
    except HydraException as error:
        raise SparringError(str(error)) from error
    axes = {}
    for line, override in zip(overrides, parsed, strict=True):
        if not override.is_sweep_override():
            axes[_key(line)] = [line]
        elif override.is_discrete_sweep():
            values = itertools.islice(override.sweep_string_iterator(), MOST_JOBS + 1)
            axes[_key(line)] = [f"{override.get_key_element()}={value}" for value in values]
        else:
            raise SparringError(f"{line} is not a list of values. Give them as key=a,b or key=range(1,4).")
    return axes


def _key(override: str) -> str:
    return override.partition("=")[0].lstrip("+")


def _value(override: str) -> str:
    return override.partition("=")[2].strip("'\"")

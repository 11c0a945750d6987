"""A user's own protocol: an async function of the debate and its options, named in the config."""

import inspect
import pkgutil
import runpy
from collections.abc import Awaitable, Callable
from functools import cache
from pathlib import Path
from typing import Any, cast

from sparring.protocols.debate import Debate
from sparring.protocols.rules import Role, Rules, SeatName, require_distinct
from sparring.records import Outcome, SparringError


class Custom(Rules, frozen=True, tag="custom"):
    function: str
    seats: dict[SeatName, Role]
    options: dict[str, Any]

    def __post_init__(self) -> None:
        require_distinct(list(self.seats))
        _load(self.function, Path.cwd())

    def roles(self) -> dict[str, Role]:
        return self.seats

    async def play(self, debate: Debate) -> Outcome:
        outcome = await _load(self.function, Path.cwd())(debate, **self.options)
        if not isinstance(outcome, Outcome):
            raise SparringError(f"{self.function} returned {outcome!r:.80}; it must return a sparring.Outcome.")
        return outcome


@cache
def _load(name: str, folder: Path) -> Callable[..., Awaitable[object]]:
    place, _, attribute = name.rpartition(":")
    try:
        found = runpy.run_path(str(folder / place))[attribute] if place.endswith(".py") else pkgutil.resolve_name(name)
    except Exception as error:  # the user's module may raise anything
        raise ValueError(f"{name} cannot be loaded ({error!r}). Give FILE.py:FUNCTION or MODULE:FUNCTION") from error
    if not inspect.iscoroutinefunction(found):
        raise ValueError(f"{name} must be defined as `async def {attribute}(debate)`")
    return cast(Callable[..., Awaitable[object]], found)

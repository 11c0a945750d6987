import inspect
from collections.abc import Awaitable, Callable
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, cast

import msgspec

from sparring.protocols.debate import Debate, Role, Rules, SeatName, require_distinct
from sparring.records import Outcome, SparringError
from sparring.records.digest import digest
from sparring.records.from_python import is_pickled
from sparring.records.user_code import load_user_code


class Custom(Rules, frozen=True, tag="custom", dict=True):
    """A user's own protocol: an async function of the debate and its options, named in the config."""

    function: str
    seats: Annotated[dict[SeatName, Role], msgspec.Meta(min_length=1)]
    options: dict[str, Any]
    version: str = ""  # of its source file, so that an edited protocol is another run

    def __post_init__(self) -> None:
        require_distinct(list(self.seats))
        file = Path(self._function.__code__.co_filename)
        source = load_user_code(self.function).source if is_pickled(self.function) else file.read_bytes()
        msgspec.structs.force_setattr(self, "version", digest(source)[:8])

    @cached_property
    def _function(self) -> Callable[..., Awaitable[object]]:
        return _load(self.function)

    def roles(self) -> dict[str, Role]:
        return self.seats

    async def play(self, debate: Debate) -> Outcome:
        outcome = await self._function(debate, **self.options)
        if not isinstance(outcome, Outcome):
            raise SparringError(f"{self.function} returned {outcome!r:.80}; it must return a sparring.Outcome.")
        return outcome


def _load(name: str) -> Callable[..., Awaitable[object]]:
    try:
        found = load_user_code(name).found
    except SparringError as error:
        raise ValueError(str(error)) from error
    if found is None:
        raise ValueError(f"{name} cannot be loaded: its file has no such name")
    if not inspect.iscoroutinefunction(found):
        raise ValueError(f"{name} must be defined as `async def {name.rpartition(':')[2]}(debate)`")
    return cast(Callable[..., Awaitable[object]], found)

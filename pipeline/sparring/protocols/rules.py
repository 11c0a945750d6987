from collections.abc import Mapping, Sequence
from typing import Annotated, ClassVar, Literal

import msgspec

from sparring.protocols.debate import Debate
from sparring.records import Count, Outcome, Settings

MARKER = "marker"  # the seat in which the judge marks a finished debate

Fallback = Literal["proposer", "critic", "judge"]
Criterion = Literal["coherence", "quality", "resolution", "diversity"]
Times = Annotated[int, msgspec.Meta(ge=0)]
SeatName = Annotated[str, msgspec.Meta(pattern=r"^[A-Za-z_][\w -]*$")]


class Role(Settings, frozen=True):
    """What a protocol wants of one seat."""

    prompt: str  # its name under `prompts`
    plays: Fallback  # whose model it takes when `seats` does not name one
    slots: dict[str, str] = msgspec.field(default_factory=dict)  # fill its system prompt
    temperature: float | None = None  # these two apply where the model's own settings are silent
    max_tokens: int | None = None


class Rules(Settings, frozen=True, tag_field="name"):
    """A protocol's settings. These three belong to every protocol, so that a sweep can set them throughout."""

    max_turns: Count
    max_seconds: Annotated[float, msgspec.Meta(gt=0)] | None
    referee: bool

    marks: ClassVar[tuple[Criterion, ...]] = ("quality",)  # what the judge marks by default on open questions

    @property
    def name(self) -> str:
        return str(self.__struct_config__.tag)

    def fewest_turns(self) -> int:
        """That can give an answer."""
        return 1

    def roles(self) -> Mapping[str, Role]:
        """By seat name, the one that speaks first at the top."""
        raise NotImplementedError

    async def play(self, debate: Debate) -> Outcome:
        raise NotImplementedError


def require_distinct(seats: Sequence[str]) -> None:
    taken = {MARKER}
    for seat in seats:
        if seat in taken:
            raise ValueError(f"two seats would be named {seat!r}")
        taken.add(seat)

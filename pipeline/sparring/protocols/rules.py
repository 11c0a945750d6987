from typing import ClassVar

from sparring.protocols.debate import Debate
from sparring.records import Count, Outcome, Settings


class Rules(Settings, frozen=True, tag_field="name"):
    """A protocol's settings. These two belong to every protocol, so that a sweep can set them throughout."""

    max_turns: Count
    referee: bool

    roles: ClassVar[tuple[str, ...]]

    @property
    def name(self) -> str:
        return str(self.__struct_config__.tag)

    async def play(self, debate: Debate) -> Outcome:
        raise NotImplementedError

"""A seat's program as the config describes it."""

from typing import Annotated, Any

import msgspec

from sparring.records import Count, Settings


class ProgramSettings(Settings, frozen=True):
    """The defaults are here and not in `conf/`, so that a seat needs only its `module`."""

    module: str | None = None  # one of DSPy's by name, FILE.py:NAME, or a saved program's folder; None is a plain seat
    inner: "ProgramSettings | None" = None  # what Refine or BestOfN tries
    tools: tuple[str, ...] = ()
    options: dict[str, Any] = msgspec.field(default_factory=dict)  # for the module's constructor
    state: str | None = None  # a .json file from `program.save`
    # These bound one turn, with every module nested in it.
    max_calls: Count = 32
    max_tool_calls: Count = 16
    max_characters: Count = 200_000  # of one call
    max_tool_seconds: Annotated[float, msgspec.Meta(gt=0, le=86_400)] = 120  # for one use

    def __post_init__(self) -> None:
        if self.inner and self.inner != msgspec.structs.replace(self.inner, **_usual_limits()):
            raise ValueError("the limits bound the whole turn, so give them outside `inner`")


def _usual_limits() -> dict[str, float]:
    usual = ProgramSettings()
    return {name: getattr(usual, name) for name in usual.__struct_fields__ if name.startswith("max_")}

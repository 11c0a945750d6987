from typing import Annotated

import msgspec

Count = Annotated[int, msgspec.Meta(ge=1)]
RandomSeed = Annotated[int, msgspec.Meta(ge=0, lt=2**32)]
Share = Annotated[float, msgspec.Meta(ge=0, le=1)]


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A typed part of the config. The class gives types and ranges; the values live in `conf/`."""

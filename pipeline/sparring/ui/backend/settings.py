"""The settings of `sparring view`."""

from typing import Annotated

import msgspec

from sparring.models.settings import ModelSettings
from sparring.records import Settings


class ViewSettings(Settings, frozen=True):
    """The settings of `view`."""

    runs: list[str]
    port: Annotated[int, msgspec.Meta(ge=0, le=65_535)]
    models: dict[str, ModelSettings]

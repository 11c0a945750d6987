from typing import Annotated

import msgspec

from sparring.learn.tuning.settings import Optimizer, SeedCounts
from sparring.runs.settings import RunSettings


class OptimizeSettings(RunSettings, frozen=True):
    """The settings of `optimize`, apart from its code so that a mistake in them is answered at once."""

    optimizer: Optimizer
    tune: Annotated[list[str], msgspec.Meta(min_length=1)] | None
    writer: str | None
    trainset: str | None
    seeds: SeedCounts

    def __post_init__(self) -> None:
        unusable = {"proposals": self.proposals, "target.verified": self.target.verified}
        for name, value in (unusable | {"executor": self.executor != "local"}).items():
            if value:
                raise ValueError(f"{name} is a setting of `run`, which `optimize` cannot follow. Leave it out")

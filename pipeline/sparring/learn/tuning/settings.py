"""The `optimizer` group of the config, and how many seeds an optimisation uses."""

from typing import Annotated

import msgspec

from sparring.records import Count, Settings

Demonstrations = Annotated[int, msgspec.Meta(ge=0, le=32)]
Several = Annotated[int, msgspec.Meta(ge=2, le=100)]
SeedCount = Annotated[int, msgspec.Meta(ge=2, le=5000)]


class SeedCounts(Settings, frozen=True):
    """How many seeds to tune on and to hold out. None takes the usual number."""

    tuning: SeedCount | None
    held_out: SeedCount | None


class _Optimizer(Settings, frozen=True, tag_field="name"):
    @property
    def name(self) -> str:
        return str(self.__struct_config__.tag)


class Bootstrap(_Optimizer, frozen=True, tag="bootstrap"):
    """BootstrapFewShot: adds verified replies as demonstrations."""

    demonstrations: Annotated[int, msgspec.Meta(ge=1, le=32)]


class Mipro(_Optimizer, frozen=True, tag="mipro"):
    """MIPROv2: searches over instructions and demonstrations together."""

    demonstrations: Demonstrations
    candidates: Several
    trials: Count


class Simba(_Optimizer, frozen=True, tag="simba"):
    """SIMBA: adds rules and demonstrations where samples of a seed differ most."""

    demonstrations: Demonstrations
    candidates: Several
    steps: Count
    batch: Count


class Copro(_Optimizer, frozen=True, tag="copro"):
    """COPRO: rewrites the best instructions so far."""

    candidates: Several
    steps: Count


class Gepa(_Optimizer, frozen=True, tag="gepa"):
    """GEPA: rewrites instructions from feedback on debates."""

    debates: Count
    batch: Count


Optimizer = Bootstrap | Mipro | Simba | Copro | Gepa

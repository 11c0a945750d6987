"""The settings of `finetune`."""

from typing import Annotated, Literal

import msgspec

from sparring.records import Count, RandomSeed, Settings
from sparring.tasks import Task

Rate = Annotated[float, msgspec.Meta(gt=0, le=1)]


class SftSettings(Settings, frozen=True):
    """`sft`."""

    view: Literal["sft", "reasoning"]
    epochs: Annotated[float, msgspec.Meta(ge=0, le=1000)]
    learning_rate: Rate


class PreferenceSettings(Settings, frozen=True):
    """`preference`."""

    method: Literal["dpo", "kto"] | None
    epochs: Annotated[float, msgspec.Meta(gt=0, le=1000)]
    learning_rate: Rate
    beta: Annotated[float, msgspec.Meta(gt=0, le=100)]
    sft_weight: Annotated[float, msgspec.Meta(ge=0, le=100)]


class Training(Settings, frozen=True):
    """With the data, these decide the student's weights."""

    student: Annotated[str, msgspec.Meta(min_length=1)]
    seed: RandomSeed
    kinds: Annotated[list[str], msgspec.Meta(min_length=1)] | None
    batch_size: Count
    max_length: Count
    lora_rank: Annotated[int, msgspec.Meta(ge=1, le=1024)]
    sft: SftSettings
    preference: PreferenceSettings

    def stages(self) -> dict[str, str]:
        """Each method, in order, and the view that it reads."""
        stages: dict[str, str] = {"sft": self.sft.view} if self.sft.epochs else {}
        return stages | ({self.preference.method: self.preference.method} if self.preference.method else {})


class ScoreSettings(Settings, frozen=True):
    """`score`."""

    count: Annotated[int, msgspec.Meta(ge=0)]
    seed: RandomSeed
    max_tokens: Count
    checker: str | None
    check_kinds: tuple[str, ...] = ()


class FinetuneSettings(Training, frozen=True):
    """The settings of `finetune`."""

    runs: list[str]
    out: str | None
    score: ScoreSettings
    task: Task | None = None

"""What `conf/dataset/` may say. Each setting is explained there."""

from fnmatch import fnmatchcase
from typing import Annotated, Literal

import msgspec

from sparring.protocols import Criterion
from sparring.records import Count, Outcome, Settings, Share

Kind = Literal["dialogue", "answer", "revision", "critique", "defence", "reasoning", "prompt"]
Format = Literal["openai", "sharegpt"]
Quota = Annotated[int, msgspec.Meta(ge=0)]
Similarity = Annotated[float, msgspec.Meta(ge=0.5, le=1)]


class DialogueSettings(Settings, frozen=True):
    """`dataset.dialogues`."""

    seats: list[str] | None
    unverified: bool


class ReviewSettings(Settings, frozen=True):
    """`dataset.review`."""

    request: str
    approval: str
    objection: str


class ReasoningSettings(Settings, frozen=True):
    """`dataset.reasoning`."""

    format: Literal["auto", "fields", "tags", "plain"]


class SplitSettings(Settings, frozen=True):
    """`dataset.splits`."""

    validation: Share
    test: Share
    group_by: str | None
    hold_out: list[str]

    def __post_init__(self) -> None:
        if self.validation + self.test > 1:
            raise ValueError("validation and test add up to more than 1")


class FilterSettings(Settings, frozen=True):
    """`dataset.filters`."""

    models: list[str] | None
    outcomes: list[Outcome] | None
    pass_rate: tuple[Share, Share] | None
    approved: bool
    min_marks: dict[Criterion, Share | None]
    evaluation_sets: list[str]
    overlap: Similarity
    tokenizer: str | None
    min_tokens: Count | None
    max_tokens: Count | None
    max_length: Count | None
    near_duplicate: Similarity | None
    seeds_per_answer: Count | None
    seeds_per_opening: Count | None
    rows_per_seed: Count | None
    pairs_per_seed: Count | None
    balance: bool
    kind_quota: dict[Kind, Quota]
    constraint_quota: dict[str, Quota]
    custom: list[str]

    def __post_init__(self) -> None:
        if self.limits_length and self.tokenizer is None:
            raise ValueError("min_tokens, max_tokens and max_length count tokens, so name a tokenizer too")
        if self.pass_rate and self.pass_rate[0] > self.pass_rate[1]:
            raise ValueError("pass_rate is [LEAST, MOST], and its first number is above its second")
        if self.min_tokens and self.max_tokens and self.min_tokens > self.max_tokens:
            raise ValueError("min_tokens is above max_tokens")

    def allows(self, model: str) -> bool:
        return self.models is None or any(fnmatchcase(model, pattern) for pattern in self.models)

    @property
    def limits_length(self) -> bool:
        return bool(self.min_tokens or self.max_tokens or self.max_length)


class DatasetSettings(Settings, frozen=True):
    """`dataset`."""

    views: Annotated[list[str], msgspec.Meta(min_length=1)]
    system: str | None
    target: Literal["answer", "worked"]
    format: Format | list[Format] | None
    license: str | None
    hard_negatives: bool
    license_name: Annotated[str, msgspec.Meta(pattern=r"^[a-z0-9.-]+$")] | None
    dialogues: DialogueSettings
    review: ReviewSettings
    reasoning: ReasoningSettings
    splits: SplitSettings
    filters: FilterSettings
    reject_disputed: bool = False

    @property
    def user_code(self) -> list[str]:
        return [*(name for name in self.views if ":" in name), *self.filters.custom]

    @property
    def formats(self) -> set[Format]:
        return {self.format} if isinstance(self.format, str) else set(self.format or ())

"""The hosted models that the stand-in serves: a selection of those current in January 2027."""

from typing import NamedTuple


class Model(NamedTuple):
    version: float
    input: float  # USD per million tokens, at the lowest tier of prompt length
    output: float
    cache_read: float  # a multiple of the input price
    cache_minimum: int = 1024
    context: int = 400_000
    longest_reply: int = 128_000
    always_thinks: bool = False


MODELS = {
    "claude-fable-5-2": Model(5.2, 8, 40, 0.025, 512, 1_000_000, always_thinks=True),
    "claude-opus-5-6": Model(5.6, 4, 20, 0.05, 512, 1_000_000, always_thinks=True),
    "claude-opus-5": Model(5.0, 5, 25, 0.1, 512, 1_000_000),
    "claude-opus-4-6": Model(4.6, 5, 25, 0.1, 4096, 1_000_000),
    "claude-sonnet-5-6": Model(5.6, 2, 10, 0.05, 1024, 1_000_000, always_thinks=True),
    "claude-sonnet-5": Model(5.0, 2, 10, 0.1, 1024, 1_000_000),
    "claude-sonnet-4-6": Model(4.6, 3, 15, 0.1, 1024, 1_000_000, 64_000),
    "claude-haiku-5-5": Model(5.5, 0.1, 0.5, 0.1, 1024, 200_000, 64_000),
    "claude-haiku-4-5": Model(4.5, 1, 5, 0.1, 4096, 200_000, 64_000),
    "gpt-6.3-astra": Model(6.3, 8, 40, 0.05, always_thinks=True),
    "gpt-6.2-sol": Model(6.2, 2, 10, 0.05, always_thinks=True),
    "gpt-6.1-terra": Model(6.1, 1, 5, 0.05),
    "gpt-6-luna": Model(6.0, 0.1, 0.5, 0.1),
    "gpt-5.6-sol": Model(5.6, 5, 30, 0.1),
    "gpt-5.5": Model(5.5, 5, 30, 0.1),
    "gpt-5.4": Model(5.4, 2.5, 15, 0.1),
    "gpt-5.4-mini": Model(5.4, 0.75, 4.5, 0.1),
    "gpt-4.1": Model(4.1, 2, 8, 0.25, longest_reply=32_768),
}
FAMILIES = {"anthropic": "claude-", "openai": "gpt-"}
SELF_HOSTED = Model(0, 0, 0, 0, context=131_072)


def is_hosted(model_id):
    return model_id.startswith(tuple(FAMILIES.values())) and not model_id.startswith("gpt-oss")


def served(dialect):
    return [model_id for model_id in MODELS if model_id.startswith(FAMILIES[dialect])]


def model_of(call):
    return MODELS.get(call.model, SELF_HOSTED)

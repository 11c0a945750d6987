"""Reads `conf/providers.yaml` and `conf/accepts.yaml`: where each provider is, and what its models accept."""

import re
from fnmatch import fnmatchcase
from importlib.resources import files
from typing import Any, Literal, TypeVar

import msgspec

from sparring.records import Settings, SparringError

Effort = Literal["off", "minimal", "low", "medium", "high", "xhigh", "max"]
RateUnit = Literal["requests", "tokens", "input", "output"]
Data = TypeVar("Data")


class Accepts(Settings, frozen=True):
    """What a model accepts. The defaults suit an unknown model on a server that speaks Chat Completions."""

    efforts: tuple[Effort | Literal[False], ...] | None = None  # None lets the server judge; YAML reads `off` as false
    thinks: bool = False  # when it is given no effort
    temperature: Literal["always", "never", "without_thinking"] = "always"
    json_schema: bool = True
    images: bool = True
    webp: bool = True  # or such an image is sent as PNG
    extra_tokens_an_image: int = 0  # beyond the bound that holds for other models
    limit_field: Literal["max_tokens", "max_completion_tokens"] = "max_tokens"
    body: dict[str, Any] = msgspec.field(default_factory=dict)  # more fields for every request


class Cloud(Settings, frozen=True):
    """How a cloud's address is found, and how one signs in to it without a key."""

    client: str
    variables: tuple[str, ...]  # that give its address, the usual one first
    sign_in: str  # the command for a person
    identity_env: str = ""  # when this is set, only the credentials in the environment are tried
    regional_surcharge: float = 1
    chat_path: str = ""  # of its Chat Completions, where lm15 has no client for them
    publisher: str = ""  # for a model's name that has none


class Provider(Settings, frozen=True):
    """Where a provider is, which API it speaks, and how it counts."""

    base_url: str = ""
    base_url_env: str | None = None
    key_envs: tuple[str, ...] = ()
    cloud: Cloud | None = None
    claude: "Provider | None" = None
    dialect: Literal["anthropic", "chat", "local"] = "chat"
    thinking_format: Literal["reasoning_effort", "openrouter", "deepseek"] = "reasoning_effort"
    stream_options: bool = True
    has_batches: bool = False
    max_tokens: int = 8192
    accepts: dict[str, Any] = msgspec.field(default_factory=dict)
    price_list: str | None = None  # its name in genai-prices; None where the user runs the model
    priced_by_maker: tuple[str, ...] = ()  # it resells `MAKER/MODEL` at these makers' own prices
    surcharges: dict[str, float] = msgspec.field(default_factory=dict)  # by the tier or region that a reply names
    errors_are_free: bool = False  # those that come with status 200
    uncapped_reasoning_tokens: int = 0  # allowed for in a call's worst case where max_tokens may not cover them
    counts_max_tokens: bool = False  # against its rate limit, however short the reply
    # Of its limits a minute. `{}` stands for `limit` or `remaining`.
    rate_headers: dict[RateUnit, str] = msgspec.field(default_factory=dict)

    @property
    def variables(self) -> tuple[str | None, ...]:
        return (*self.key_envs, self.base_url_env, *(self.cloud.variables if self.cloud else ()))


class _Rule(Settings, frozen=True):
    accepts: dict[str, Any]
    models: tuple[str, ...] = ("*",)
    providers: tuple[str, ...] | None = None


def _read(name: str, kind: type[Data]) -> Data:
    try:
        return msgspec.yaml.decode((files("sparring.conf") / name).read_bytes(), type=kind)
    except msgspec.DecodeError as error:
        raise SparringError(f"conf/{name}: {error}") from error


PROVIDERS = _read("providers.yaml", dict[str, Provider])
_RULES = _read("accepts.yaml", dict[str, list[_Rule]])["rules"]


def provider_of(name: str, model: str) -> Provider:
    provider = PROVIDERS[name]
    return provider.claude if provider.claude and "claude" in model.lower() else provider


def accepted_by(provider: str, model: str, given: dict[str, Any]) -> Accepts:
    """Raises msgspec.ValidationError."""
    # Resellers put their own prefixes on a name, as in `us.anthropic.claude-…` and `anthropic/claude-…`.
    names = [model[start.end() :].lower().replace(".", "-") for start in re.finditer(r"^|[/.]", model)]
    fields = dict(provider_of(provider, model).accepts)
    for rule in _RULES:
        is_for_provider = rule.providers is None or provider in rule.providers
        if is_for_provider and any(fnmatchcase(name, pattern) for pattern in rule.models for name in names):
            fields |= rule.accepts
    return msgspec.convert(fields | given, Accepts)

"""A model as the config describes it, and the address and key that follow from that."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

import msgspec

from sparring.models.providers import PROVIDERS, Accepts, Cloud, Effort, Provider, accepted_by, provider_of
from sparring.models.students import StudentCard, card_of
from sparring.records import Count, Settings, SparringError
from sparring.records.secrets import protect

Positive = Annotated[float, msgspec.Meta(gt=0, le=1e15)]
Usd = Annotated[float, msgspec.Meta(ge=0)]

_OLLAMA_PORT = 11434
_TOKENS_TO_THINK, _TOKENS_TO_THINK_A_LITTLE = 4096, 2048
_TIMEOUT_S, _SLOW_TOKENS_A_SECOND = 600, 35
_SMALL_SIZE = re.compile(r"[-:_](\d{2,3}m|[0-2](\.\d+)?b)\b", re.IGNORECASE)  # under 3 billion parameters, by its name
# In extra_body, these would change what a call can cost without the budget knowing.
_COST_FIELDS = {
    "max_tokens",
    "max_completion_tokens",
    "max_output_tokens",
    "n",
    "best_of",
    "model",
    "messages",
    "stream",
}
_PRICE_FIELDS = {"service_tier", "cache_control", "speed", "inference_geo", "tools", "web_search_options", "models"}


class Price(Settings, frozen=True):
    """USD per million tokens."""

    input: Usd
    output: Usd


class ModelSettings(Settings, frozen=True):
    """The defaults are here and not in `conf/`, so that a new alias needs only its `id`."""

    id: str
    base_url: str | None = None
    key_env: str | None = None
    max_tokens: Count | None = None
    temperature: Annotated[float, msgspec.Meta(ge=0, le=2)] | None = None
    effort: Effort | Literal[False] | None = None
    extra_body: dict[str, Any] = msgspec.field(default_factory=dict)
    short_prompts: bool | None = None
    json_mode: bool = True
    context: Count | None = None
    rpm: Positive | None = None
    tpm: Positive | None = None
    price: Price | None = None
    batch: bool = False
    timeout_s: Annotated[float, msgspec.Meta(gt=0, le=86_400)] | None = None
    patience_s: Positive | None = None
    model: str | None = None  # the one behind a deployment's name
    accepts: dict[str, Any] = msgspec.field(default_factory=dict)


@dataclass(frozen=True)
class ModelSpec:
    """A model, resolved: everything needed to call it."""

    alias: str
    settings: ModelSettings
    provider_name: str
    name: str

    @property
    def model(self) -> str:
        """What it is, where `name` is what its server calls it."""
        return self.settings.model or self.name

    @cached_property
    def provider(self) -> Provider:
        return provider_of(self.provider_name, self.model)

    @cached_property
    def accepts(self) -> Accepts:
        return accepted_by(self.provider_name, self.model, self.settings.accepts)

    @property
    def is_local(self) -> bool:
        return self.provider.dialect == "local"

    @property
    def is_hosted(self) -> bool:
        return self.provider.price_list is not None

    @cached_property
    def student(self) -> StudentCard | None:
        return card_of(self.name) if self.is_local else None

    @property
    def max_tokens(self) -> int:
        """A hosted provider's default has room to think already."""
        return self.settings.max_tokens or self.provider.max_tokens + (0 if self.is_hosted else self.room_to_think)

    @property
    def timeout_s(self) -> float:
        return self.settings.timeout_s or max(_TIMEOUT_S, self.max_tokens // _SLOW_TOKENS_A_SECOND)

    @property
    def short_prompts(self) -> bool:
        if self.settings.short_prompts is not None:
            return self.settings.short_prompts
        return not self.is_hosted and _SMALL_SIZE.search(self.student.base if self.student else self.name) is not None

    @property
    def json_mode(self) -> bool:
        return self.settings.json_mode and self.accepts.json_schema and not self.is_local

    @property
    def effort(self) -> str | None:
        if self.settings.effort is None or self.accepts.efforts == ():
            return None
        return self.settings.effort or "off"  # YAML reads a bare `off` as false

    @property
    def thinks(self) -> bool:
        return self.accepts.thinks if self.effort is None else self.effort != "off"

    @property
    def room_to_think(self) -> int:
        """A provider counts thinking against max_tokens."""
        if not self.thinks:
            return 0
        return _TOKENS_TO_THINK_A_LITTLE if self.effort in ("minimal", "low") else _TOKENS_TO_THINK

    @property
    def price_is_for_extras(self) -> bool:
        """Whether `price` was given for something dearer that `extra_body` asks for."""
        return not _PRICE_FIELDS.isdisjoint(self.settings.extra_body)

    @property
    def thinks_by_max_tokens(self) -> bool:
        """OpenRouter turns an effort into a share of max_tokens, so a lower limit would change the reply."""
        return self.provider.thinking_format == "openrouter" and (
            self.effort is not None or "reasoning" in self.settings.extra_body
        )

    @property
    def takes_temperature(self) -> bool:
        return self.accepts.temperature == "always" or (self.accepts.temperature != "never" and not self.thinks)

    @property
    def temperature(self) -> float | None:
        return self.settings.temperature if self.takes_temperature else None

    def unsent_settings(self) -> list[str]:
        """Those that were given but that this model would refuse or ignore."""
        names = ("temperature", "effort")
        return [name for name in names if getattr(self.settings, name) is not None and getattr(self, name) is None]

    def identity(self) -> dict[str, Any]:
        """What decides its replies. Two runs that differ here cannot share a folder."""
        names = ("id", "temperature", "effort", "extra_body", "json_mode")
        used = {"weights": self.student and self.student.weights, "model": self.settings.model}
        optional = {name: value for name, value in used.items() if value}
        return {name: getattr(self.settings, name) for name in names} | {"short_prompts": self.short_prompts} | optional

    def override(self, setting: str) -> str:
        """How the user would set one of its settings on the command line."""
        if self.alias == self.settings.id:
            return f"(under an alias: models.NAME.id={self.settings.id}) models.NAME.{setting}"
        return f"models.{self.alias}.{setting}"


@dataclass(frozen=True)
class Access:
    """A model's address and key."""

    base_url: str
    key_env: str | None
    key: str | None = field(repr=False)
    signs_in: bool = False  # to a cloud, in place of a key
    endpoint: str | None = None  # of a cloud, where the user gave one

    @property
    def is_anonymous(self) -> bool:
        return self.key is None and not self.signs_in

    @property
    def root(self) -> str:
        """Where Ollama's own API starts."""
        return self.base_url.removesuffix("/v1")


def resolve(name: str, aliases: Mapping[str, ModelSettings]) -> ModelSpec:
    """The model behind an alias or a `provider/model`."""
    settings = aliases.get(name) or ModelSettings(id=name)
    provider, _, model = settings.id.partition("/")
    if provider not in PROVIDERS or not model:
        raise SparringError(
            f"{settings.id!r} is not a model. Give an alias ({', '.join(aliases)}) or provider/model, "
            f"where the provider is one of {', '.join(PROVIDERS)}."
        )
    spec = ModelSpec(name, settings, provider, model)
    _require_accepted(spec)
    if settings.base_url:
        _require_plain_url(settings.base_url, spec.override("base_url"))
    if settings.batch and not spec.provider.has_batches:
        raise SparringError(f"{spec.override('batch')}: only anthropic and openai models have a batch API.")
    if settings.price is None and (dearer := sorted(_PRICE_FIELDS & (spec.accepts.body | settings.extra_body).keys())):
        raise SparringError(
            f"{dearer[0]} changes the price. Give the dearest as {spec.override('price')}.input and .output."
        )
    if hidden := sorted(_COST_FIELDS & (spec.accepts.body | settings.extra_body).keys()):
        raise SparringError(f"{spec.override('extra_body')} may not set {hidden[0]}: the budget could not count it.")
    return spec


def access_to(spec: ModelSpec) -> Access:
    """A provider's key goes only to that provider's own address, or where its base-URL variable points."""
    provider, given = spec.provider, spec.settings.base_url
    address = given or _base_url_from_environment(provider)
    elsewhere = spec.is_hosted and given is not None and _origin(given) != _origin(provider.base_url)
    key_envs = (spec.settings.key_env,) if spec.settings.key_env else () if elsewhere else provider.key_envs
    key_env, key = _key_in(key_envs)
    if key is None and (spec.settings.key_env or (key_envs and spec.is_hosted and not provider.cloud)):
        raise SparringError(f"{spec.settings.id} needs a key: set {key_envs[0]} in the environment.")
    if provider.cloud:
        return _cloud_access(spec, provider.cloud, Access("", key_env, key, key is None, address))
    base_url = (address or provider.base_url).rstrip("/")
    if not urlsplit(base_url).path or (provider.dialect == "anthropic" and not base_url.endswith("/v1")):
        base_url += "/v1"
    return Access(base_url, key_env, key)


def is_ollama(spec: ModelSpec, access: Access) -> bool:
    return spec.provider_name == "ollama" or urlsplit(access.base_url).port == _OLLAMA_PORT


def _require_accepted(spec: ModelSpec) -> None:
    try:
        efforts = [effort or "off" for effort in spec.accepts.efforts or ()]
    except msgspec.ValidationError as error:
        raise SparringError(f"{spec.override('accepts')}, or conf/accepts.yaml: {error}") from error
    if efforts and spec.effort not in (None, *efforts):
        raise SparringError(
            f"{spec.settings.id} does not take effort={spec.effort}. Give {spec.override('effort')} one of "
            f"{', '.join(efforts)}. If the model has gained it since, list it in {spec.override('accepts')}.efforts."
        )


def _key_in(key_envs: tuple[str, ...]) -> tuple[str | None, str | None]:
    for key_env in key_envs:
        if key := os.environ.get(key_env, "").strip():
            if not (key.isascii() and key.isprintable()):
                raise SparringError(f"{key_env} holds characters that no key has. Copy the key again.")
            protect(key)
            return key_env, key
    return None, None


def _cloud_access(spec: ModelSpec, cloud: Cloud, access: Access) -> Access:
    from sparring.models.clouds import connection_to  # it loads DSPy

    if spec.settings.base_url and access.signs_in:
        raise SparringError(
            f"A cloud's own credentials are not sent to {spec.override('base_url')}. "
            f"Name the variable that holds the key for it with {spec.override('key_env')}."
        )
    try:
        return replace(access, base_url=connection_to(cloud, access.endpoint, access.key)["base_url"])
    except SparringError as error:
        key = f"a key: set {spec.provider.key_envs[0]} in the environment, or sign in with `{cloud.sign_in}`. It needs "
        needs = f"{key if access.signs_in else ''}{cloud.variables[0]} for its address"
        raise SparringError(f"{spec.settings.id} needs {needs}. ({error})") from error


def _base_url_from_environment(provider: Provider) -> str | None:
    url = os.environ.get(provider.base_url_env or "", "").strip()
    if not url:
        return None
    if provider.base_url_env == "OLLAMA_HOST" and "://" not in url:
        url = f"http://{url}" if ":" in url else f"http://{url}:{_OLLAMA_PORT}"
    _require_plain_url(url, str(provider.base_url_env))
    return url


def _require_plain_url(url: str, source: str) -> None:
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or "@" in parts.netloc or parts.query:
        raise SparringError(
            f"{source} must be a plain address such as http://localhost:8000/v1. "
            "A key belongs in an environment variable, named by the model's key_env."
        )


def _origin(url: str) -> tuple[str, str]:
    return urlsplit(url)[:2]

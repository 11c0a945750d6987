"""From a Request to a provider's HTTP request, which `dspy.lm15` words and signs."""

import asyncio
import json
import re
import secrets
from functools import lru_cache
from typing import Any, NamedTuple

import msgspec
from dspy import lm15

from sparring.models.clouds import connection_to
from sparring.models.interface import Request, base64_of, without_webp
from sparring.models.settings import Access, ModelSpec
from sparring.records import Message

_SLOT = secrets.token_hex(16)  # so that no schema or setting holds it
_SLOTS = re.compile(rf'"{_SLOT}(\d+)"'.encode())
_encode = msgspec.json.Encoder().encode


class HttpRequest(NamedTuple):
    """A POST that is ready to send."""

    url: str
    headers: list[tuple[str, str]]
    body: bytes


class _Template(NamedTuple):
    """A request with a `%b` for each text. `order` numbers the messages from 1, after the system prompt."""

    request: HttpRequest
    order: list[int]


class RequestBuilder:
    """Builds one model's requests."""

    def __init__(self, spec: ModelSpec, access: Access) -> None:
        self._spec = spec
        cloud, self._name = spec.provider.cloud, spec.name
        plain = {"api_key": access.key or "none", "base_url": access.base_url}
        self.connection: dict[str, Any] = connection_to(cloud, access.endpoint, access.key) if cloud else plain
        if cloud and cloud.publisher and "/" not in spec.name:
            self._name = f"{cloud.publisher}/{spec.name}"
        compat = lm15.OpenAIChatCompat(
            max_tokens_field=spec.accepts.limit_field,
            thinking_format=spec.provider.thinking_format,
            cache_control="none",
        )
        if spec.provider.dialect == "anthropic":
            self._client = lm15.AnthropicLM(**self.connection)
        else:
            self._client = lm15.OpenAIChatLM(**self.connection, compat=compat)
        self._template = lru_cache(maxsize=256)(self._new_template)

    async def build(self, request: Request, cache_history: bool, streamed: bool) -> HttpRequest:
        """lm15 takes a sixth of a call's CPU, so it words each shape of request once, and the texts are put in."""
        if callable(self.connection["api_key"]):  # a sign-in may be renewed over the network, and may sign the body
            return await asyncio.to_thread(self.worded, request, cache_history, streamed)
        if request.images:
            return self.worded(request, cache_history, streamed)
        roles = tuple([message.role for message in request.messages])
        limits = request.max_tokens, request.temperature, request.schema
        (url, headers, body), order = self._template(bool(request.system), roles, *limits, cache_history, streamed)
        texts = [request.system, *[message.content for message in request.messages]]
        return HttpRequest(url, headers, body % tuple([_encode(texts[place]) for place in order]))

    def worded(self, request: Request, cache_history: bool, streamed: bool) -> HttpRequest:
        outgoing = self.lm15_request(request, cache_history=cache_history, streamed=streamed)
        built = self._client.build_request(outgoing, stream=False)
        url = built.url.replace(":rawPredict", ":streamRawPredict") if streamed else built.url  # Vertex's address
        return HttpRequest(url, built.headers, built.body)

    def _new_template(
        self,
        has_system: bool,
        roles: tuple[Any, ...],
        max_tokens: int,
        temperature: float | None,
        schema: str,
        cache_history: bool,
        streamed: bool,
    ) -> _Template:
        messages = tuple(Message(role, f"{_SLOT}{place}") for place, role in enumerate(roles, 1))
        slots = Request(f"{_SLOT}0" if has_system else "", messages, max_tokens, temperature, schema)
        url, headers, body = self.worded(slots, cache_history, streamed)
        order = list(map(int, _SLOTS.findall(body)))
        return _Template(HttpRequest(url, headers, _SLOTS.sub(b"%b", body.replace(b"%", b"%%"))), order)

    def lm15_request(self, request: Request, *, cache_history: bool, streamed: bool = False) -> lm15.Request:
        messages = tuple(lm15.Message(message.role, (lm15.TextPart(message.content),)) for message in request.messages)
        if request.images:  # before the text, as providers advise and as TRL trains
            at = request.images_at
            sent = request.images if self._spec.accepts.webp else map(without_webp, request.images)
            images = (lm15.ImagePart(media_type=image.media_type, data=base64_of(image)) for image in sent)
            messages = (*messages[:at], lm15.Message("user", (*images, *messages[at].parts)), *messages[at + 1 :])
        return lm15.Request(
            model=self._name,
            messages=messages,
            system=request.system or None,
            config=self._config(request.max_tokens, request.temperature, request.schema, cache_history, streamed),
        )

    def _config(
        self, max_tokens: int, temperature: float | None, schema: str, cache_history: bool, streamed: bool
    ) -> lm15.Config:
        spec, extensions = self._spec, self._spec.accepts.body | self._spec.settings.extra_body
        if streamed:  # asked for here, before the body is signed
            extensions["stream"] = True
            if spec.provider.dialect == "chat" and spec.provider.stream_options:
                extensions["stream_options"] = {"include_usage": True}
        shape = {"type": "json_schema", "schema": json.loads(schema)} if schema else None
        if spec.provider.dialect == "anthropic":
            return lm15.Config(
                max_tokens=max_tokens,
                temperature=temperature,
                cache=lm15.CacheConfig(prefix="history" if cache_history else None),  # marks the system prompt too
                extensions=_claude_fields(spec.effort, shape) | extensions or None,
            )
        if cache_history and spec.provider_name == "openrouter" and spec.name.startswith("anthropic/"):
            extensions = {"cache_control": {"type": "ephemeral"}} | extensions
        return lm15.Config(
            max_tokens=max_tokens,
            temperature=temperature,
            response_format=shape and shape | {"strict": True},
            reasoning=lm15.Reasoning(effort=spec.effort) if spec.effort else None,
            extensions=extensions or None,
        )


def _claude_fields(effort: str | None, shape: dict[str, Any] | None) -> dict[str, Any]:
    """Spelt out here: for a model that it does not know, lm15 adds a thinking budget on top of max_tokens."""
    output = {"format": shape} if shape else {}
    if effort in (None, "off"):
        return ({"thinking": {"type": "disabled"}} if effort else {}) | ({"output_config": output} if output else {})
    level = {"effort": "low" if effort == "minimal" else effort}
    return {"thinking": {"type": "adaptive"}, "output_config": {**output, **level}}

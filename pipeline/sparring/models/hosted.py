"""Any model behind HTTP, through `dspy.lm15`."""

import json
from functools import lru_cache
from typing import Any, TypeAlias

import msgspec
from dspy import lm15

from sparring.models.clouds import connection_to
from sparring.models.failures import failure_in_success
from sparring.models.interface import Hear, Reply, Request, base64_of, without_webp
from sparring.models.providers import RateUnit
from sparring.models.responses import read_response
from sparring.models.settings import Access, ModelSpec
from sparring.models.streams import ChatStream, MessageStream
from sparring.models.thinking import ThinkingFilter
from sparring.models.transport import Streaming, Transport
from sparring.records import Message, Stop

# Writing to Anthropic's cache costs a quarter more, and reading from it saves about nine tenths.
_REUSE_THAT_PAYS = 0.25 / 0.9
_CALLS_TO_JUDGE_REUSE = 200
_MOST_TOKENS_UNSTREAMED = 21_333  # ten minutes of writing, past which Anthropic's own SDK insists on a stream
# What lm15's parsers raise on a body of the wrong shape.
UNREADABLE = (lm15.LM15Error, ValueError, TypeError, AttributeError, LookupError)

Client: TypeAlias = lm15.AsyncAnthropicLM | lm15.AsyncOpenAIChatLM


class HostedModel:
    """A model behind an HTTP API."""

    def __init__(self, spec: ModelSpec, access: Access) -> None:
        self.spec = spec
        self.context: int | None = None
        self.transport = Transport(access, spec.timeout_s, errors_are_free=spec.provider.errors_are_free)
        cloud, self._name = spec.provider.cloud, spec.name
        plain = {"api_key": access.key or "none", "base_url": access.base_url}
        connection = connection_to(cloud, access.endpoint, access.key) if cloud else plain
        self.connection: dict[str, Any] = connection | {"transport": self.transport}
        if cloud and cloud.publisher and "/" not in spec.name:
            self._name = f"{cloud.publisher}/{spec.name}"
        self.client = self._client(self.connection)
        self._config = lru_cache(maxsize=64)(self._build_config)
        self._calls = self._continuations = 0

    async def reply(self, request: Request, hear: Hear | None = None) -> Reply:
        is_claude = self.spec.provider.dialect == "anthropic"
        if hear is None and not (is_claude and request.max_tokens > _MOST_TOKENS_UNSTREAMED):
            return await self._complete(self.client, request, streamed=False)
        hearing = ThinkingFilter(hear or (lambda piece: None))
        stream = (MessageStream if is_claude else ChatStream)(hearing.add)
        client = self._client(self.connection | {"transport": Streaming(self.transport, stream)})
        reply = await self._complete(client, request, streamed=True)
        hearing.finish(reply.text)
        return reply

    def allowances(self) -> dict[RateUnit, tuple[float, float]]:
        """The limits a minute that the latest response stated, each with what was left of it."""
        headers, found = self.transport.headers, {}
        for unit, name in self.spec.provider.rate_headers.items():
            limit, left = headers.get(name.format("limit"), ""), headers.get(name.format("remaining"), "")
            if limit.isdecimal() and left.isdecimal() and float(limit):
                found[unit] = float(limit), float(left)
        return found

    async def _complete(self, client: Client, request: Request, *, streamed: bool) -> Reply:
        self._calls += 1
        self._continuations += len(request.messages) > 1
        reused = self._calls < _CALLS_TO_JUDGE_REUSE or self._continuations > self._calls * _REUSE_THAT_PAYS
        outgoing = self.lm15_request(request, cache_history=reused, streamed=streamed)
        try:
            response = await client.complete(outgoing)
            reply = read_response(response)
        except UNREADABLE as error:
            raise failure_in_success(str(error)) from error
        if reply is None:
            raise failure_in_success("the body holds none")
        if reply.stop is Stop.EMPTY and reply.usage and reply.usage.output_tokens >= request.max_tokens:
            return msgspec.structs.replace(
                reply, stop=Stop.CUT_OFF
            )  # it thought to the limit, whatever the server says
        return reply

    async def close(self) -> None:
        await self.transport.close()

    def lm15_request(self, request: Request, *, cache_history: bool, streamed: bool = False) -> lm15.Request:
        messages = tuple(map(_lm15_message, request.messages))
        if request.images:  # before the text, as providers advise and as TRL trains
            at = request.images_at
            sent = request.images if self.spec.accepts.webp else map(without_webp, request.images)
            images = (lm15.ImagePart(media_type=image.media_type, data=base64_of(image)) for image in sent)
            messages = (*messages[:at], lm15.Message("user", (*images, *messages[at].parts)), *messages[at + 1 :])
        return lm15.Request(
            model=self._name,
            messages=messages,
            system=request.system or None,
            config=self._config(request.max_tokens, request.temperature, request.schema, cache_history, streamed),
        )

    def _client(self, connection: dict[str, Any]) -> Client:
        spec = self.spec
        if spec.provider.dialect == "anthropic":
            return lm15.AsyncAnthropicLM(**connection)
        compat = lm15.OpenAIChatCompat(
            max_tokens_field=spec.accepts.limit_field,
            thinking_format=spec.provider.thinking_format,
            cache_control="none",
        )
        return lm15.AsyncOpenAIChatLM(**connection, compat=compat)

    def _build_config(
        self, max_tokens: int, temperature: float | None, schema: str, cache_history: bool, streamed: bool
    ) -> lm15.Config:
        spec, extensions = self.spec, self.spec.accepts.body | self.spec.settings.extra_body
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


# A history is sent again with every turn, and lm15 validates each message that it builds.
@lru_cache(maxsize=4096)
def _lm15_message(message: Message) -> lm15.Message:
    return lm15.Message(message.role, (lm15.TextPart(message.content),))

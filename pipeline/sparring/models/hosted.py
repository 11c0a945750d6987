"""Any model behind HTTP."""

import json

import msgspec
from dspy import lm15

from sparring.models.failures import failure_in_success
from sparring.models.interface import Hear, Reply, Request
from sparring.models.providers import RateUnit
from sparring.models.requests import RequestBuilder
from sparring.models.responses import read_response
from sparring.models.settings import Access, ModelSpec
from sparring.models.streams import ChatStream, MessageStream, Stream
from sparring.models.thinking import ThinkingFilter
from sparring.models.transport import Transport
from sparring.records import Stop

# Writing to Anthropic's cache costs a quarter more, and reading from it saves about nine tenths.
_REUSE_THAT_PAYS = 0.25 / 0.9
_CALLS_TO_JUDGE_REUSE = 200
_MOST_TOKENS_UNSTREAMED = 21_333  # ten minutes of writing, past which Anthropic's own SDK insists on a stream
# What is raised on a body of the wrong shape.
UNREADABLE = (lm15.LM15Error, ValueError, TypeError, AttributeError, LookupError)


class HostedModel:
    """A model behind an HTTP API."""

    def __init__(self, spec: ModelSpec, access: Access) -> None:
        self.spec = spec
        self.context: int | None = None
        self.transport = Transport(access, spec.timeout_s, errors_are_free=spec.provider.errors_are_free)
        self.requests = RequestBuilder(spec, access)
        self._calls = self._continuations = 0

    async def reply(self, request: Request, hear: Hear | None = None) -> Reply:
        is_claude = self.spec.provider.dialect == "anthropic"
        if hear is None and not (is_claude and request.max_tokens > _MOST_TOKENS_UNSTREAMED):
            return await self._complete(request, None)
        hearing = ThinkingFilter(hear or (lambda piece: None))
        reply = await self._complete(request, (MessageStream if is_claude else ChatStream)(hearing.add))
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

    async def _complete(self, request: Request, stream: Stream | None) -> Reply:
        self._calls += 1
        self._continuations += len(request.messages) > 1
        reused = self._calls < _CALLS_TO_JUDGE_REUSE or self._continuations > self._calls * _REUSE_THAT_PAYS
        try:
            url, headers, body = await self.requests.build(request, reused, stream is not None)
            reply = read_response(json.loads(await self.transport.send("POST", url, headers, body, stream)))
        except json.JSONDecodeError as error:
            raise failure_in_success(f"the body is not JSON: {error.doc[:200]!r}") from error
        except UNREADABLE as error:
            raise failure_in_success(str(error)) from error
        if reply is None:
            raise failure_in_success("the body holds none")
        # It thought to the limit, whatever the server says.
        if reply.stop is Stop.EMPTY and reply.usage and reply.usage.output_tokens >= request.max_tokens:
            return msgspec.structs.replace(reply, stop=Stop.CUT_OFF)
        return reply

    async def close(self) -> None:
        await self.transport.close()

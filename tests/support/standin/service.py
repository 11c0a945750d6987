"""The life of one call: logged, refused or put to `respond`, billed, answered."""

import asyncio
import inspect
import socket
import struct
from dataclasses import replace
from functools import partial

import msgspec
from aiohttp import web

from tests.support.standin.bodies import body_of, encode
from tests.support.standin.calls import CHAT, MESSAGES, RESPONSES, UNANSWERED, Answer, Call
from tests.support.standin.catalog import served
from tests.support.standin.faults import Fault
from tests.support.standin.hosts import PATHS, model_behind, refusal_at
from tests.support.standin.meter import Meter, within_limit
from tests.support.standin.rules import KEYS, key_in, refusal_of
from tests.support.standin.streams import event, events_of

MODELS_A_PAGE = 5


def http_reply(status, body, headers=None):
    if not isinstance(body, bytes):
        body = body.encode() if isinstance(body, str) else encode(body)
    headers = {name.lower(): value for name, value in (headers or {}).items()}
    return web.Response(status=status, body=body, headers={"content-type": "application/json", **headers})


def http_fault(fault, dialect):
    return http_reply(*fault.reply(dialect), fault.headers)


class Service:
    def __init__(self, respond):
        self.respond = respond
        self.calls = []
        self.in_flight = self.peak_in_flight = 0
        self.errors = []  # raised by `respond`
        self.probes = []  # the bodies sent to Ollama's own chat API, where every prompt fits
        self.streams = True  # false answers in one piece, whatever was asked
        self.own_models = {
            "llama3": ["completion"]
        }  # what it lists as a self-hosted server, with Ollama's capabilities
        self.tiers = {}  # the account's default service tier or region, by dialect
        self.rate_limit = None
        self._meter = Meter()

    @property
    def billed_usd(self):
        return self._meter.billed_usd

    def routes(self):
        posts = [web.post(path, partial(self.handle, path)) for path in (MESSAGES, CHAT, RESPONSES, *PATHS)]
        return [
            *posts,
            web.get("/v1/models", self._models),
            web.get("/api/tags", self._tags),
            web.post("/api/show", self._show),
            web.post("/api/chat", self._probe),
        ]

    def admit(self, call):
        """Log the call, and return the fault that refuses it, if any."""
        self.calls.append(call)
        call.tier = self.tiers.get(call.dialect, "")
        return refusal_of(call)

    async def settle(self, call, refusal):
        """Bill the call, and return its fault or the body of its answer."""
        outcome = refusal or await self._ask(call)
        if isinstance(outcome, Fault):
            if outcome.billed:
                self._meter.bill_lost_answer(call)
            call.status = None if outcome.hangs else outcome.reply(call.dialect)[0]
            return outcome
        answer = within_limit(call, Answer(outcome) if isinstance(outcome, str) else outcome)
        self._meter.bill_answer(call, answer)
        call.status, call.answer = 200, answer
        return body_of(call, answer)

    async def _ask(self, call):
        try:
            outcome = self.respond(call)
            return await outcome if inspect.isawaitable(outcome) else outcome
        except asyncio.CancelledError:  # the client left, which a real service bills all the same
            self._meter.bill_lost_answer(call)
            raise
        except Exception as error:
            self.errors.append(error)
            return Fault.invalid(f"The test's own `respond` raised {error!r}")

    async def handle(self, path, request):
        raw = await request.read()
        call, refusal = Call(PATHS.get(path, [path])[0], msgspec.json.decode(raw, type=dict), request.headers), None
        if path in PATHS:
            call.host = path.split("/")[1]
            call.model = model_behind(call.host, request.match_info.get("model", call.model))
            refusal = refusal_at(path, request, raw, call)
        fits, headers = self.rate_limit.admit(call) if self.rate_limit else (True, {})
        refusal = refusal if fits else replace(Fault.rate_limit(), headers=headers)
        self.in_flight += 1
        self.peak_in_flight = max(self.peak_in_flight, self.in_flight)
        try:
            makers_refusal = self.admit(call)
            outcome = await self.settle(call, refusal or makers_refusal)
            if not isinstance(outcome, Fault):
                streams = self.streams and call.body.get("stream")
                return await _stream(request, call, outcome) if streams else http_reply(200, outcome, headers)
            if outcome.hangs:
                await asyncio.Event().wait()
            if call.status == UNANSWERED:
                _reset(request.transport)
                return web.Response()
            return http_fault(outcome, call.dialect)
        except (asyncio.CancelledError, ConnectionError):
            call.disconnected = True
            raise
        finally:
            self.in_flight -= 1
            call.status = call.status or UNANSWERED

    async def _models(self, request):
        """With no key at all, the list of a self-hosted server."""
        dialect = "anthropic" if "anthropic-version" in request.headers else "openai"
        key = key_in(request.headers)
        if key and key != KEYS[dialect]:
            return http_fault(Fault.wrong_key(), dialect)
        names = served(dialect) if key else list(self.own_models)
        if after := request.query.get("after_id"):
            names = names[names.index(after) + 1 :]
        page = names[:MODELS_A_PAGE] if dialect == "anthropic" else names
        entries = [{"id": name, "object": "model", "type": "model"} for name in page]
        return http_reply(200, {"object": "list", "data": entries, "has_more": page != names})

    async def _tags(self, request):
        names = [name if ":" in name else f"{name}:latest" for name in self.own_models]
        return http_reply(200, {"models": [{"name": name, "model": name} for name in names]})

    async def _show(self, request):
        capabilities = self.own_models.get((await request.json())["model"])
        if capabilities is None:
            return http_reply(404, {"error": "model not found"})
        return http_reply(200, {"capabilities": capabilities})

    async def _probe(self, request):
        self.probes.append(await request.json())
        return http_reply(200, {"done": True})


async def _stream(request, call, body):
    response = web.StreamResponse(headers={"content-type": "text/event-stream"})
    await response.prepare(request)
    opening, closing = events_of(call, body)
    endings = {None: closing, "error": [event(Fault.error_in_200().reply(call.dialect)[1])], "reset": [], "end": []}
    for data in opening:
        await response.write(data)
        await asyncio.sleep(call.answer.pause_s)
    await response.write(b"".join(endings[call.answer.breaks]))
    if call.answer.breaks == "reset":
        _reset(request.transport)
    return response


def _reset(transport):
    linger_for_no_time = struct.pack("ii", 1, 0)
    transport.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, linger_for_no_time)
    transport.abort()

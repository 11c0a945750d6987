"""A DSPy language model that makes no call of its own: it hands each request to a function of ours."""

import asyncio
from collections.abc import Callable
from itertools import groupby
from operator import attrgetter
from typing import Any, Self

import dspy
from dspy import lm15

from sparring.models.interface import Reply, Request
from sparring.models.settings import ModelSpec
from sparring.records import Message, SparringError, Stop

Ask = Callable[[Request], Reply]


def dspy_lm(spec: ModelSpec, ask: Ask) -> Any:
    """DSPy's cache and retries are off: the journal and the engine's retries stand in their place."""
    engine = _Engine(spec, ask)
    return dspy.BaseLM(spec.settings.id, cache=False, num_retries=0, engine=engine, async_engine=_AsyncEngine(engine))


def is_ours(model: Any) -> bool:
    return isinstance(getattr(model, "engine", None), _Engine)


class _Engine:
    def __init__(self, spec: ModelSpec, ask: Ask) -> None:
        self._spec, self._ask = spec, ask

    def __deepcopy__(self, memo: object) -> Self:
        return self  # DSPy copies programs with their models

    def complete(self, request: lm15.Request) -> lm15.Response:
        reply = self._ask(self._ours(request))
        return lm15.Response(
            id=None,
            model=request.model,
            message=lm15.Message.assistant([lm15.TextPart(reply.text)]),
            finish_reason="length" if reply.stop is Stop.CUT_OFF else "stop",
            usage=lm15.Usage(),
        )

    def _ours(self, request: lm15.Request) -> Request:
        spec, wished = self._spec, request.config
        system = request.system if isinstance(request.system, str) else _text_of(request.system or ())
        # DSPy may put two messages of one role in a row, which strict chat templates refuse.
        runs = groupby(request.messages, attrgetter("role"))
        messages = tuple(Message(role, "\n\n".join(_text_of(said.parts) for said in run)) for role, run in runs)
        max_tokens = min(wished.max_tokens or spec.max_tokens, spec.max_tokens)
        sends_wish = wished.temperature is not None and spec.takes_temperature
        return Request(system, messages, max_tokens, wished.temperature if sends_wish else spec.temperature)


class _AsyncEngine:
    def __init__(self, engine: _Engine) -> None:
        self._engine = engine

    async def complete(self, request: lm15.Request) -> lm15.Response:
        return await asyncio.to_thread(self._engine.complete, request)


def _text_of(parts: tuple[Any, ...]) -> str:
    if not all(isinstance(part, lm15.TextPart) for part in parts):
        raise SparringError("A DSPy program may send only text. A seed's images are added to its calls.")
    return "".join(part.text for part in parts)

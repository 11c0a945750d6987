"""A model in this process. Calls from different debates are generated together."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

from sparring.models.generation import Generator, Line
from sparring.models.interface import Cause, Hear, ModelError, Reply, Request
from sparring.models.settings import ModelSpec
from sparring.models.thinking import ThinkingFilter

_LARGEST_BATCH = 128
_GATHER_S = 0.1  # long enough for the debates that one batch answered to come back with their next calls
# One batch at a time over all local models: each already uses every core.
_WORKER = ThreadPoolExecutor(max_workers=1, thread_name_prefix="local-model")


class LocalModel:
    """A model in this process."""

    def __init__(self, spec: ModelSpec, seed: int) -> None:
        self._closed = threading.Event()
        self._generator = Generator(spec.name, seed, self._closed)
        self.context: int | None = self._generator.context
        self._waiting: list[tuple[Request, Line, asyncio.Future[Reply]]] = []
        self._serving: asyncio.Task[None] | None = None

    async def reply(self, request: Request, hear: Hear | None = None) -> Reply:
        loop, line = asyncio.get_running_loop(), Line()
        answer: asyncio.Future[Reply] = loop.create_future()
        hearing = ThinkingFilter(hear) if hear else None

        def deliver(piece: str) -> None:
            if hearing and not line.hung_up:
                hearing.add(piece)

        def send(piece: str) -> None:
            if not line.hung_up:  # the loop may be closed by now
                loop.call_soon_threadsafe(deliver, piece)

        line.hear = send if hear else None
        self._waiting.append((request, line, answer))
        if self._serving is None or self._serving.done():
            self._serving = asyncio.create_task(self._serve())
        try:
            reply = await answer
        finally:
            line.hung_up = True
        if hearing:
            hearing.finish(reply.text)
        return reply

    async def close(self) -> None:
        self._closed.set()
        if self._serving is not None:
            self._serving.cancel()

    async def _serve(self) -> None:
        loop = asyncio.get_running_loop()
        while self._waiting:
            await loop.run_in_executor(_WORKER, bool)  # the other models' batches first, so that more calls gather
            await asyncio.sleep(_GATHER_S)
            batch, self._waiting = self._waiting[:_LARGEST_BATCH], self._waiting[_LARGEST_BATCH:]
            requests, lines, answers = zip(*batch, strict=True)
            try:
                results = await loop.run_in_executor(_WORKER, self._generator.answer, requests, lines)
            except Exception as error:  # torch and chat templates raise what they like; no caller may be left waiting
                results = [ModelError(Cause.SETUP, f"generation failed ({error})") for _ in batch]
            for answer, result in zip(answers, results, strict=True):
                if answer.done():
                    continue
                if isinstance(result, ModelError):
                    answer.set_exception(result)
                else:
                    answer.set_result(result)

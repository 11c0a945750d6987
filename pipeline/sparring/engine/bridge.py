"""Runs blocking code in a thread, and brings what it asks of the engine back to the engine's loop."""

import asyncio
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import CancelledError, Future
from functools import lru_cache
from typing import Any, TypeVar

from sparring.programs.host import Halt
from sparring.programs.threads import in_thread

Result = TypeVar("Result")

_MOST_THREADS = 128


class Bridge:
    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._lock = threading.Lock()
        self._waits: list[Future[Any]] = []
        self._is_open = True

    async def run(self, work: Callable[[], Result]) -> Result:
        try:
            async with _places_for_threads(self._loop):
                result = await asyncio.wrap_future(in_thread(work))
            self.close()
            # Its other threads may have left calls in flight, which are paid for and so must be stored.
            await asyncio.gather(*map(asyncio.wrap_future, self._waits), return_exceptions=True)
            return result
        finally:
            self.close()
            for wait in self._waits:
                wait.cancel()

    def close(self) -> None:
        with self._lock:
            self._is_open = False

    def require_open(self) -> None:
        if not self._is_open:
            raise Halt("the turn is over")

    def on_loop(self, work: Callable[[], Coroutine[Any, Any, Result]]) -> Result:
        """For the threads. Blocks, and raises whatever `work` raises."""
        with self._lock:
            self.require_open()
            self._waits.append(wait := asyncio.run_coroutine_threadsafe(work(), self._loop))
        try:
            return wait.result()
        except CancelledError:
            raise Halt("the turn is over") from None


@lru_cache(maxsize=8)
def _places_for_threads(loop: asyncio.AbstractEventLoop) -> asyncio.Semaphore:
    return asyncio.Semaphore(_MOST_THREADS)

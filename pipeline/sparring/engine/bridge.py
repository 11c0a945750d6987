"""Brings what blocking code in other threads asks of the engine back to the engine's loop."""

import asyncio
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import CancelledError
from typing import Any, TypeVar

from sparring.programs.host import Halt

Result = TypeVar("Result")


class Bridge:
    """Serves the threads of one program's turn, or of one optimiser. Once it is closed, they get Halt."""

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._lock = threading.Lock()
        self._tasks: set[asyncio.Task[Any]] = set()
        self._is_open = True

    async def serve(self, threaded: Awaitable[Result]) -> Result:
        try:
            result = await threaded
            self.close()
            # Its other threads may have left calls in flight, which are paid for and so must be stored.
            await asyncio.gather(*self._tasks, return_exceptions=True)
            return result
        finally:
            self.close()
            for task in self._tasks:
                task.cancel()
            await asyncio.gather(*self._tasks, return_exceptions=True)

    def close(self) -> None:
        with self._lock:
            self._is_open = False

    def require_open(self) -> None:
        if not self._is_open:
            raise Halt("the turn is over")

    def on_loop(self, work: Callable[[], Awaitable[Result]]) -> Result:
        """For the threads. Blocks, and raises whatever `work` raises."""
        with self._lock:
            self.require_open()
            wait = asyncio.run_coroutine_threadsafe(self._tracked(work), self._loop)
        try:
            return wait.result()
        except CancelledError:
            raise Halt("the turn is over") from None

    async def _tracked(self, work: Callable[[], Awaitable[Result]]) -> Result:
        self.require_open()
        task = asyncio.current_task()
        assert task is not None
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return await work()

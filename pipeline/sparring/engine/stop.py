"""A stop is latched, so that it holds even where an exception is swallowed."""

import asyncio
from typing import Any

from sparring.records.secrets import redacted_error


class Stopped(Exception):
    """Unwinds a debate that cannot go on now. Its replies are stored, and the next session resumes it."""


class StopSignal:
    """Holds why a session is stopping, and wakes whatever waits."""

    def __init__(self) -> None:
        self.reason: str | None = None
        self._waits: set[asyncio.Future[Any]] = set()

    def stop(self, reason: str) -> None:
        """No call goes out after this. Those in flight may still land. The first reason stands."""
        self.reason = self.reason or redacted_error(reason)
        for wait in self._waits:
            if not wait.done():
                wait.set_exception(Stopped())

    def check(self) -> None:
        if self.reason is not None:
            raise Stopped

    async def wait(self, future: asyncio.Future[Any]) -> None:
        """Wait for the future, or raise Stopped."""
        if self.reason is not None and not future.done():
            future.set_exception(Stopped())
        self._waits.add(future)
        try:
            await future
        finally:
            self._waits.discard(future)

    async def sleep(self, seconds: float) -> None:
        loop = asyncio.get_running_loop()
        alarm: asyncio.Future[None] = loop.create_future()
        timer = loop.call_later(seconds, lambda: None if alarm.done() else alarm.set_result(None))
        try:
            await self.wait(alarm)
        finally:
            timer.cancel()

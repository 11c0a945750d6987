"""The stand-in on a loopback port, served from a background thread."""

import asyncio
import socket
import threading

import msgspec
import uvloop
from aiohttp import web

from tests.support.standin.batches import BatchDesk
from tests.support.standin.calls import dialect_of
from tests.support.standin.faults import Fault
from tests.support.standin.rules import KEYS
from tests.support.standin.service import Service, http_fault

LARGEST_BODY = 256 * 2**20
BACKLOG = 4096


def environment(url):
    """The variables that point the providers' own SDKs at a stand-in."""
    return {
        "ANTHROPIC_BASE_URL": url,
        "ANTHROPIC_API_KEY": KEYS["anthropic"],
        "OPENAI_BASE_URL": f"{url}/v1",
        "OPENAI_API_KEY": KEYS["openai"],
    }


@web.middleware
async def _refuse_broken_json(request, handler):
    try:
        return await handler(request)
    except msgspec.DecodeError as error:
        return http_fault(Fault.invalid(f"The request body is not valid JSON: {error}"), dialect_of(request.path))


class StandIn(Service):
    """`respond(call)`, plain or async, returns text, an `Answer` or a `Fault`. It runs in the server's thread.

    If the client leaves first, an async `respond` is cancelled. What `respond` raises is raised again on exit.
    """

    def __init__(self, respond, host="127.0.0.1"):
        super().__init__(respond)
        self.batches = []
        self.files = {}
        self.hold_batches = False
        self.queue_limit = None  # on the input tokens in all of OpenAI's pending batches
        self.queued_by_others = 0
        self.lost_receipts = []  # faults that take the place of the next batches' receipts
        self._host = host

    def routes(self):
        return [*super().routes(), *BatchDesk(self).routes()]

    def __enter__(self):
        listener = socket.create_server((self._host, 0), backlog=BACKLOG)
        self.url = f"http://{self._host}:{listener.getsockname()[1]}"
        self.env = environment(self.url)
        self._leaving = threading.Event()
        self._thread = threading.Thread(target=lambda: uvloop.run(self._serve(listener)), daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._leaving.set()
        self._thread.join()
        if self.errors:
            raise self.errors[0]

    async def _serve(self, listener):
        app = web.Application(client_max_size=LARGEST_BODY, middlewares=[_refuse_broken_json])
        app.add_routes(self.routes())
        runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=0.01)
        await runner.setup()
        await web.SockSite(runner, listener, backlog=BACKLOG).start()
        while not self._leaving.is_set():
            await asyncio.sleep(0.01)
        await runner.cleanup()

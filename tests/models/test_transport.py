"""What lies between a model and its provider: gateways, proxies and lost receipts."""

import asyncio

import pytest
from aiohttp import web
from aiohttp.test_utils import RawTestServer

from sparring.models.interface import Cause, ModelError
from sparring.models.settings import Access
from sparring.models.transport import Transport
from sparring.records import SparringError


def exchange(reply, base, url, key="long-key", before=lambda root: None):
    """What a server saw of one GET, and its failure if it had one. `{root}` stands for the server's address."""
    seen = []

    async def handle(request):
        seen.append(request.raw_path)
        return reply

    async def get():
        async with RawTestServer(handle) as server:
            root = f"http://127.0.0.1:{server.port}"
            before(root)
            transport = Transport(Access(base.format(root=root), "KEY", key), 5)
            try:
                await transport.send("GET", url.format(root=root), [], b"")
            except ModelError as error:
                return error
            finally:
                await transport.close()

    return seen, asyncio.run(get())


@pytest.mark.parametrize("path", ["/openai", "/v1/account/openai", "/v1"])
def test_batch_results_are_fetched_through_a_gateway_of_any_path(path):
    seen, _ = exchange(web.Response(), "{root}" + path, "{root}" + path + "/files/f/content")
    assert seen == [f"{path}/files/f/content"]


def test_batch_results_that_are_said_to_be_elsewhere_are_asked_of_the_base_address():
    seen, _ = exchange(web.Response(), "{root}/gateway/v1", "{root}/other/v1/messages/batches/b/results")
    assert seen == ["/gateway/v1/messages/batches/b/results"]


def test_a_placeholder_key_does_not_garble_an_error():
    reply = web.json_response({"error": {"code": "context_length_exceeded"}}, status=400)
    assert exchange(reply, "{root}/v1", "{root}/v1/models", key="x")[1].cause is Cause.CONTEXT_OVERFLOW


def test_a_proxys_refusal_is_not_charged_and_shows_no_password(monkeypatch):
    def use_as_proxy(root):
        monkeypatch.setenv("https_proxy", root.replace("//", "//me:hunter2@"))
        monkeypatch.setenv("no_proxy", "none.invalid")

    base = "https://provider.invalid/v1"
    seen, error = exchange(web.Response(status=407), base, f"{base}/models", before=use_as_proxy)
    assert (len(seen), error.maybe_billed, str(error)) == (1, False, "the proxy refused to connect (407)")


def test_extra_body_may_not_ask_for_a_stream(rig):
    with pytest.raises(SparringError, match="may not set stream"):
        rig.run("models.gpt.extra_body.stream=true")

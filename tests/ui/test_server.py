"""The real server, and a real browser."""

import asyncio
import os
import re
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager

import aiohttp
import psutil
import pytest

from sparring.curate.exclusions import excluded_in
from sparring.records import SparringError
from sparring.ui.server import serve
from tests.support.browser import chromium
from tests.support.debates import mended
from tests.support.pages import HOSTILE, journalled, viewer_of
from tests.support.rig import RIGHT, WRONG, answer, is_critic, seed_number, wait_until
from tests.support.standin import Answer

# Whatever the user's own Streamlit setup says. And the server may connect to nothing but this machine.
CARELESS = {
    "STREAMLIT_SERVER_ADDRESS": "127.0.0.2",
    "STREAMLIT_SERVER_ENABLE_CORS": "false",
    "STREAMLIT_BROWSER_GATHER_USAGE_STATS": "true",
}
WATCHED = """
import os, sys
from sparring.cli.main import main

def watch(event, given):
    address = given[0] if event == "socket.getaddrinfo" else given[1] if event == "socket.connect" else "127.0.0.1"
    if "127.0.0.1" not in str(address):
        print("reached for", address, flush=True)
        os._exit(3)

sys.addaudithook(watch)
main()
"""


@contextmanager
def served(*overrides):
    command = [sys.executable, "-c", WATCHED, "view", "port=0", *overrides]
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True, "env": os.environ | CARELESS}
    with subprocess.Popen(command, **options) as server:
        try:
            url = next(found[0] for line in server.stdout if (found := re.search(r"http://\S+", line)))
            wait_until(lambda: listening(server))
            yield server, url
            server.send_signal(signal.SIGINT)
            rest = server.communicate(timeout=30)[0]
            assert server.returncode == 0 and "Traceback" not in rest, rest
        finally:
            server.kill()


def listening(server):
    return {found.laddr.ip for found in psutil.Process(server.pid).net_connections() if found.status == "LISTEN"}


async def connects(url, **headers):
    async with aiohttp.ClientSession() as session:
        try:
            async with session.ws_connect(f"{url}/_stcore/stream", headers=headers):
                return True
        except aiohttp.WSServerHandshakeError:
            return False


def test_a_port_that_is_taken_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(SparringError, match="port=0"):
        serve(viewer_of(f"port={taken.getsockname()[1]}"), print)


@pytest.mark.slow
def test_the_server_is_on_loopback_and_refuses_other_sites(rig):
    with served() as (server, printed):
        url = printed.partition("/?")[0]
        assert listening(server) == {"127.0.0.1"}
        assert asyncio.run(connects(url, Origin=url))
        assert not asyncio.run(connects(url, Origin="http://other.test"))
        assert not asyncio.run(connects(url, Origin="http://other.test", Host="other.test"))


@pytest.mark.slow
def test_a_browser_reads_a_run_excludes_a_debate_and_stops_a_live_one(rig):
    rig.seeds(3)
    rig.server.respond = lambda call: (
        f"{HOSTILE}\nFINISHED" if is_critic(call) else answer(WRONG if seed_number(call) == 1 else RIGHT)
    )
    rig.run("protocol.max_turns=2")
    rig.server.respond = lambda call: Answer(f"{HOSTILE} " + "slowly " * 2000, pause_s=0.02)
    before, requested = len(rig.calls), []

    def keep_local(route):
        requested.append(route.request.url)
        return route.continue_() if route.request.url.startswith(url) else route.abort()

    with served(f"runs=[{rig.out}]") as (_, printed), chromium() as browser:
        url = printed.partition("/?")[0]
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        page.route("**/*", keep_local)
        page.goto(printed)
        page.locator("[class*=st-key-card-]", has_text="Task 1").get_by_role("button").click()
        assert "![x](/fetched.png) [bank](/fetched) <img" in page.locator(".misleads .text").first.inner_text()
        page.get_by_role("button", name="Exclude").click()
        page.get_by_role("button", name="Undo exclusion").wait_for()
        assert excluded_in(rig.out) == {rig.transcripts()[1].debate_id}
        journalled(rig.out, [mended("latecomer")])
        page.locator(".card", has_text="latecomer").wait_for()

        page.get_by_text("Try", exact=True).click()
        proposer = page.get_by_role("combobox", name="Proposer")
        proposer.click()
        proposer.fill("anthropic/claude-haiku-5-5")
        proposer.press("Enter")
        page.get_by_role("textbox", name="Question").fill("Why?")
        page.get_by_role("button", name="Start").dblclick()
        page.locator(".speaking", has_text="slowly slowly").wait_for()
        page.reload()
        page.locator(".speaking", has_text="slowly slowly").wait_for()
        page.get_by_role("button", name="Stop").click()
        page.get_by_text("Stopped.").wait_for()
        wait_until(lambda: rig.calls[before].disconnected, 10)
        assert len(rig.calls) == before + 1 and page.title() == "sparring"
        assert page.locator(".sparring :is(a, img, script)").count() == 0
    assert [address for address in requested if not address.startswith(url) or "fetched" in address] == []

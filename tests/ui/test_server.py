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
import msgspec
import psutil
import pytest

from sparring.curate.exclusions import excluded_in, set_excluded
from sparring.records import SparringError
from sparring.records.parquet import write_transcripts
from sparring.ui.backend.try_form import TryForm, save_form, saved_form
from sparring.ui.server import serve
from tests.support.browser import chromium
from tests.support.debates import Built, mended
from tests.support.pages import HOSTILE, journalled, viewer_of
from tests.support.rig import RIGHT, WRONG, answer, is_critic, right_at_once, seed_number, wait_until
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


def choose(page, label, text):
    box = page.get_by_role("combobox", name=label)
    box.click()
    box.fill(text)
    box.press("Enter")


def press(page, label):
    page.get_by_role("button", name=re.compile(f"{label}$")).click()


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
        page.get_by_role("button", name="Exclude", exact=True).click()
        page.get_by_role("button", name="Undo exclusion", disabled=False).wait_for()
        assert excluded_in(rig.out) == {rig.transcripts()[1].debate_id}
        debates = [*rig.transcripts(), mended("latecomer")]
        write_transcripts(journalled(rig.out, debates), map(msgspec.json.encode, debates))
        page.locator(".card", has_text="latecomer").wait_for()

        page.get_by_text("Try", exact=True).click()
        choose(page, "Proposer", "anthropic/claude-haiku-5-5")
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


@pytest.mark.slow
def test_a_browser_spends_only_what_the_form_on_screen_says_and_loses_nothing(rig):
    rig.server.respond = right_at_once
    save_form(TryForm(question="Why?", answer=RIGHT, models={"proposer": "claude", "critic": "gpt"}))

    def limit(label, value):
        page.get_by_role("spinbutton", name=label).fill(value)
        page.keyboard.press("Enter")

    with served() as (_, printed), chromium() as browser:
        page, other = (browser.new_page(viewport={"width": 1280, "height": 1100}) for _ in range(2))
        for tab in (page, other):
            tab.goto(f"{printed}&page=Try")
        other.get_by_role("textbox", name="Question").fill("Another?")
        page.get_by_role("combobox", name="Critic").click()
        for _ in range(2):
            page.keyboard.press("Escape")
        press(page, "Start")
        page.get_by_text("shows it at no cost").wait_for()
        assert "gpt" in rig.calls[1].model
        other.get_by_text("The same at scale").wait_for()
        assert other.get_by_role("textbox", name="Question").input_value() == "Another?"
        other.close()

        page.get_by_text("Limits", exact=True).click()
        limit("Budget", "0")
        choose(page, "Proposer", "haiku")
        page.get_by_text("This is a new debate. It spends at most $0.00").wait_for()
        press(page, "Debate it afresh")
        page.get_by_text("Raise Budget (under").wait_for()
        assert len(rig.calls) == 2

        rig.server.respond = lambda call: Answer("slowly " * 2000, pause_s=0.02) if is_critic(call) else answer(RIGHT)
        limit("Budget", "1")
        page.get_by_text("It spends at most $1.00").wait_for()
        press(page, "Start")
        page.locator(".speaking", has_text="slowly").wait_for()
        press(page, "Stop")
        page.get_by_text("goes on from 1 stored reply").wait_for()
        page.get_by_role("spinbutton", name="Most turns").fill("30")
        press(page, "Start")  # before the page has seen the change
        page.get_by_text("buys every reply again").wait_for()
        limit("Most turns", "")
        page.get_by_text("goes on from 1 stored reply").wait_for()
        rig.server.respond = right_at_once
        page.reload()
        press(page, "Start")
        page.get_by_text("for calls never answered").wait_for()
        assert ["haiku" in call.model for call in rig.calls[2:]] == [True, False, False]

        for name in ("Browse", "Try"):  # with no wait for the page to be drawn to its end
            page.get_by_text(name, exact=True).click()
            page.get_by_text("Try a debate" if name == "Try" else "Rows", exact=True).wait_for()
        choose(page, "Protocol", "roundtable")
        choose(page, "Personas", "kant")
        wait_until(lambda: "kant" in saved_form().panels.get("roundtable", ()))
        for _ in range(3):
            page.keyboard.press("Escape")
        choose(page, "Protocol", "nudge")
        wait_until(lambda: saved_form().protocol == "nudge")
        assert len(saved_form().panels["roundtable"]) == 4
        assert (saved_form().question, saved_form().models["proposer"]) == ("Why?", "haiku")


@pytest.mark.slow
def test_a_browser_keeps_its_place_and_reviews_rows_from_the_keyboard(rig):
    rig.seeds(16)
    rig.run("dataset.splits.test=0", "dataset.splits.validation=0")
    built = Built(rig.out / "dataset")
    before = built.rows("sft")
    with served(f"runs=[{rig.out}]") as (_, printed), chromium() as browser:
        expect = pytest.importorskip("playwright.sync_api").expect
        expect.set_options(timeout=30_000)
        page = browser.new_page(viewport={"width": 1280, "height": 600})
        page.goto(printed)
        choose(page, "Verdict", "verified")
        page.wait_for_url(re.compile("verdict=verified"))
        page.keyboard.press("Escape")
        page.get_by_role("button", name="Page 2").click()
        page.wait_for_url(re.compile("p=2"))
        page.get_by_role("button", name="Read debate 8").click()
        page.locator("[class*=st-key-card-7] .opened").wait_for()
        expect(page.locator(".task")).to_be_in_viewport()
        address, task = page.url, page.locator(".card.opened .preview").inner_text()
        for name in ("Try", "Browse"):
            page.get_by_text(name, exact=True).click()
            page.get_by_text("Try a debate" if name == "Try" else "Debates that match").wait_for()
        for _ in range(2):
            expect(page.locator("[class*=st-key-card-7] .opened")).to_contain_text(task)
            assert sorted(re.split("[?&]", page.url)) == sorted(re.split("[?&]", address))
            page.reload()

        for debate in rig.transcripts()[:2]:
            set_excluded(rig.out, debate.debate_id, excluded=True)
        page.goto(f"{printed}&reason=excluded")
        page.get_by_role("button", name="Undo exclusion").dblclick(delay=300)
        page.get_by_text("Debates that match: 1").wait_for()
        (still,) = excluded_in(rig.out)
        set_excluded(rig.out, still, excluded=False)

        page.get_by_text("Rows", exact=True).click()
        for place, key in enumerate(("k", "x", "p"), 1):
            page.locator(f"[class*=st-key-keep-{place}-]").wait_for()
            page.get_by_text(f"row {place} of").wait_for()
            page.keyboard.press(key)
        page.locator(".badges", has_text=re.compile(r"row 2 of \d+excluded")).wait_for()
        press(page, "dataset")
        page.get_by_text("The dataset is rebuilt").wait_for()
    assert built.rows("sft") == [before[0], *before[2:]]

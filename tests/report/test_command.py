"""The report as its user gets it: from a run, from the command, and in a browser."""

import asyncio
import re

import pandas as pd
import pytest
from rich.console import Console

from sparring.api.config import compose
from sparring.api.report import ReportSettings, report
from sparring.cli import report as front
from sparring.cli import terminal
from sparring.curate.exclusions import set_excluded
from sparring.records import SparringError
from sparring.runs.stored import runs_in
from tests.protocols.test_every_protocol import PROTOCOLS, never_satisfied
from tests.support.browser import chromium
from tests.support.protocol_replies import voices
from tests.support.report_runs import Reported, debate, each, store
from tests.support.rig import RIGHT, WRONG, answer, seed_number, wait_until
from tests.support.standin import Fault

HOSTILE = "<script>alert(1)</script><img src=x>'\"[red]{{ 7*7 }}${oc.env:HOME}{answer}"


def command(*overrides):
    return report(compose("report", overrides, ReportSettings))


def words(page):
    return re.sub(r"<style>.*</style>|<[^>]*>", " ", page, flags=re.DOTALL)


@pytest.fixture
def printed(monkeypatch):
    console = Console(markup=False, emoji=False, highlight=False, soft_wrap=True, width=1000, record=True)
    for module in (terminal, front):
        monkeypatch.setattr(module, "stdout", console)

    def text(result):
        front.show_report(result, everything=True)
        return console.export_text()

    return text


@pytest.fixture
def hostile(tmp_path):
    talk = debate(HOSTILE, "Fy!p", kind=HOSTILE, critic=HOSTILE.replace("/", ""))
    talk.turns[0].text = f"reply {HOSTILE}"
    names = f"[red]{{{{ 7*7 }}}}<script>\x1b[31m{'x' * 100}", "b"
    return Reported(*(store(tmp_path / name, [talk]) for name in names))


@pytest.mark.parametrize("checked", [True, False])
@pytest.mark.slow
def test_every_protocol_gets_a_page_with_no_empty_figure(rig, checked, printed):
    rig.seeds(2, **({} if checked else {"checks": []}))
    rig.server.respond = never_satisfied
    (rig.out.parent / "own.py").write_text(
        "from sparring import Outcome\nasync def play(debate):\n    return Outcome.STUCK\n"
    )
    for protocol in [*PROTOCOLS, "custom"]:
        rig.out = rig.seed_file.parent / "sweep" / protocol
        own = ["protocol.function=own.py:play"] if protocol == "custom" else []
        result = rig.run(f"protocol={protocol}", *own)
        page = words((rig.out / "report.html").read_text())
        assert not re.search(r"\b(nan|inf|None)\b", page), protocol
        assert ("First try" in page) == checked, protocol
        assert pd.read_parquet(rig.out / "report.parquet").query("figure == 'debates'").value.item() == 2
        assert result.statistics.calls == sum(len(transcript.turns) for transcript in rig.transcripts())
    whole = command(f"runs=[{rig.out.parent}]")
    figures = pd.read_parquet(rig.out.parent / "report.parquet")
    assert figures.folder.nunique() == 12
    assert figures.value.abs().lt(float("inf")).all()
    assert figures.figure.eq("lead_at_equal_spend").any() == checked
    assert not re.search(r"\b(nan|inf|None)\b", words(whole.page.read_text()) + printed(whole))


def test_the_page_the_terminal_and_the_parquet_file_agree(rig, printed):
    rig.seeds(3)
    run = rig.run()
    result = command(f"runs=[{rig.out}]")
    figures = pd.read_parquet(rig.out / "report.parquet").set_index(["figure", "of"]).sort_index()
    rows = figures.loc["verified_rows", "sft"].squeeze()
    assert (rows.part, rows.whole) == (run.dataset.funnel["sft"].kept, pytest.approx(rig.server.billed_usd))
    for shown in (words(result.page.read_text()), printed(result)):
        assert f"{rows.value:,.0f}" in shown
        assert re.search(r"100%\W+44–100%", shown), "3 of 3 verified"
        assert "3 of 6" in shown, "mended by the critic"


def test_open_questions_are_marked_and_never_called_verified(rig):
    rig.seeds(2, checks=[])
    rig.server.respond = voices(score=[0.9, 0.3])
    rig.run("protocol=nudge", "protocol.revisions=0", "judge_marks=[quality]")
    shown = Reported(rig.out)
    assert shown.one("mark", of="quality").value == pytest.approx(0.6)
    assert shown.one("model_labelled_rows", of="sft").part == 1
    assert not shown.all("verified") + shown.all("verified_rows")
    assert "Marked high" in shown.page and "Marked low" in shown.page


def test_a_run_that_stopped_short_says_so_in_later_reports_too(rig):
    rig.seeds(5)
    rig.server.respond = lambda call: Fault.out_of_credit() if len(rig.calls) > 2 else answer(RIGHT)
    assert rig.run("protocol=nudge", "concurrency=1").stopped
    assert "stopped short with 3 debates unfinished" in command(f"runs=[{rig.out}]").page.read_text()
    rig.server.respond = lambda call: answer(RIGHT)
    rig.run("protocol=nudge")
    assert "stopped short" not in (rig.out / "report.html").read_text()


def test_a_stopped_run_is_not_compared_on_the_debates_that_happened_to_finish_first(rig):
    def easy_or_hard(call):
        return answer(RIGHT if seed_number(call) < 4 or seed_number(call) % 2 else WRONG)

    async def out_of_credit_for_second_tries(call):
        if len(call.messages) == 1:
            return easy_or_hard(call)
        while sum(len(each.messages) == 1 for each in rig.answered) < 20:
            await asyncio.sleep(0.01)
        return Fault.out_of_credit()

    rig.seeds(20)
    rig.server.respond = out_of_credit_for_second_tries
    stopped = rig.run("protocol=nudge")
    assert stopped.statistics.debates == stopped.statistics.verified == 12
    rig.server.respond = easy_or_hard
    shown = Reported(rig.out, rig.run("protocol=best_of_n", f"out={rig.out}2").folder)
    assert shown.one("lead_at_equal_spend").seeds == shown.one("on_frontier", run="A").seeds == 4
    assert "8 debates overtook an unfinished one" in shown.page and "but it stopped short" in shown.page


def test_nor_is_a_killed_one(rig):
    rig.seeds(6)
    rig.server.respond = lambda call: Fault.hang() if seed_number(call) == 2 else answer(RIGHT)
    process = rig.start("run", "protocol=nudge")
    wait_until(lambda: len(rig.calls) == 6 and rig.stored("count(*) FROM debates") == 5)
    process.kill()
    process.communicate()
    assert "3 debates overtook an unfinished one" in Reported(*runs_in([str(rig.out)], print)).page


def test_an_exclusion_takes_only_its_own_rows_from_the_report(rig):
    rig.seeds(3)
    rig.run()
    set_excluded(rig.out, rig.transcripts()[0].debate_id, excluded=True)
    kept = rig.run().dataset.funnel["sft"].kept
    shown = Reported(rig.out)
    assert shown.one("verified_rows", of="sft").part == kept and shown.one("dropped", of="sft", against="excluded").part
    assert shown.counts("verified", of="") == (3, 3) and "out of date" not in shown.page


def test_text_stays_text_in_the_file_and_the_terminal(hostile, printed):
    assert not re.search(r"<(script|img)", hostile.page)
    assert "reply &lt;script&gt;alert(1)&lt;/script&gt;" in hostile.page
    text = printed(hostile.result)
    assert HOSTILE in text
    assert "in [red]{{ 7*7 }}<script>\\x1b[31m" in text


@pytest.mark.slow
@pytest.mark.parametrize(("width", "scheme"), [(1200, "light"), (360, "dark")])
def test_in_a_browser_text_stays_text_nothing_is_fetched_and_nothing_overflows(hostile, width, scheme):
    with chromium() as browser:
        page, events = browser.new_page(viewport={"width": width, "height": 800}, color_scheme=scheme), []
        for event in ("request", "console", "dialog"):
            page.on(event, lambda happening: events.append(happening))
        page.goto(hostile.result.page.as_uri())
        assert len(events) == 1, "the page itself"
        assert f"reply {HOSTILE}" in page.inner_text("body")
        assert page.locator("script, img").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") == width
        assert page.locator(".chart > svg").first.bounding_box()["height"] > 200


def test_where_the_report_goes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    first, second = (store(tmp_path / "sweep" / name, each("P", [0])) for name in "ab")
    assert command("runs=[sweep]").page.as_posix() == "sweep/report.html"
    assert command(f"runs=[{first},{second}]").page.match("outputs/report-*/report.html")
    assert len(command(f"runs=[sweep,{first}]", "out=here").contents.runs) == 2
    with pytest.raises(SparringError, match="own debates only"):
        command("runs=[sweep]", f"out={first}")
    for runs, complaint in (("[]", "Name the runs"), ("[nowhere]", "holds no transcripts")):
        with pytest.raises(SparringError, match=complaint):
            command(f"runs={runs}")


@pytest.mark.parametrize("name", ["report.html", "report.parquet", "progress.json"])
def test_a_users_own_file_is_not_replaced(rig, name):
    rig.out.mkdir()
    (rig.out / name).write_text("mine")
    with pytest.raises(SparringError, match="did not write"):
        rig.run()
    assert ((rig.out / name).read_text(), rig.calls) == ("mine", [])


@pytest.mark.parametrize("name", ["transcripts/part-00000.parquet", "config.yaml", "progress.json"])
@pytest.mark.parametrize("content", [b"", b"[1", b"\xff\x00"])
def test_a_damaged_file_is_named(tmp_path, name, content):
    run = store(tmp_path / "run", each("P", [0]))
    (run / name).write_bytes(content)
    with pytest.raises(SparringError, match=f"{name} (cannot be read|is damaged)"):
        Reported(run)

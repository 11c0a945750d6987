"""What a report opens with, and what it credits to debate."""

import re

import pytest

from sparring import sweep
from sparring.api.config import compose
from sparring.api.report import ReportSettings, report
from sparring.cli.run import show_statistics
from sparring.records import Seed
from sparring.report import tables
from sparring.report.findings import findings
from tests.support.debates import (
    ALSO_RIGHT,
    APPROVE,
    DISPUTE,
    RIGHT,
    Debate,
    build,
    five_words,
    mended,
    revised,
    tagged,
)
from tests.support.report_runs import Reported, each, store
from tests.support.rig import right_at_once
from tests.support.standin import Fault


def test_one_run_opens_with_its_models_its_result_and_its_cost(tmp_path):
    shown = Reported(store(tmp_path, [*each("Py", [0]), *each("Fy", [1])]))
    claim = "proposer with critic, critic_pair, verified 1 of 2 checked debates for $0.0400."
    assert re.search('class="findings"><div[^>]*><b>(.*?)</b>', shown.page)[1] == claim


def test_the_winner_comes_first_in_the_answer_and_in_every_table_and_is_named_by_its_models(tmp_path):
    jobs = [
        store(tmp_path / name, each("Py", range(4), critic=f"b/{name}", usd=usd), critic=f"b/{name}")
        for name, usd in (("dear", 0.03), ("fair", 0.02), ("cheap", 0.01))
    ]
    contents = Reported(*jobs).result.contents
    assert findings(contents)[0].claim.startswith("C (proposer with cheap, critic_pair) solves the most seeds")
    assert [name.detail for name, _ in tables.overview(contents).rows] == ["cheap", "fair", "dear"]
    assert [head.runs[0] for head in tables.kinds(contents).heads] == ["C", "B", "A"]


def test_a_sweeps_failed_and_refused_jobs_are_named_at_the_top_of_later_reports_too(rig, monkeypatch):
    monkeypatch.delenv("XAI_API_KEY", raising=False)
    rig.server.respond = lambda call: Fault.out_of_credit() if "haiku" in call.model else right_at_once(call)
    first = sweep(*rig.overrides("proposer=claude,haiku,grok")).report.page.read_text()
    later = report(compose("report", [f"runs=[{rig.out}]"], ReportSettings)).page.read_text()
    for top in (page.partition('class="tiles"')[0] for page in (first, later)):
        assert "2 jobs of this sweep did not finish" in top and "proposer=grok (missing)" in top
        assert re.search(r"proposer=haiku \(missing\): [^<]*out of credit", top)
    rig.server.respond = right_at_once
    assert "did not finish" not in sweep(*rig.overrides("proposer=claude,haiku")).report.page.read_text()


def disputed(seed, first, *replies):
    debate = Debate(seed).propose(tagged(first)).review(DISPUTE)
    for answer, review in replies:
        debate.propose(revised(answer)).review(review)
    return debate.end()


def test_disputed_answers_are_counted_once_and_only_a_changed_and_approved_one_is_mended(tmp_path, capsys):
    debates = [
        disputed(five_words(id="mended"), RIGHT, (ALSO_RIGHT, APPROVE)),
        disputed(five_words(id="defended"), RIGHT, (RIGHT, APPROVE)),
        disputed(five_words(id="standing"), RIGHT, (RIGHT, DISPUTE)),
        disputed(Seed("sum", "What is 6 times 7?", answer="42"), "42", ("42", APPROVE)),
        mended("lake"),
    ]
    shown = Reported(store(tmp_path, debates))
    assert (shown.result.statistics.disputed, shown.result.statistics.mended_disputes) == (4, 2)
    show_statistics(shown.result.statistics)
    assert re.search("4 passing answers.*2 then mended", capsys.readouterr().out)
    assert "Passed, and disputed by the critic" in shown.page


def test_rows_that_only_a_debate_gives_are_counted_for_each_dollar(rig):
    rig.seeds(2)
    result = rig.run()
    built, shown = build(rig.out.with_name("again"), rig.transcripts()), Reported(rig.out)
    expected = {
        "sft": sum(row["kind"] != "answer" for row in built.rows("sft")),
        "critic": len(built.rows("critic", source="model")),
    }
    assert {view: shown.one("debate_rows", of=view).part for view in expected} == expected and all(expected.values())
    whole = shown.one("debate_rows", of="")
    assert whole.value == pytest.approx(whole.part / result.statistics.cost_usd) and whole.part >= sum(
        expected.values()
    )
    assert shown.one("disputed_answers").part == 0
    assert not Reported(rig.run("protocol=nudge", f"out={rig.out}2").folder).all("debate_rows")

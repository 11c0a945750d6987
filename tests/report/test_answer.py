"""What a report opens with, and what it credits to debate."""

import re

import pytest

from sparring import sweep
from sparring.api.config import compose
from sparring.api.report import ReportSettings, report
from sparring.cli.run import show_statistics
from sparring.records import Outcome, Seed
from sparring.report import tables
from sparring.report.findings import findings
from tests.support.debates import (
    ALSO_RIGHT,
    APPROVE,
    DISPUTE,
    RIGHT,
    WRONG,
    Debate,
    build,
    five_words,
    mended,
    revised,
    tagged,
)
from tests.support.report_runs import Reported, each, store
from tests.support.rig import is_critic, right_at_once, seed_number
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


def test_an_answer_that_stays_disputed_is_not_verified_whatever_the_outcome_and_the_baseline_is_said_to_be_unread(
    tmp_path, capsys
):
    seeds = [five_words(id=name) for name in ("standing", "abandoned", "defended", "approved")]
    debates = [
        disputed(seeds[0], RIGHT, (RIGHT, DISPUTE)),
        Debate(seeds[1]).propose(tagged(RIGHT)).review(DISPUTE).propose(revised(WRONG)).end(Outcome.TURN_LIMIT),
        Debate(seeds[2]).propose(tagged(RIGHT)).review(DISPUTE).propose(revised(RIGHT)).review(APPROVE).end(None, 2),
        Debate(seeds[3]).propose(tagged(RIGHT)).review(APPROVE).end(),
    ]
    samples = [Debate(seed).propose(tagged(RIGHT)).end() for seed in seeds]
    for turn in (turn for debate in debates + samples for turn in debate.turns):
        turn.cost_usd = 0.01
    shown = Reported(store(tmp_path / "a", debates), store(tmp_path / "b", samples, "best_of_n"))
    built = build(tmp_path, debates, "dataset.filters.seeds_per_answer=null")
    assert all(debate.verified for debate in debates) and built.summary.verified == 2
    assert shown.counts("verified", run="A", of="") == shown.counts("disputed", run="A") == (2, 4)
    assert shown.counts("first_try", run="A", of="") == (1, 4) and shown.one("solved_seeds", run="A").part == 2
    assert shown.one("lead_at_the_end").value == -0.5 and not shown.all("disputed", run="B")
    assert "In another 50% of A" in shown.page and "No critic read B" in shown.page
    show_statistics(shown.result.statistics)
    assert re.search("(?s)Verified  2 of 4.*2 debates ended on one", capsys.readouterr().out)


def test_a_target_is_met_only_by_undisputed_answers_even_across_a_resume(rig):
    rig.seeds(5)
    rig.server.respond = lambda call: DISPUTE if is_critic(call) and seed_number(call) < 2 else right_at_once(call)
    for target in (1, 2):
        result = rig.run(f"target.verified={target}", "protocol.max_turns=2")
        assert result.progress.verified == result.statistics.verified == result.dataset.verified == target
        assert result.statistics.debates == target + 2

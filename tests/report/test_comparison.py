import re
import shutil

import pytest

from sparring.records import Outcome
from tests.support.report_runs import Reported, debate, each, store

SEEDS, FIRST, SECOND = range(40), range(20), range(20, 40)


@pytest.fixture
def against(tmp_path):
    def report(debates, samples, **more):
        return Reported(store(tmp_path / "a", debates, **more), store(tmp_path / "b", samples, "best_of_n"))

    return report


def at_equal_spend(shown):
    names = "equal_spend", "verified_at_equal_spend", "rival_verified_at_equal_spend"
    return pytest.approx([shown.one(name).value for name in names])


def test_a_debate_that_ends_higher_only_by_spending_more_is_said_to_lose(against):
    shown = against(each("Fnp", SEEDS, critic_usd=0.08), each("FP", FIRST) + each("FF", SECOND))
    assert at_equal_spend(shown) == [0.02, 1 / 9, 0.5], "the critic's price counts"
    assert shown.one("lead_at_the_end").low > 0
    assert "debate A (proposer with critic, critic_pair) loses to B (proposer, best_of_n)" in shown.page


def test_a_dearer_baseline_is_the_one_cut_short(against):
    shown = against(each("Fnp", SEEDS), each("FFP", FIRST) + each("FFFFFFFP", SECOND))
    assert at_equal_spend(shown) == [0.03, 1, 0.5]
    assert "debate A (proposer with critic, critic_pair) beats B (proposer, best_of_n)" in shown.page


def test_a_small_lead_is_called_noise(against):
    shown = against(each("P", range(21)) + each("F", range(21, 40)), each("F", FIRST) + each("P", SECOND))
    assert shown.one("lead_at_equal_spend").value == pytest.approx(0.025)
    assert "is within noise." in shown.page


def test_a_lead_that_chance_would_give_one_of_many_runs_is_noise(tmp_path):
    first = store(tmp_path / "first", each("P", FIRST) + each("F", SECOND))
    lucky = store(tmp_path / "lucky", each("P", range(26)) + each("F", range(26, 40)))
    alike = [shutil.copytree(first, tmp_path / str(n)) for n in range(9)]
    assert re.search(r"B \([^)]*\) beats A", Reported(first, lucky).page)
    among_many = Reported(first, lucky, *alike).page
    assert "In all 10 comparisons at equal spend, the difference is within noise" in among_many
    assert "but its lead may be noise" in among_many


def test_a_leader_on_other_seeds_is_not_announced_outright(against):
    assert "but the runs&#x27; seeds differ" in against(each("P", SEEDS), each("FFFP", FIRST)).page


def test_the_review_of_a_passing_answer_is_spend_too(against):
    assert at_equal_spend(against(each("Py", SEEDS), each("P", SEEDS))) == [0.01, 0.5, 1]


def test_a_debate_with_no_referee_cannot_be_stopped_at_its_right_answer(against):
    talk = each("Pypy", SEEDS, outcome=Outcome.AGREED)
    shown = against(talk, each("P", SEEDS), rules={"referee": False})
    assert at_equal_spend(shown) == [0.01, 0.25, 1], "the money covers a quarter of the debates"
    assert [row.part for row in shown.all("verified_by_turn", run="A")] == [0, 0, 0, 40]


def test_a_vote_needs_all_its_ballots(against):
    shown = against(each("PFP", SEEDS), each("P", SEEDS), protocol="vote")
    assert at_equal_spend(shown) == [0.01, 1 / 3, 1]
    assert [row.part for row in shown.all("verified_by_turn", run="A")] == [0, 0, 40]


def test_only_shared_seeds_are_compared_and_each_weighs_the_same(against):
    many = [debate(0, "P", sample=n) for n in range(9)]
    shown = against(many + each("F", [1]) + each("P", SECOND), each("F", [1, 0, 50]))
    assert (at_equal_spend(shown), shown.one("lead_at_equal_spend").seeds) == ([0.01, 0.5, 0], 2)
    assert "seeds or checkers differ" in shown.page


@pytest.mark.parametrize("change", [{"kind": "word_at"}, {"task": {"checker": "mine.py:check"}}])
def test_the_same_id_with_other_checks_is_another_seed(against, change):
    config = {"task": change.pop("task")} if "task" in change else {}
    shown = against(each("P", SEEDS, **change), each("F", SEEDS), **config)
    assert not shown.all("lead_at_equal_spend") + shown.all("on_frontier")
    assert "share no checked seed" in shown.page
    assert "solves the most" not in shown.page


def test_a_free_run_is_never_ranked_against_dollars(against):
    shown = against(each("Fnp", SEEDS), each("FP", SEEDS, usd=0))
    assert [row.unit for row in shown.all("solved_seeds")] == ["per_usd", "per_million_tokens"]
    assert (shown.one("equal_spend").unit, shown.one("equal_spend").value) == ("tokens", 200)
    assert not shown.all("on_frontier")
    assert "solves the most" not in shown.page


def test_the_frontier_leaves_out_a_run_that_is_dearer_and_no_better(tmp_path):
    runs = each("P", FIRST) + each("F", SECOND), each("FP", SEEDS), each("FFP", SEEDS)
    shown = Reported(*(store(tmp_path / str(n), debates, samples=n) for n, debates in enumerate(runs)))
    assert [row.value for row in shown.all("on_frontier")] == [1, 1, 0]
    assert [(row.run, row.against) for row in shown.all("lead_at_equal_spend")] == [("B", "A"), ("C", "A")]


def test_a_debate_meets_the_baselines_with_its_own_proposer(tmp_path):
    jobs = [(protocol, proposer) for protocol in ("critic_pair", "best_of_n", "nudge") for proposer in ("x/1", "x/2")]
    runs = [store(tmp_path / str(n), each("P", [0]), job[0], proposer=job[1]) for n, job in enumerate(jobs)]
    wrapped = store(tmp_path / "6", each("P", [0]), "best_of_n", {"inner": {"name": "vote"}}, proposer="x/1")
    leads = Reported(*runs, wrapped).all("lead_at_equal_spend")
    assert [row.run + row.against for row in leads] == ["AC", "AE", "BD", "BF", "GC", "GE"]

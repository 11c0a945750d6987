import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from msgspec.structs import replace

from sparring.records import Act, Outcome, Status, Stop, Verdict, parquet
from sparring.report import frames
from sparring.report.counts import statistics_of
from tests.support.report_runs import Reported, debate, each, store


@pytest.fixture
def report(tmp_path):
    return lambda transcripts, *args, **more: Reported(store(tmp_path / "run", transcripts, *args, **more))


def check_error(seed):
    broken = debate(seed, "F", outcome=Outcome.CHECK_ERROR)
    broken.turns[0].passed, broken.turns[0].verdict = None, Verdict(Status.ERROR, "1", ("it hung",))
    return broken


def test_pass_rates_by_kind_turn_and_try(report):
    shown = report([debate(0, "Py"), debate(1, "Fnpy"), debate(2, "FnfnPy", kind="word_at"), debate(3, "Fnf")])
    assert (shown.counts("first_try", of=""), shown.counts("verified", of="")) == ((1, 4), (3, 4))
    assert (shown.counts("verified", of="includes"), shown.counts("first_try", of="word_at")) == ((2, 3), (0, 1))
    assert [row.part for row in shown.all("verified_by_turn")] == [1, 1, 2, 2, 3, 3]
    assert [(row.part, row.whole) for row in shown.all("try")] == [(1, 4), (1, 3), (1, 1)]
    assert shown.counts("spend_after_the_answer") == pytest.approx((0.03, 0.15))


def test_the_page_spells_out_characters_that_would_reorder_a_reply(report):
    talk = debate(0, "Fy")
    talk.turns[0].text = "right\u202egnorw"
    page = report([talk]).page
    assert r"right\u202egnorw" in page and "false approval</span>" in page


def test_a_seed_is_solved_once_however_many_of_its_samples_pass(report):
    shown = report([debate(seed, "PF"[seed], sample=sample) for seed in (0, 1) for sample in range(5)])
    assert shown.counts("verified", of="") == (5, 10)
    assert (shown.one("solved_seeds").value, shown.one("solved_seeds").seeds) == (pytest.approx(1 / 0.1), 2)
    assert shown.one("verified", of="").high > 0.9, "two seeds say little, whatever the number of samples"


def test_each_critic_figure_has_its_own_denominator(report):
    moves = ["Fy!py", "Fnpy", "Fnfn!f", "Pnf", "Pnp", "Pyp", "F!np"]
    shown = report([debate(seed, each) for seed, each in enumerate(moves)])
    pair = {"of": "a/proposer", "against": "b/critic"}
    assert shown.counts("false_approvals", **pair) == (1, 4), "a verdict with the findings in view is left out"
    assert shown.counts("false_objections", **pair) == (2, 5)
    assert shown.counts("mended_by_critic", **pair) == (1, 2)
    assert shown.counts("mended_by_referee", **pair) == (2, 3)
    assert shown.counts("talked_out", **pair) == (1, 2), "an approved answer was not challenged"


def test_standing_by_an_answer_counts_and_a_cut_off_reply_is_no_change_of_mind(report):
    firm, cut = debate(0, "Pnp"), debate(1, "Pnf")
    firm.turns[2] = replace(firm.turns[2], act=Act.REMARK, answer=None, passed=None, verdict=None)
    cut.turns[2] = replace(cut.turns[2], stop=Stop.CUT_OFF, answer=None, verdict=None)
    shown = report([firm, cut])
    assert (shown.counts("talked_out"), shown.counts("problem", of="cut_off")) == ((0, 2), (1, 6))


def test_a_run_with_no_critic_has_no_critic_figures_and_borrows_none_from_another_debate(report):
    assert not report(each("Fp", range(3)), "nudge").all("false_approvals")
    shown = report([debate(0, "Fn"), debate(1, "Fp")])
    assert shown.counts("mended_unaided", against="") == (1, 1)
    assert not shown.all("mended_by_critic")


def test_a_critic_that_is_a_program_is_told_from_its_plain_model(report):
    shown = report(each("Fy", [0]), programs={"critic": {"module": "ReAct"}, "proposer": {"module": None}})
    assert shown.counts("false_approvals", of="a/proposer", against="b/critic (ReAct)") == (1, 1)


def test_the_first_try_is_the_first_proposal_and_not_the_first_turn(report):
    opened = debate(0, "FP")
    opened.turns[0] = replace(opened.turns[0], act=Act.REMARK, answer=None, passed=None, verdict=None)
    assert report([opened]).counts("first_try", of="") == (1, 1)
    assert statistics_of([opened]).passed_at_once == 1


def test_check_errors_are_never_passes_and_alone_give_no_rate(report):
    some = report([debate(0, "P"), check_error(1)])
    assert some.counts("verified", of="") == (1, 2)
    assert "The checker broke in 1 debate. They count as not verified" in some.page
    only = report([check_error(0)])
    assert not only.all("verified") + only.all("solved_seeds")
    assert "there are no pass rates" in only.page


def test_debates_with_no_turn_or_no_counted_spend(report):
    assert report([debate(0, "", outcome=Outcome.CONTEXT_OVERFLOW)]).counts("outcome", of="context_overflow") == (1, 1)
    silent = debate(0, "P", usd=0)
    silent.turns[0].usage = replace(silent.turns[0].usage, input_tokens=0, output_tokens=0)
    shown = report([silent])
    assert not shown.all("solved_seeds") + shown.all("spend")


def test_borrowed_turns_count_as_spend_though_the_run_did_not_pay(report):
    lent = debate(0, "Fnp")
    lent.turns[0].borrowed, lent.cost_usd = True, 0.02
    shown = report([lent])
    assert (shown.one("spend").value, shown.one("spend_borrowed").value) == pytest.approx((0.03, 0.01))
    assert shown.result.statistics.cost_usd == 0.02


def test_a_file_from_before_turns_could_be_borrowed(tmp_path):
    run = store(tmp_path / "run", each("Fnp", range(3)))
    (shard,) = (run / "transcripts").glob("*.parquet")
    rows = pq.read_table(shard)
    older = pa.list_(pa.struct([field for field in rows["turns"].type.value_type if field.name != "borrowed"]))
    pq.write_table(rows.drop_columns("turns").append_column("turns", rows["turns"].cast(older)), shard)
    assert Reported(run).counts("mended_by_critic") == (3, 3)


def test_the_figures_do_not_depend_on_where_batches_end(report, monkeypatch):
    moves = ["Py", "Fnpy", "Fy!f", "Pnf", "FnfnP"]
    debates = [debate(seed, moves[seed * n % 5], sample=n) for seed in range(9) for n in range(3)]
    order = ["figure", "of", "against"]
    whole = report(debates).figures.sort_values(order, ignore_index=True)
    monkeypatch.setattr(frames, "BATCH_DEBATES", 4)
    monkeypatch.setattr(parquet, "ROW_GROUP_BYTES", 1)
    monkeypatch.setattr(parquet, "ROW_GROUPS_PER_SHARD", 10)
    shown = report(debates)
    parts = shown.figures.sort_values(order, ignore_index=True)
    assert parts[order].equals(whole[order])
    for column in ("value", "low", "high", "seeds"):
        assert list(parts[column]) == pytest.approx(list(whole[column]), nan_ok=True)
    assert [turn.text for turn in shown.result.contents.runs["A"].examples["talked_out"].turns] == list("Pnf")

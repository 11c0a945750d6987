import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from sparring.api.config import compose
from sparring.api.push import PushSettings, push
from sparring.curate.exclusions import excluded_in, row_id, set_excluded, unheeded
from sparring.curate.trace import Trace
from sparring.curate.views import VIEWS
from sparring.records import SparringError, parquet
from sparring.records.files import locked
from tests.curate.test_export import exported
from tests.support.debates import (
    ALSO_RIGHT,
    ALSO_WRONG,
    RIGHT,
    WRONG,
    Debate,
    build,
    five_words,
    mended,
    names,
    store_run,
    tagged,
)


def tries(*answers):
    return [Debate(sample=sample).propose(tagged(answer)).end() for sample, answer in enumerate(answers)]


def all_rows(built):
    return {view: built.rows(view) for view in VIEWS}


@pytest.mark.parametrize("more", [(), ("recheck=true",)])
def test_an_export_is_as_if_the_debate_had_never_been_and_its_funnel_counts_it(tmp_path, more):
    run = store_run(tmp_path / "run", [mended(), mended("lake")])
    whole = exported([run], tmp_path / "whole").summary
    set_excluded(run, "river-0", excluded=True)
    built = exported([run], tmp_path / "out", *more)
    assert all_rows(built) == all_rows(build(tmp_path / "never", [mended("lake")]))
    assert (built.summary.debates, built.summary.seeds, built.summary.excluded) == (1, 1, 1)
    assert built.summary.funnel.keys() == whole.funnel.keys()
    for view, funnel in built.summary.funnel.items():
        assert funnel.drafted == whole.funnel[view].drafted == 2 * funnel.dropped["excluded"]


def test_an_excluded_debate_is_no_rejected_side_and_another_takes_its_place(tmp_path):
    debates = tries(RIGHT, WRONG, ALSO_WRONG)
    (pair,) = build(tmp_path, debates).rows("dpo")
    set_excluded(tmp_path, pair["rejected_debate_id"], excluded=True)
    built = build(tmp_path, debates)
    (other,) = built.rows("dpo")
    assert {pair["rejected_debate_id"], other["rejected_debate_id"]} == {"river-1", "river-2"}
    assert "rejected side" in built.dropped("dpo", filter="excluded")[0]["reason"]
    assert built.rows("prompts")[0]["debates"] == 2


def test_a_copy_of_the_debate_is_excluded_with_it_but_a_namesake_is_not(tmp_path):
    run, namesake = store_run(tmp_path / "run", tries(RIGHT)), store_run(tmp_path / "namesake", tries(ALSO_RIGHT))
    copy = shutil.copytree(run, tmp_path / "copy")
    set_excluded(run, "river-0", excluded=True)
    assert exported([copy, run, namesake], tmp_path / "out", "dataset.target=answer").targets() == [ALSO_RIGHT]


def test_a_run_heeds_an_exclusion_and_its_undoing_with_no_new_call(rig):
    rig.seeds(2)
    rig.run()
    first, second = (debate.debate_id for debate in rig.transcripts())
    for excluded, left in ((True, {second}), (False, {first, second})):
        set_excluded(rig.out, first, excluded=excluded)
        rig.run()
        assert Trace(rig.out / "dataset").debates_with_rows() == left
    assert len(rig.calls) == 12 and len(rig.transcripts()) == 2


def test_every_debate_may_be_excluded(tmp_path):
    set_excluded(tmp_path, "river-0", excluded=True)
    assert build(tmp_path, [mended()]).summary.rows == {}


@pytest.mark.parametrize("place", ["run", "out"])
def test_push_refuses_a_dataset_built_before_an_exclusion(tmp_path, place):
    run = store_run(tmp_path / "project" / "run", [mended(), mended("lake")])
    exported([run], run.parent / place)
    moved = run.parent.rename(tmp_path / "moved")
    set_excluded(moved / "run", "river-0", excluded=True)
    with pytest.raises(SparringError, match=r"excluded after .* \(1 in .*run\), so it was not used"):
        push(compose("push", [f"runs=[{moved / place}]", "hub.repo=org/name"], PushSettings))
    assert not unheeded(exported([moved / "run"], moved / place).folder)


def test_clicks_at_the_same_time_all_count_while_the_run_is_at_work(tmp_path):
    with locked(tmp_path), ThreadPoolExecutor(4) as tabs:
        list(tabs.map(lambda name: set_excluded(tmp_path, name, excluded=True), names(8)))
    assert excluded_in(tmp_path) == set(names(8))


@pytest.mark.parametrize("pasted", ['"a-0"\r\n"b-0/sft/1f"\r\n', "a-0,b-0/sft/1f,", "['a-0', 'b-0/sft/1f']  # c-0"])
def test_ids_pasted_from_a_spreadsheet_or_a_list_count_and_can_be_undone(tmp_path, pasted):
    (tmp_path / "excluded.txt").write_text(pasted)
    assert excluded_in(tmp_path) == {"a-0", "b-0/sft/1f"}
    set_excluded(tmp_path, "a-0", excluded=False)
    assert excluded_in(tmp_path) == {"b-0/sft/1f"}


def test_a_trace_finds_a_debates_rows_in_any_row_group_and_on_either_side(tmp_path, monkeypatch):
    monkeypatch.setattr(parquet, "ROW_GROUP_BYTES", 2000)
    built = build(tmp_path, [*map(mended, names(12)), *tries(RIGHT, WRONG)])
    trace = Trace(built.folder)
    for debate in (f"{names(12)[7]}-0", "river-1"):
        rows = [(view, "train", row) for view in built.summary.rows for row in built.rows(view)]
        own = [found for found in rows if debate in (found[2].get("debate_id"), found[2].get("rejected_debate_id"))]
        assert own and list(trace.kept(debate)) == own
    assert list(trace.dropped("river-1")) == built.rows("dropped", debate_id="river-1") != []
    assert trace.debates_dropped_by("verified") == {"river-1"}


OWN_VIEW = """
from typing import TypedDict

class Text(TypedDict):
    text: str
    kind: str

def plain(candidate, row) -> Text:
    return Text(text=row.completion[0].content, kind="mine")
"""


def test_no_two_rows_share_an_id_so_one_is_excluded_alone(tmp_path):
    (tmp_path / "own.py").write_text(OWN_VIEW)
    debates, views = [mended(), *tries(RIGHT, ALSO_RIGHT)[1:]], f"dataset.views=[all,'{tmp_path}/own.py:plain']"
    debates.append(Debate(five_words("lake")).propose(tagged(RIGHT.replace("river", "lake"))).end())

    def ids():
        built = build(tmp_path, debates, views)
        return built, [row_id(view, row.get) for view in built.summary.rows for row in built.rows(view)]

    built, before = ids()
    assert len(set(before)) == len(before)
    worked, bare = built.rows("critic", debate_id="lake-0", label=True)
    answer, revision = built.rows("plain", debate_id="river-0", turn=2)
    assert worked["turn"] == bare["turn"] and answer["kind"] == revision["kind"]
    gone = {row_id("critic", bare.get), row_id("plain", revision.get)}
    set_excluded(tmp_path, *gone, excluded=True)
    assert set(ids()[1]) == set(before) - gone


def test_the_row_of_a_seed_is_excluded_without_its_namesake_in_another_run(tmp_path):
    run, namesake = (
        store_run(tmp_path / word, [Debate(five_words(word, id="1")).propose(tagged(RIGHT)).end()])
        for word in ("river", "lake")
    )
    set_excluded(run, row_id("prompts", {"seed_id": "1"}.get), excluded=True)
    (row,) = exported([run, namesake], tmp_path / "out").rows("prompts")
    assert "lake" in row["prompt"][-1]["content"]

"""The judge's marks: they label an answer that has no checker, and never outrank a checker."""

import pytest

from sparring.records import Seed, Stop
from tests.support.debates import OBJECT, RIGHT, WRONG, Debate, build, tagged

OPEN = Seed("open", "Why keep a promise that nobody would know you broke?")
VIEW = "Because you would know.\n\nTrust starts with the one who gives it."


def marked(*marks, reply=f"<answer>{VIEW}</answer>", **more):
    debate = Debate(OPEN).propose("For fear of the law.").review(OBJECT).propose(reply, **more)
    for criterion, score in marks:
        debate.judge(score, criterion)
    return debate.end()


def test_a_well_marked_open_answer_is_model_labelled_and_only_where_marks_can_label(tmp_path):
    built = build(tmp_path, [marked(("quality", 0.7), ("resolution", 0.5))], "dataset.format=sharegpt")
    sources = {view: [row["label_source"] for row in built.rows(view)] for view in built.summary.rows}
    assert sources == {view: ["model-labelled"] for view in ("dialogues", "sft", "trainset")}
    assert built.targets(kind="answer") == [VIEW] and built.rows("dialogues")[0]["verified"] is None
    assert built.lines("sharegpt/sft_train.jsonl")[0]["label_source"] == "model-labelled"


@pytest.mark.parametrize(
    ("marks", "reason"),
    [
        ([], "no quality mark"),
        ([(None, 1.0), ("coherence", 1.0)], "no quality mark"),
        ([("quality", 0.69)], "quality mark is 0.69, under 0.7"),
        ([("quality", 1.0), ("diversity", 0.4)], "diversity mark is 0.4"),
        ([("quality", 1.0), ("resolution", None), ("resolution", None)], "resolution mark is unreadable"),
    ],
)
def test_an_open_answer_needs_a_quality_mark_and_every_mark_to_hold(tmp_path, marks, reason):
    built = build(tmp_path, [marked(*marks)])
    (dropped,) = built.dropped(kind="answer")
    assert not built.summary.rows and dropped["filter"] == "marks" and reason in dropped["reason"]
    assert ("judge_marks=[quality]" in str(built.summary.warnings)) == (reason == "no quality mark")


def test_a_repaired_mark_counts(tmp_path):
    assert build(tmp_path, [marked(("quality", None), ("quality", 0.9))]).targets() == [VIEW]


def test_null_ignores_a_mark_and_without_quality_nothing_is_model_labelled(tmp_path):
    debates = [marked(("quality", 0.9), ("diversity", None))]
    assert build(tmp_path, debates, "dataset.filters.min_marks.diversity=null").targets() == [VIEW]
    assert not build(tmp_path, [marked(("quality", 1.0))], "dataset.filters.min_marks.quality=null").summary.rows


def test_top_marks_save_neither_a_failed_answer_nor_a_cut_off_one(tmp_path):
    failed = Debate().propose(WRONG).judge(1.0, "quality").end()
    built = build(tmp_path, [failed, marked(("quality", 1.0), stop=Stop.CUT_OFF)])
    assert list(built.summary.rows) == ["kto", "critic", "prompts"] and not built.summary.model_labelled
    assert [(row["label"], row["label_source"]) for row in built.rows("kto")] == [(False, "checker-verified")]
    assert [row["seed_id"] for row in built.rows("prompts")] == ["river"]


@pytest.mark.parametrize("score", [0.0, None])
def test_a_protocols_own_score_drops_no_verified_answer(tmp_path, score):
    built = build(tmp_path, [Debate().propose(RIGHT).judge(score, None).end()])
    assert built.targets() == [RIGHT] and "model-labelled" not in (built.folder / "README.md").read_text()


def test_marks_speak_only_for_the_answer_that_the_judge_saw(tmp_path):
    debate = Debate().propose(RIGHT).propose("Old boats crowd our river.", fresh=True).judge(0.9, about=0).end()
    built = build(tmp_path, [debate])
    assert built.targets() == [RIGHT] and "another answer" in built.dropped()[0]["reason"]


def test_a_marked_answer_loses_its_tags_but_no_word_of_its_own(tmp_path):
    debates = [marked(("quality", 1.0), reply=tagged(VIEW, "Good catch. Think of trust."))]
    assert build(tmp_path, debates).targets() == [VIEW]
    unmarked = Debate(debates[0].read_seed()).propose("Who knows?").propose(f"Good catch. {VIEW}").judge(1.0, "quality")
    assert build(tmp_path, [unmarked.end()]).targets() == []

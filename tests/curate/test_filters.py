import json
import random

import pytest

from sparring.curate import check_settings
from sparring.curate.filters import near_duplicates
from sparring.curate.shingles import jaccard
from sparring.records import Outcome, Seed, SparringError
from tests.support.debates import (
    ALSO_RIGHT,
    APPROVE,
    GAMED,
    OBJECT,
    RIGHT,
    UNEDITED,
    WRONG,
    Debate,
    any_river,
    build,
    five_words,
    mended,
    names,
    settings,
    tagged,
)

BARE, BALANCED = "dataset.target=answer", ("dataset.views=[critic]", "dataset.filters.balance=true")
SFT = "dataset.views=[sft]"
ANY_LENGTH = [{"kind": "word_count", "min": 1}]
TEMPLATE = (
    "You are grading trivia for a weekly quiz night in a small town. Read the question below with care, think about "
    "what is being asked, and reply with nothing but the single word yes or the single word no. Is {} a real word?"
)


def prose(seed, words=60):
    return " ".join(random.Random(seed).sample(names(100), words))


def solved(name, prompt, answer, /, **more):
    return Debate(Seed(name, prompt, **more or {"checks": ANY_LENGTH})).propose(tagged(answer)).end()


def evaluation_set(tmp_path, *prompts):
    path = tmp_path / "held out.jsonl"
    path.write_text("".join(json.dumps({"question": prompt}) + "\n" for prompt in prompts))
    return f"dataset.filters.evaluation_sets=['{path}']"


def test_the_funnel_adds_up_and_every_dropped_row_has_its_reason(tmp_path):
    failed = Debate(five_words("lake")).propose(tagged(WRONG)).review(OBJECT).end()
    built = build(tmp_path, [mended(), failed])
    for view, funnel in built.summary.funnel.items():
        assert funnel.kept == len(built.rows(view))
        assert funnel.drafted - funnel.kept == len(built.dropped(view))
    (row,) = built.dropped(kind="answer")
    assert (row["filter"], row["debate_id"], row["text"]) == ("verified", "lake-0", WRONG) and "lake" in row["reason"]


def test_an_answer_that_games_its_checks_is_dropped_for_sense(tmp_path):
    built = build(tmp_path, [Debate(any_river(sense=True)).propose(GAMED).end()], SFT)
    assert built.summary.funnel["sft"].dropped == {"sense": 1}


def test_targets_can_be_limited_to_chosen_models(tmp_path):
    built = build(tmp_path, [mended()], "dataset.filters.models=['*/proposer']", "dataset.filters.balance=false")
    assert {row["kind"] for row in built.rows("sft")} == {"answer", "revision"}
    borrowed = Debate().propose(WRONG, model="closed/model").propose(RIGHT, fresh=True).end()
    built = build(tmp_path, [borrowed], "dataset.filters.models=['maker/*']")
    assert built.targets() == [RIGHT] and built.targets("kto") == [RIGHT]
    assert {"dpo", "reasoning", "dialogues"} <= set(built.summary.empty)


def test_outcome_and_approval_can_be_required(tmp_path):
    unread = Debate(sample=1).propose(ALSO_RIGHT).end(Outcome.STUCK)
    for override in ("dataset.filters.outcomes=[solved]", "dataset.filters.approved=true"):
        assert build(tmp_path, [mended(), unread], override, BARE).targets(kind="answer") == [RIGHT]


@pytest.mark.parametrize(("score", "kept"), [(0.9, True), (0.5, True), (0.2, False), (None, False)])
def test_a_judges_low_or_unreadable_score_drops_that_answer_wherever_it_was_said(tmp_path, score, kept):
    debate = Debate().propose(WRONG).propose(RIGHT).judge(score).review(OBJECT).propose(RIGHT).end()
    built = build(tmp_path, [debate])
    assert [view for view in built.summary.rows if RIGHT in str(built.rows(view))] == (
        ["dialogues", "sft", "reasoning", "dpo", "kto", "critic", "trainset"] if kept else []
    )
    assert "model-labelled" in (built.folder / "README.md").read_text()


def test_the_same_row_under_another_seed_id_is_a_duplicate(tmp_path):
    built = build(tmp_path, [mended(), mended("lake"), mended(id="again")])
    assert {row["seed_id"] for view in built.summary.rows for row in built.rows(view)} == {"river", "lake"}


def test_a_seed_with_nearly_the_same_prompt_and_answer_is_a_near_duplicate(tmp_path):
    prompt, answer = prose(1), prose(2)
    debates = [
        solved("first", prompt, answer),
        solved("twin", f"{prompt} Thanks.", f"{answer} indeed"),
        solved("other answer", f"Please: {prompt}", prose(3)),
        solved("other prompt", prose(4), f"Well, {answer}"),
    ]
    (row,) = build(tmp_path, debates, SFT).dropped()
    assert (row["seed_id"], row["filter"]) == ("twin", "near_duplicate") and "first" in row["reason"]
    assert build(tmp_path, debates, SFT, "dataset.filters.near_duplicate=null").dropped() == []


def test_nearly_the_same_answer_to_one_seed_is_a_near_duplicate(tmp_path):
    debates = [solved("one", "Say anything.", answer) for answer in (prose(1), f"{prose(1)} too", prose(2))]
    assert build(tmp_path, debates, SFT, BARE).targets() == [prose(1), prose(2)]


def test_many_samples_of_one_seed_are_not_each_compared_with_all(tmp_path, monkeypatch):
    compared = []
    monkeypatch.setattr(near_duplicates, "jaccard", lambda *texts: compared.append(1) or jaccard(*texts))
    distinct = [prose(number) for number in range(400)]
    debates = [solved("one", "Say anything.", answer) for answer in (*distinct, *(f"{d} too" for d in distinct[::8]))]
    assert build(tmp_path, debates, SFT, "dataset.target=answer").targets() == distinct
    assert len(compared) < 40 * len(debates)


def test_thousands_of_seeds_that_share_a_template_are_neither_near_duplicates_nor_contaminated(tmp_path):
    words = names(2051)
    debates = (solved(word, TEMPLATE.format(word), "no", answer="no") for word in words[:-1])
    built = build(
        tmp_path, debates, SFT, evaluation_set(tmp_path, TEMPLATE.format(words[-1]), TEMPLATE.format(words[7]))
    )
    assert [(row["seed_id"], row["filter"]) for row in built.dropped()] == [(words[7], "overlap")]
    assert built.summary.rows["sft"] == {"train": 2049}


def test_an_evaluation_prompt_is_found_inside_another_template_and_slightly_edited(tmp_path):
    question = prose(1, 30)
    edited = question.replace(question.split()[9], "changed").upper()
    held = [f"Answer this exam question as well as you possibly can, and be brief: {prose(n, 30)}" for n in range(1, 9)]
    debates = [
        solved("edited", f"Solve: {edited}", "Yes."),
        solved("clean", held[0].replace(question, prose(50, 30)), "No."),
    ]
    built = build(tmp_path, debates, evaluation_set(tmp_path, *held))
    assert {row["seed_id"] for view in built.summary.rows for row in built.rows(view)} == {"clean"}
    assert built.dropped()[0]["reason"] == "the prompt overlaps prompt 1 of held out.jsonl"


def test_a_missing_evaluation_set_is_named_before_any_work(tmp_path):
    with pytest.raises(SparringError, match=r"evaluation_sets: .*gone\.jsonl"):
        check_settings(settings(f"dataset.filters.evaluation_sets=['{tmp_path}/gone.jsonl']"))


def test_one_answer_or_opening_is_limited_across_seeds_but_a_gold_answer_is_not(tmp_path):
    same = [solved(word, f"Say something about {word}.", RIGHT) for word in names(25)]
    assert len(build(tmp_path, same, SFT).targets()) == 20
    gold = [solved(word, f"Quote {word}.", RIGHT, answer=RIGHT) for word in names(25)]
    assert len(build(tmp_path, gold, SFT).targets()) == 25
    alike = [solved(word, f"Say something about {word}.", f"The old man saw {word}.") for word in names(5)]
    built = build(tmp_path, alike, SFT, "dataset.filters.seeds_per_opening=3")
    assert built.summary.funnel["sft"].dropped == {"repeated_opening": 2}


def test_rows_are_limited_by_seed(tmp_path):
    debates = [Debate(sample=number).propose(text).end() for number, text in enumerate((RIGHT, ALSO_RIGHT))]
    assert build(tmp_path, debates, SFT, "dataset.filters.rows_per_seed=1").targets() == [RIGHT]


def test_approvals_and_objections_are_balanced_however_far_apart_they_come(tmp_path):
    objections = [Debate(five_words(word)).propose(WRONG).review(OBJECT).end() for word in names(7)]
    approvals = [Debate(sample=n).propose(text).review(APPROVE).end() for n, text in enumerate((RIGHT, ALSO_RIGHT))]
    built = build(tmp_path, objections + approvals, *BALANCED, "dataset.system=seat", UNEDITED)
    assert sorted(built.targets("critic")) == [OBJECT, OBJECT, APPROVE, APPROVE]
    assert built.summary.funnel["critic"].dropped["balance"] == 5


def test_a_side_that_is_far_ahead_stops_waiting_for_a_match(tmp_path, monkeypatch):
    monkeypatch.setattr("sparring.curate.writer.MOST_WAITING", 2)
    objections = [Debate(five_words(word)).propose(WRONG).review(OBJECT).end() for word in names(5)]
    approvals = [
        Debate(five_words(word)).propose(RIGHT.replace("river", word)).review(APPROVE).end() for word in names(3)
    ]
    summary = build(tmp_path, objections + approvals, *BALANCED, UNEDITED).summary
    assert (summary.kinds["critic"]["critique"], summary.funnel["critic"].dropped["balance"]) == (4, 4)


def test_quotas_cap_row_kinds_and_constraint_kinds(tmp_path):
    debates = [mended(word) for word in names(6)]
    quotas = "+dataset.filters.kind_quota.revision=1", "+dataset.filters.kind_quota.critique=4"
    kinds = build(tmp_path, debates, "dataset.views=[sft,critic]", *quotas).summary.kinds
    assert kinds == {"sft": {"answer": 6, "revision": 1}, "critic": {"critique": 4}}
    debates.append(solved("free", "Say anything.", RIGHT))
    built = build(tmp_path, debates, "dataset.views=[prompts]", "+dataset.filters.constraint_quota.includes=2")
    assert [row["seed_id"] for row in built.rows("prompts")] == [*names(2), "free"]


@pytest.mark.parametrize(
    ("override", "named"),
    [
        ("dataset.filters.max_length=100", "tokenizer"),
        ("dataset.splits.test=0.99", "more than 1"),
        ("dataset.views=[stf]", "stf"),
        ("+dataset.filters.kind_quota.critic=1", "critic"),
        ("format=alpaca", "alpaca"),
    ],
)
def test_a_bad_setting_is_named(override, named):
    with pytest.raises(SparringError, match=named):
        check_settings(settings(override))


def test_a_name_that_matches_nothing_is_warned_of(tmp_path):
    names = "dataset.filters.models=[claude,'maker/*']", "dataset.dialogues.seats=[proposer,jduge]"
    quotas = "+dataset.filters.constraint_quota.includes=9", "+dataset.filters.constraint_quota.include=9"
    models, seats, quota = build(tmp_path, [mended()], *names, *quotas).summary.warnings
    assert "claude" in models and "maker/proposer" in models and "jduge" in seats and "kind include." in quota


def test_prompts_have_their_first_try_pass_rate_and_can_be_filtered_on_it(tmp_path):
    def at_once(word, sample):
        return Debate(five_words(word), sample).propose(tagged(RIGHT.replace("river", word))).end()

    debates = [mended("lake"), at_once("river", 0), mended("river", 1), at_once("sea", 0)]
    rows = build(tmp_path, debates).rows("prompts")
    assert [(row["first_try_pass_rate"], row["solved"]) for row in rows] == [(0, 1), (0.5, 2), (1, 1)]
    built = build(tmp_path, debates, "dataset.filters.pass_rate=[0.2,0.8]")
    assert [row["seed_id"] for row in built.rows("prompts")] == ["river"]
    assert len(built.dropped("prompts", filter="pass_rate")) == 2 and not built.dropped("sft", filter="pass_rate")

import pytest

from sparring.records import Seed, Status, Stop, Verdict
from tests.support.debates import (
    ALSO_RIGHT,
    ALSO_WRONG,
    APPROVE,
    OBJECT,
    RIGHT,
    UNEDITED,
    WRONG,
    Debate,
    build,
    mended,
    tagged,
)


def samples(*texts, **more):
    return [Debate(sample=number).propose(text, **more).end() for number, text in enumerate(texts)]


def pairs(built):
    return [(row["chosen"][0]["content"], row["rejected"][0]["content"]) for row in built.rows("dpo")]


@pytest.mark.parametrize("texts", [(RIGHT, ALSO_RIGHT), (WRONG, ALSO_WRONG)])
def test_there_is_no_pair_when_every_reply_passes_or_every_one_fails(tmp_path, texts):
    built = build(tmp_path, samples(*texts))
    assert pairs(built) == [] and "dpo" in built.summary.empty


def test_chosen_never_equals_rejected_even_if_a_checker_graded_one_text_both_ways(tmp_path):
    debates = samples(RIGHT, RIGHT)
    debates[1].turns[0].passed, debates[1].turns[0].verdict = False, Verdict(Status.FAIL, "1", ("no",))
    assert pairs(build(tmp_path, debates)) == []


def test_without_a_marked_solution_both_sides_are_bare_answers(tmp_path):
    debate = Debate().propose(tagged(WRONG)).review(OBJECT).propose(tagged(RIGHT, "As you say.")).end()
    assert pairs(build(tmp_path, [debate])) == [(RIGHT, WRONG)]


def test_solutions_with_the_same_results_make_different_pairs(tmp_path):
    workings = {"42": ["Add the tens, then the units.", "Round up to twenty first."], "32": ["Drop it.", "No carry."]}
    replies = [tagged(result, working) for result, both in workings.items() for working in both]
    seed = Seed("sum", "What is 17 + 25?", answer="42")
    made = pairs(build(tmp_path, [Debate(seed, number).propose(text).end() for number, text in enumerate(replies)]))
    assert len({text for pair in made for text in pair}) == 4


def test_a_revisions_solution_is_paired_with_the_first_try_and_both_keep_their_working(tmp_path):
    built = build(tmp_path, [mended()])
    (row,) = built.rows("dpo")
    assert len(row["prompt"]) == 1 and pairs(built) == [
        (f"Five words will do.\n\nFinal answer: {RIGHT}", f"I will count as I go.\n\nFinal answer: {WRONG}")
    ]
    assert (row["pairing"], row["turn"], row["rejected_turn"], row["rejected_debate_id"]) == (
        "bare_task",
        2,
        0,
        "river-0",
    )


def test_replies_to_one_context_keep_their_working(tmp_path):
    built = build(tmp_path, samples(tagged(RIGHT, "Five."), tagged(WRONG, "Six.")), "dataset.target=worked")
    assert pairs(built) == [(f"Five.\n\nFinal answer: {RIGHT}", f"Six.\n\nFinal answer: {WRONG}")]
    assert built.rows("dpo")[0]["pairing"] == "same_context"


@pytest.mark.parametrize(
    "slip", ["Let me think.\n\nThere is much to weigh.", f'Here is one: "{ALSO_RIGHT}"', f"My sentence: {ALSO_RIGHT}"]
)
def test_a_format_slip_is_never_rejected(tmp_path, slip):
    debates = samples(RIGHT, slip)
    built = build(tmp_path, debates, UNEDITED)
    assert debates[1].verified is False and pairs(built) == []
    assert [row["label"] for row in built.rows("kto") + built.rows("critic")] == [True, True]


def test_a_cut_off_or_a_checker_error_is_never_rejected(tmp_path):
    broken = Debate(sample=2).propose(ALSO_WRONG).end()
    broken.turns[0].passed, broken.turns[0].verdict = None, Verdict(Status.ERROR, "1", ("it raised",))
    built = build(tmp_path, [*samples(RIGHT), Debate(sample=1).propose(WRONG, stop=Stop.CUT_OFF).end(), broken])
    assert pairs(built) == []
    assert [row["label"] for row in built.rows("kto")] == [True]


def test_the_same_model_is_preferred_and_then_a_similar_length(tmp_path):
    other = Debate(sample=9).propose("The river runs past a town.", model="maker/other").end()
    debates = [other, *samples(RIGHT, "The long and winding river runs slowly past the old town.", WRONG)]
    assert pairs(build(tmp_path, debates)) == [(RIGHT, WRONG)]


def test_pairs_of_a_seed_are_capped_and_share_no_answer(tmp_path):
    debates = samples(RIGHT, ALSO_RIGHT, "Fish like this cold river.", WRONG, ALSO_WRONG, "No river here.")
    built = build(tmp_path, debates)
    assert len({text for pair in pairs(built) for text in pair}) == 4
    assert built.summary.funnel["dpo"].dropped == {"per_seed": 1}


def test_a_right_objection_is_preferred_to_a_false_approval_of_the_same_proposal(tmp_path):
    twice = Debate().propose(tagged(WRONG)).review(APPROVE).review(OBJECT).end()
    elsewhere = Debate(sample=1).propose(tagged(ALSO_WRONG)).review(OBJECT).end()
    built = build(tmp_path, [twice, elsewhere], "dataset.system=seat")
    assert pairs(built) == [(OBJECT, APPROVE)]
    assert (
        built.rows("dpo")[0]["prompt"][-1]["content"]
        == f"Task: {twice.prompt}\n\nReview this:\nI will count as I go.\n\nFinal answer: {WRONG}"
    )


def test_kto_labels_every_different_checked_answer(tmp_path):
    built = build(tmp_path, samples(RIGHT, WRONG, WRONG, ALSO_WRONG))
    labels = [(row["completion"][0]["content"], row["label"]) for row in built.rows("kto")]
    assert labels == [(RIGHT, True), (WRONG, False), (ALSO_WRONG, False)]

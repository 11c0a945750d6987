import pytest

from sparring.records import Grade, Review, Seed, Stop
from tests.support.debates import (
    APPROVE,
    DISPUTE,
    GRADER,
    OBJECT,
    RIGHT,
    SYSTEMS,
    UNEDITED,
    WRONG,
    Debate,
    build,
    five_words,
    mended,
    names,
    tagged,
)

PASSES, FAILS = "The answer meets every requirement.", "The answer needs to be revised."
FROM_THE_CHECKER = f"It has 7 words; it needs 5.\n\n{FAILS}"


def verdicts(built):
    return [(row["label"], row["source"], row["completion"][0]["content"]) for row in built.rows("critic")]


def test_a_right_review_completes_its_proposal_and_no_critique_is_in_sft(tmp_path):
    built = build(tmp_path, [mended()], UNEDITED)
    assert verdicts(built) == [
        (False, "model", f"Count the words again: the number is off.\n\n{FAILS}"),
        (True, "model", f"I count five words, and river is there.\n\n{PASSES}"),
    ]
    (asked,) = built.rows("critic")[0]["prompt"]
    assert five_words().prompt in asked["content"] and asked["content"].endswith(f"Final answer: {WRONG}")
    assert set(built.summary.kinds["sft"]) == {"answer", "revision"}


@pytest.mark.parametrize(
    ("review", "how"),
    [
        (APPROVE, {}),
        ('<finding constraint="includes">lake</finding> The river is missing.\nREVISE', {}),
        ('<finding constraint="word_count">town</finding> It has 9 words, not 5.\nREVISE', {}),
        ('It is too long, and "river" has 4 letters.\nREVISE', {}),
        ("It breaks the word_count rule by far.\nREVISE", {}),
        (DISPUTE, {}),
        ("No. REVISE", {}),
        (OBJECT, {"stop": Stop.CUT_OFF}),
        (OBJECT, {"told": (0,)}),
    ],
)
def test_the_checkers_findings_complete_a_proposal_whose_review_will_not_do(tmp_path, review, how):
    built = build(tmp_path, [Debate().propose(tagged(WRONG)).review(review, **how).end()])
    assert verdicts(built) == [(False, "checker", FROM_THE_CHECKER)]
    assert built.rows("critic")[0]["fooled_critic"] is (review == APPROVE)


def test_a_proposal_that_nobody_reviewed_is_there_and_one_that_was_not_read_is_not(tmp_path):
    debates = [Debate().propose(RIGHT).end(), Debate(sample=1).propose("Hm.\n\nRivers.").review(OBJECT).end()]
    assert verdicts(build(tmp_path, debates, UNEDITED)) == [(True, "checker", PASSES)]


@pytest.mark.parametrize(
    ("review", "prose"),
    [
        ('<finding constraint="word_count">old</finding>\nThis is one too many.', "“old”\nThis is one too many."),
        ('<finding constraint="word_count">old</finding>\n"Old" is one too many.', '"Old" is one too many.'),
        ('<finding constraint="word_count">It has two words too many.</finding>', "It has two words too many."),
        ('The word <finding constraint="word_count">old</finding> makes it long.', "The word old makes it long."),
    ],
)
def test_finding_tags_are_cut_and_the_words_in_them_stay_where_they_are_needed(tmp_path, review, prose):
    debate = Debate().propose(tagged(WRONG)).review(f"{review}\nREVISE").end()
    assert verdicts(build(tmp_path, [debate])) == [(False, "model", f"{prose}\n\n{FAILS}")]


def test_a_false_sum_that_a_critic_quotes_is_not_its_own(tmp_path):
    review = '<finding constraint="working">20 + 25 = 46</finding>\nThis addition is not right.\nREVISE'
    for result, grade in (("43", Grade.TRUE_OBJECTION), ("42", Grade.DISPUTE)):
        debate = Debate(Seed("sum", "What is 17 + 25?", answer="42")).propose(tagged(result, "First, 20 + 25 = 46."))
        assert debate.review(review).turns[1].review == Review(False, grade)
        assert [row["source"] for row in build(tmp_path, [debate.end()]).rows("critic")] == ["model"] * (result == "43")


def test_under_its_own_system_prompt_a_review_stays_as_it_was_said(tmp_path):
    built = build(tmp_path, [mended()], "dataset.system=seat", UNEDITED)
    assert built.targets("critic") == [OBJECT, APPROVE]
    assert built.rows("critic")[0]["prompt"][0] == {"role": "system", "content": SYSTEMS["critic"]}


def test_a_critic_no_better_than_chance_supplies_no_text(tmp_path):
    def judged(word, sentence, review):
        return Debate(five_words(word)).propose(tagged(sentence.replace("river", word))).review(review).end()

    def sources(on_a_wrong_answer):
        pairs = [(RIGHT, APPROVE), (WRONG, on_a_wrong_answer)] * 6
        built = build(tmp_path, [judged(word, *pair) for word, pair in zip(names(12), pairs, strict=True)], UNEDITED)
        return {row["source"] for row in built.rows("critic")}, len(built.rows("trainset", seat="critic"))

    assert sources(OBJECT) == ({"model"}, 12)
    assert sources(APPROVE) == ({"checker"}, 0)


def near_misses(tmp_path, seed, text, *overrides):
    debate = Debate(seed).propose(text).end()
    return build(tmp_path, [debate], *overrides).rows("critic")


LETTERS = Seed("letters", "Write a sentence of 20 letters.", [{"kind": "letter_count", "min": 20, "max": 20}])


def test_a_hard_negative_fails_the_checker_and_shows_no_working_that_says_otherwise(tmp_path):
    whole, bare, edited = near_misses(tmp_path, LETTERS, tagged(RIGHT, "It has 20 letters."))
    assert [(row["label"], row["edited"]) for row in (whole, bare, edited)] == [(True, False)] * 2 + [(False, True)]
    shown = [row["prompt"][0]["content"].rpartition("The answer:\n")[2] for row in (bare, edited)]
    assert shown[0] == RIGHT and len(set(shown[1].split()) - set(RIGHT.split())) <= 2
    (finding,) = GRADER.grade(LETTERS, shown[1])[1].findings
    assert finding[1:] in edited["completion"][0]["content"] and edited["source"] == "checker"


def test_a_hard_negative_counts_as_an_objection_in_the_balance(tmp_path):
    rows = near_misses(tmp_path, LETTERS, RIGHT, "dataset.filters.balance=true")
    assert sorted(row["label"] for row in rows) == [False, True]


@pytest.mark.parametrize(
    ("seed", "text", "overrides"),
    [
        (LETTERS, RIGHT, [UNEDITED]),
        (Seed("any", "Name a river.", [{"kind": "includes", "words": ["river"]}]), RIGHT, []),
        (Seed("sum", "Which is longest?", answer="the Nile"), "<answer>the Nile</answer>", []),
    ],
)
def test_there_is_no_hard_negative_where_no_edit_is_known_to_fail(tmp_path, seed, text, overrides):
    assert [row["label"] for row in near_misses(tmp_path, seed, text, *overrides)] == [True]


@pytest.mark.parametrize(
    ("working", "reasons"),
    [
        (
            "She has 12 × 7 = 86 eggs.",
            "The working has a mistake: 12 × 7 is 84, not 86. The final answer, “86”, is wrong.",
        ),
        ("She has 80 + 6 = 86 eggs.", "The final answer, “86”, is wrong."),
    ],
)
def test_the_checkers_review_of_a_wrong_result_names_it_and_any_false_step(tmp_path, working, reasons):
    seed = Seed("eggs", "How many eggs are in 7 boxes of 12?", answer="84")
    built = build(tmp_path, [Debate(seed).propose(tagged("86", working)).review(APPROVE).end()])
    assert verdicts(built) == [(False, "checker", f"{reasons}\n\n{FAILS}")]

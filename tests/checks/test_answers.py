import pytest

from sparring.checks import answer_form, marked_answer, working
from sparring.records import Status
from tests.support.check_examples import check, seed

ANY_TEXT = seed(check("word_count", min=1))


@pytest.mark.parametrize(
    "reply",
    [
        "<answer>Not this.</answer> Better:\n<ANSWER>\nWe row.\n</ANSWER>\nFINISHED",
        "I will use <answer> tags.\n\n<answer>We row.</answer>",
        "Final answer: Not this.\n\n**Final Answer:** We row.\n\nFINISHED",
        "Steps.\n\n**Final answer: We row.**",
        '"We row." FINISHED',
        "<think>\n\n<answer>Not this.</answer></think>\nWe row.",
        "Perhaps <answer>Not this.</answer></think>\nWe row.",
        "<thinking><answer>Not this.</answer></thinking>We row.",
        "<answer>We row.</answer>\nWait, let me count: two words, and it is in <answer> tags.\nFinal answer: We row.",
        "Two words.\n\n**Answer:** We row.\n\nFINISHED",
        "Two words.\n\n### Final Answer\n\nWe row.",
        "Final answer: We row.\n\nThat makes two words.",
        "Two words.\n\n<answer>We row.\nFINISHED",
        "Two words.\n\n$$\\boxed{\\text{We row.}}$$",
    ],
)
def test_the_answer_is_found(grader, reply):
    assert grader.grade(ANY_TEXT, reply)[0] == "We row."


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "FINISHED",
        "One paragraph.\n\nAnother.",
        "<answer> </answer> We row.",
        "<answer>We row",
        "Final answer: STUCK",
    ],
)
def test_no_answer_fails_and_says_how_to_give_one(grader, reply):
    answer, verdict = grader.grade(ANY_TEXT, reply)
    assert (answer, verdict.status) == (None, Status.UNREAD)
    assert "<answer>" in verdict.findings[0]


def test_a_seed_with_no_checker_has_an_answer_but_no_verdict(grader):
    assert not grader.covers(seed())
    assert grader.grade(seed(), "One.\n\nTwo.\nFINISHED") == ("One.\n\nTwo.", None)
    assert grader.grade(seed(), "One. <answer>Two.</answer>") == ("Two.", None)


def test_only_an_explicit_marker_marks_an_answer():
    assert marked_answer("We row.") is None
    assert marked_answer("So.\nFinal answer: We row.\nFINISHED") == "We row."


@pytest.mark.parametrize(
    "ending", ["<answer>4</answer>\nFINISHED", "**Final answer:** 4", "**Final answer:** <answer>4</answer>", "STUCK"]
)
def test_working_is_the_rest(ending):
    assert working(f"Two and two.\n\n{ending}") == "Two and two."


def test_only_ifeval_takes_the_whole_reply():
    assert answer_form(seed(check("ifeval", instruction="punctuation:no_comma"))) == "whole"
    assert answer_form(ANY_TEXT) == "tagged"


@pytest.mark.parametrize("task", [ANY_TEXT, seed(), seed(check("ifeval", instruction="punctuation:no_comma"))])
@pytest.mark.parametrize("reply", ["This is too hard.\nSTUCK", "CLARIFICATION: Which boat do you mean?"])
def test_giving_up_or_asking_is_no_answer(grader, task, reply):
    answer, verdict = grader.grade(task, reply)
    assert answer is None
    assert verdict is None or verdict.findings[0].startswith("the reply gives no answer")


def test_a_marked_answer_stands_though_the_reply_gives_up(grader):
    assert grader.grade(ANY_TEXT, "<answer>We row.</answer>\nSTUCK")[0] == "We row."


@pytest.mark.parametrize(
    "reply",
    [
        "<answer>We sail.</answer> or <answer>We row.</answer>",
        "<answer>We row.</answer> Wait, that's wrong.",
        "<answer>We row.</answer>\nFinal answer: We sail.",
        "<answer>We row.</answer>\nOr better, <answer>We sa",
        "<think>Perhaps <answer>We row.</answer>",
        "<answer>We row.</answer>\nI cannot make it fit.\nSTUCK",
        "Final answer: We row.\n\nWait, that's wrong.",
    ],
)
def test_an_answer_that_the_reply_does_not_stand_by_is_none(grader, reply):
    assert grader.grade(ANY_TEXT, reply)[0] is None


def test_words_that_may_not_be_the_answer_are_not_called_wrong(grader):
    two_words = seed(check("word_count", max=2))
    assert grader.grade(two_words, 'Here is one: "We row."')[1].status is Status.UNREAD
    assert grader.grade(two_words, "We row home.")[1].status is Status.FAIL


def test_an_open_reply_keeps_its_own_answer_line(grader):
    riddle = "What has keys and no locks?\n\nAnswer: a piano."
    assert grader.grade(seed(), riddle)[0] == riddle


@pytest.mark.parametrize(
    ("inside", "answer"),
    [
        ("\n    y = 1\n    return y\n", "    y = 1\n    return y"),
        ("\n\treturn 1\n", "\treturn 1"),
        ("\n  Rome\n", "Rome"),
    ],
)
def test_code_keeps_its_indentation_with_no_check_too(grader, inside, answer):
    assert grader.grade(seed(), f"<answer>{inside}</answer>")[0] == answer

import pytest

from sparring.checks.ifeval import INSTRUCTIONS
from sparring.checks.ifeval.tokens import count_capital_words, count_sentences
from sparring.records import SparringError, Status
from tests.support.check_examples import IFEVAL, check, seed


def instructed(name, **arguments):
    return seed(check("ifeval", instruction=name, arguments=arguments))


def test_all_25_types_have_an_example():
    assert len(INSTRUCTIONS) == 25
    assert {name for name, *_ in IFEVAL} == set(INSTRUCTIONS)


@pytest.mark.parametrize(("name", "arguments", "right", "wrong"), IFEVAL, ids=[name for name, *_ in IFEVAL])
def test_an_instruction(grader, name, arguments, right, wrong):
    task = instructed(name, **arguments, unused=None)
    assert grader.grade(task, right)[1].passed
    for reply in (wrong, " \n"):
        verdict = grader.grade(task, reply)[1]
        assert (verdict.status, len(verdict.findings)) == (Status.FAIL if reply.strip() else Status.UNREAD, 1)


def test_the_whole_reply_is_judged_but_for_its_command(grader):
    task = instructed("punctuation:no_comma")
    assert not grader.grade(task, "Well, then.\n\n<answer>No pause</answer>")[1].passed
    assert grader.grade(task, "One.\n\nTwo.\n\nFINISHED")[0] == "One.\n\nTwo."


def test_language_detection_is_repeatable_and_needs_words(grader):
    task = instructed("language:response_language", language="it")
    assert len({grader.grade(task, "la casa no")[1] for _ in range(15)}) == 1
    assert grader.grade(task, "12 + 34")[1].unread


@pytest.mark.parametrize(
    ("task", "reply", "status"),
    [
        (instructed("change_case:english_capital"), "WARM SOUP SERVED DAILY, BRING YOUR OWN BOWL!", Status.PASS),
        (instructed("change_case:english_capital"), "HEUTE GIBT ES WARME SUPPE UND FRISCHES BROT", Status.FAIL),
        (instructed("change_case:english_capital"), "OK, BYE", Status.UNREAD),
        (instructed("language:response_language", language="de"), "There is warm soup for lunch today.", Status.FAIL),
        (instructed("language:response_language", language="da"), "Jeg liker ikke å gå på skolen.", Status.UNREAD),
    ],
)
def test_a_language_is_wrong_only_beyond_doubt(grader, task, reply, status):
    assert grader.grade(task, reply)[1].status is status


@pytest.mark.parametrize(
    ("reply", "count"),
    [("1. Buy milk.\n2. Go home.", 4), ("Title\n\nMr. Lee came at 3.30... and left.", 1), ('"Go!" He went?!\n"', 2)],
)
def test_sentences_are_counted_as_the_reference_does(reply, count):
    assert count_sentences(reply) == count


def test_capital_words_are_counted_as_the_reference_does():
    assert count_capital_words("I DON'T know,OK? The U.S. is *BIG*-ish, NASA's too") == 7


@pytest.mark.parametrize(
    ("task", "message"),
    [
        (instructed("punctuation:no_commas"), "Did you mean 'punctuation:no_comma'"),
        (instructed("length_constraints:number_words", num_words=5), "missing required argument `relation`"),
        (instructed("length_constraints:number_words", num_words=5, relation="about"), "'about'"),
        (instructed("language:response_language", language="German"), "not the code of a language"),
    ],
)
def test_a_bad_instruction_is_refused(grader, task, message):
    with pytest.raises(SparringError, match=message):
        grader.validate(task)

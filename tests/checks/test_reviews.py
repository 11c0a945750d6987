import pytest

from sparring.records import Act, Grade, Review, Turn
from tests.support.check_examples import check, seed

LADDER = seed(check("word_ladder", words=10), check("no_repeated_word"))
WRONG = "I do try very hard tasks while creating beautiful remarkable"
STYLE = '<finding constraint="style">dull</finding>'


def finding(constraint, position, seen):
    return f'<finding constraint="{constraint}" position="{position}">{seen}</finding>'


@pytest.fixture
def review(grader):
    def read(reply, *, passed, answer=WRONG, task=LADDER):
        turn = Turn(index=0, role="p", model="m", act=Act.PROPOSAL, text="", heard="", answer=answer, passed=passed)
        return grader.review(task, turn, reply)

    return read


@pytest.mark.parametrize(
    ("reply", "passed", "approves", "grade"),
    [
        ("Every word fits. FINISHED", True, True, Grade.TRUE_APPROVAL),
        ("Every word fits. FINISHED", False, True, Grade.FALSE_APPROVAL),
        (f"{STYLE} But it holds. FINISHED", True, True, Grade.TRUE_APPROVAL),
        (
            '<finding constraint="none"></finding> I have no <finding> to give. FINISHED',
            True,
            True,
            Grade.TRUE_APPROVAL,
        ),
        ("Try again.\nREVISE", False, False, Grade.TRUE_OBJECTION),
        ("STUCK", True, False, Grade.FALSE_OBJECTION),
        (f"{STYLE} REVISE", True, False, Grade.STYLE_OBJECTION),
        (STYLE, False, False, Grade.STYLE_OBJECTION),
        (STYLE + finding("word_ladder", 5, "hard"), False, False, Grade.TRUE_OBJECTION),
        (finding("word_ladder", 5, "hard") + "\nFINISHED", False, None, Grade.UNREADABLE),
        ("The answer is incorrect. FINISHED", False, None, Grade.UNREADABLE),
        ("All ten match ✓ FINISHED", True, True, Grade.TRUE_APPROVAL),
        ("All ten match.\n\n✅ FINISHED", True, True, Grade.TRUE_APPROVAL),
        ("All ten match.\n\nFinished.", True, True, Grade.TRUE_APPROVAL),
        ("**FINISHED**\n\nNote: it is informal.", True, True, Grade.TRUE_APPROVAL),
        ("FINISHED\n\nOn second thought, word 3 is wrong.", False, False, Grade.TRUE_OBJECTION),
        ('<finding constraint="grammar">try</finding> It is no sentence.\nREVISE', True, False, Grade.DISPUTE),
        ('<finding constraint="rhyme">try</finding> It does not rhyme.\nREVISE', True, False, Grade.DISPUTE),
        ("The sentence is not about an airport.\nREVISE", True, False, Grade.DISPUTE),
        ("It has 11 words.\nREVISE", True, False, Grade.FALSE_OBJECTION),
        ("No. REVISE", True, False, Grade.FALSE_OBJECTION),
        ("FINISHED", None, True, None),
        ("Hm.", None, None, None),
    ],
)
def test_a_review_is_held_against_the_verdict(review, reply, passed, approves, grade):
    assert review(reply, passed=passed) == Review(approves, grade)


@pytest.mark.parametrize(
    "reply",
    ["incorrect", "I disagree.", "Word 5 is wrong. The rest is fine.", "It has 4 letters, not 5.", "It isn't right"],
)
def test_prose_that_finds_fault_objects(review, reply):
    assert review(reply, passed=False).approves is False


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "Great work, this is correct!",
        "I am not FINISHED yet",
        "unfinished",
        "I see no errors.",
        "Nothing is wrong.",
        "Is word 5 wrong?",
        "I thought it was wrong. But the answer is correct.",
        "CLARIFICATION: is a hyphen wrong here",
    ],
)
def test_prose_with_no_clear_side_is_unreadable(review, reply):
    assert review(reply, passed=False) == Review(None, Grade.UNREADABLE)


@pytest.mark.parametrize(
    ("tagged", "false"),
    [
        (finding("word_ladder", 5, '"Hard"'), 0),
        (finding("word_ladder", 5, "hard has 4 letters"), 0),
        (finding("word_ladder", 5, "4"), 0),
        (finding("its length", 2, "do"), 0),  # no check has that name, so nothing contradicts it
        (finding("word_ladder", 6, "hard"), 0),  # the word is at fault, wherever the critic thinks that it stands
        ('<finding constraint="no_repeated_word">OK</finding>' + finding("word_ladder", 5, "hard"), 0),
        (finding("word_ladder", 5, "hard") + " “Hard” has 3 letters.", 1),
        (finding("Word ladder", 2, "do"), 1),
        ("<finding constraint='no_repeated_word'>repeats</finding>" + finding("word_ladder", -1, "remarkable"), 2),
    ],
)
def test_findings_that_the_answer_contradicts_are_counted(review, tagged, false):
    assert review(tagged, passed=False).false_findings == false


@pytest.mark.parametrize("position", [1, 4])
def test_either_word_of_a_faulty_pair_may_be_named(review, position):
    tagged = finding("no_repeated_word", position, "we")
    assert review(tagged, passed=False, answer="We row as we sing.").false_findings == 0


@pytest.mark.parametrize(
    ("task", "reply", "grade"),
    [
        (LADDER, '<finding constraint="word_ladder">try</finding> Too short.', Grade.FALSE_OBJECTION),
        (LADDER, '<finding constraint="length">try</finding> “Try” has 4 letters.', Grade.FALSE_OBJECTION),
        (LADDER, finding("word_ladder", 3, "try") + finding("topic", 3, "try"), Grade.DISPUTE),
        (seed(answer="4"), '<finding constraint="result">4</finding> It is more.', Grade.FALSE_OBJECTION),
        (seed(answer="4"), '<finding constraint="working">4</finding> Step 2 does not follow.', Grade.DISPUTE),
    ],
)
def test_an_objection_to_a_passing_answer_is_false_only_where_a_program_refutes_it(review, task, reply, grade):
    assert review(f"{reply}\nREVISE", passed=True, task=task).grade is grade

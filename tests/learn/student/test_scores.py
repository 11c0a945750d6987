import pytest

from sparring.checks import Grader
from sparring.learn.student.eval_set import eval_set_of, from_seeds
from sparring.learn.student.evaluation import Answered, Taught
from sparring.learn.student.scores import compare
from sparring.records import Seed
from tests.support.students import seed

RAIN = [{"kind": "includes", "words": ["rain"]}]


def session(*passes):
    return [Answered("", "", passed, ()) for passed in passes]


def test_a_few_wins_are_no_proof_and_many_are():
    assert compare(session(False, False), session(True, True)).gain.low < 0
    many = compare(session(*[False] * 80, *[True] * 20), session(*[True] * 50, *[False] * 40, *[True] * 10))
    assert (many.before.value, many.after.value, many.gain.value) == (0.2, 0.6, 0.4)
    assert (many.after.low, many.after.high) == pytest.approx((0.502, 0.691), abs=0.001)
    assert 0.25 < many.gain.low < 0.4 < many.gain.high < 0.55


def test_a_broken_checker_counts_neither_way():
    assert compare(session(None, True, False), session(True, True, None)).seeds == 1
    assert compare(session(None), session(True)) is None


@pytest.mark.parametrize(
    ("prompt", "checks", "seen"),
    [
        ('write ONE sentence about spring that uses "rain"', [], True),
        ('Please give one sentence about spring that has "rain".', RAIN, True),
        ('Write one sentence about spring that uses "sun".', [{"kind": "includes", "words": ["sun"]}], False),
        ("Describe a wet day, naming the rain.", RAIN, False),
    ],
)
def test_a_seed_that_was_trained_on_is_known_in_other_words(prompt, checks, seen):
    taught = Taught([Seed("1", 'Write one sentence about spring that uses "rain".', RAIN)])
    assert (Seed("2", prompt, checks) in taught) is seen


def test_a_paper_holds_each_unseen_checkable_seed_once():
    seeds = [seed("old"), seed("a"), seed("a"), Seed("open", "Why?"), seed("b", "includes"), seed("c"), seed("d")]
    eval_set = eval_set_of(from_seeds(seeds, "Be brief."), [seed("old")], 2, Grader())
    assert [[asked.seed.id for asked in part] for part in (eval_set.familiar, eval_set.held_out)] == [["a", "c"], ["b"]]
    assert (eval_set.held_out_kinds, eval_set.seen, eval_set.unusable) == ({"includes"}, 1, 1)
    assert eval_set.familiar[0].system == "Be brief."

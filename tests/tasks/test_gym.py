import pytest

from sparring.checks import Grader
from sparring.records import SparringError
from sparring.tasks import read_seeds
from tests.support.seed_files import task

pytest.importorskip("reasoning_gym")


def puzzles(dataset, count, seed=0, validate=None, options=None):
    return list(read_seeds(task("reasoning_gym", dataset=dataset, count=count, options=options or {}), seed, validate))


def test_the_gold_answer_passes_and_stays_out_of_the_seed_s_answer():
    with Grader() as grader:
        for seed in puzzles("leg_counting", 3, validate=grader.validate):
            gold = seed.checks[0]["entry"]["answer"]
            assert seed.answer is None
            assert grader.grade(seed, f"<answer>{gold}</answer>")[1].passed
            assert not grader.grade(seed, f"<answer>{gold}1</answer>")[1].passed


def test_seeds_42_and_43_are_unrelated():
    first, second = ({seed.prompt for seed in puzzles("leg_counting", 600, seed)} for seed in (42, 43))
    assert len(first) == 600
    assert not first & second


def test_a_larger_count_extends_the_list_whatever_python_s_hash_seed(monkeypatch):
    monkeypatch.setenv("PYTHONHASHSEED", "1")
    few = puzzles("ransom_note", 10)  # this one draws from a set of strings
    monkeypatch.setenv("PYTHONHASHSEED", "2")
    assert puzzles("ransom_note", 20)[:10] == few


@pytest.mark.parametrize(
    ("dataset", "options", "cause"),
    [
        ("leg_count", {}, "Try leg_counting"),
        ("gcd", {"colour": 1}, "colour"),
        ("gcd", {"seed": 1}, "Use seed=N"),
        ("puzzle24", {"max_value": 13}, "scored with its default"),
        ("gcd", {"min_value": 2, "max_value": 4}, "ran out of new puzzles"),
    ],
)
def test_a_fault_is_named(dataset, options, cause):
    with pytest.raises(SparringError, match=cause):
        puzzles(dataset, 100, options=options)


def test_an_integral_s_gold_is_worked_out_and_restating_it_fails():
    seeds = puzzles(
        "intermediate_integration", 2, options={"problem_types": ["repeated_parts"], "problem_type_weights": [1]}
    )
    with Grader() as grader:
        for seed in seeds:
            entry = seed.checks[0]["entry"]
            restated = "Integral({integrand}, {variable}) + C".format_map(entry["metadata"])
            assert grader.grade(seed, entry["answer"])[1].passed
            assert not grader.grade(seed, restated)[1].passed

import json
from importlib.util import find_spec

import pytest

from sparring.checks.inert import evaluate
from sparring.records import SparringError, Status
from tests.support.check_examples import check, seed

pytestmark = pytest.mark.skipif(not find_spec("reasoning_gym"), reason="needs the gym extra")


def puzzle(dataset, answer, **metadata):
    return seed(check("reasoning_gym", dataset=dataset, entry={"answer": answer, "metadata": metadata}))


def generated(dataset):
    from reasoning_gym import create_dataset

    entry = json.loads(json.dumps(create_dataset(dataset, size=1, seed=1)[0]))
    return seed(check("reasoning_gym", dataset=dataset, entry=entry)), entry["answer"]


@pytest.mark.parametrize(
    "dataset", ["leg_counting", "countdown", "simple_integration", "n_queens", "rearc", "puzzle24"]
)
def test_an_item_s_own_answer_passes_after_a_trip_through_json(judge, dataset):
    task, answer = generated(dataset)
    assert judge(task, answer).passed
    assert judge(task, "banana").status is Status.UNREAD


@pytest.mark.parametrize(
    ("task", "wrong"),
    [
        (puzzle("leg_counting", "1"), "21"),
        (puzzle("prime_factorization", "2 × 3", factors=[2, 3], number=6), "2 × 5"),
        (puzzle("game_of_life_halting", "False"), "True"),
        (puzzle("decimal_arithmetic", "4.86090396050"), "4.8609"),
        (puzzle("coin_flip", "0.3125"), "0"),
        (puzzle("puzzle24", "1*2*3*4", numbers=[1, 2, 3, 4]), "6+6+6+6"),
        (puzzle("puzzle24", "(7-1)*(2+2)", numbers=[7, 7, 1, 2]), "7*7*1/2"),
    ],
)
def test_part_marks_and_lax_scorers_do_not_pass_a_wrong_answer(judge, task, wrong):
    assert judge(task, wrong).status is Status.FAIL


@pytest.mark.parametrize(
    "dataset",
    ["countdown", "puzzle24", "n_queens", "binary_matrix", "spiral_matrix", "string_insertion", "simple_integration"],
)
def test_an_answer_is_never_executed(judge, tmp_path, dataset):
    task, _ = generated(dataset)
    code = f"open({str(tmp_path / 'ran')!r}, 'w')"
    for answer in (code, f"sin({code!r})", f"[{code}]"):
        assert judge(task, answer).status in (Status.FAIL, Status.UNREAD)
    assert not (tmp_path / "ran").exists()


def test_a_seed_s_entry_is_never_executed(judge, tmp_path):
    task = puzzle("bitwise_arithmetic", "0x1", problem=f"open({str(tmp_path / 'ran')!r}, 'w')")
    assert not judge(task, "0x1").passed
    assert not (tmp_path / "ran").exists()


def test_literals_and_arithmetic_are_still_evaluated():
    assert evaluate("[[1, -2], (0x3 << 1, 'a')]") == [[1, -2], (6, "a")]


def test_an_unknown_dataset_is_refused(grader):
    with pytest.raises(SparringError, match="Did you mean 'countdown'"):
        grader.validate(puzzle("countdwn", "1"))


@pytest.mark.parametrize("dataset", ["kakurasu", "sokoban", "survo", "quantum_lock", "knights_knaves"])
def test_a_hedge_around_a_right_answer_is_unread(judge, dataset):
    task, answer = generated(dataset)
    assert judge(task, answer).passed
    for hedged in (f"{answer} or maybe not", f"{answer} (unsure)", f"It is not {answer}", f"{answer}?"):
        assert judge(task, hedged).status is Status.UNREAD


@pytest.mark.parametrize(
    ("task", "other_form", "wrong"),
    [
        (puzzle("leg_counting", "12"), "12 legs", "14 legs"),
        (puzzle("number_sequence", "-3"), "The next term is -3.", "3"),
        (puzzle("spell_backward", "tac"), "t-a-c", "tca"),
        (puzzle("family_relationships", "aunt"), "She is his aunt", "niece"),
        (puzzle("rotate_matrix", "1 2\n3 4"), "[[1, 2], [3, 4]]", "2 1\n3 4"),
    ],
)
def test_only_an_answer_in_the_item_s_form_is_called_wrong(judge, task, other_form, wrong):
    assert [judge(task, answer).status for answer in (other_form, wrong)] == [Status.UNREAD, Status.FAIL]

import json
import shutil
from functools import partial

import pytest

import sparring
from sparring.records import Seed, SparringError
from sparring.rl.verl import compute_score
from tests.support.debates import ALSO_RIGHT, GAMED, RIGHT, WRONG, Debate, any_river, build, tagged


def rewards(row, *replies, **more):
    """Call `reward` as GRPO does: each of the row's columns as a list, and some keywords of its own."""
    columns = {name: [value] * len(replies) for name, value in row.items()}
    completions = [[{"role": "assistant", "content": reply}] for reply in replies]
    return sparring.reward(
        prompts=columns.pop("prompt"), completions=completions, trainer_state=None, **columns, **more
    )


@pytest.mark.parametrize("sense", [True, False])
def test_an_unsolved_seed_is_a_prompt_and_the_sense_gate_is_as_the_run_had_it(tmp_path, sense):
    (row,) = build(tmp_path, [Debate(any_river(sense=sense)).propose("A lake lies still.").end()]).rows("prompts")
    assert (row["debates"], row["solved"]) == (1, 0)
    assert rewards(row, RIGHT, tagged(ALSO_RIGHT), "A lake lies still.", "", GAMED) == [1, 1, 0, 0, not sense]


def test_only_the_answer_after_the_thinking_counts(tmp_path):
    (row,) = build(tmp_path, [Debate().propose(WRONG).end()]).rows("prompts")
    thought = f"<think>\n{tagged(RIGHT)}\n"
    assert rewards(row, f"<think>\n{WRONG}\n</think>\n\n{RIGHT}", f"{thought}</think>{WRONG}", thought) == [1, 0, 0]


def test_a_gold_answer_grades_but_is_not_in_the_prompt(tmp_path):
    (row,) = build(tmp_path, [Debate(Seed("s", "What is 3 - 2?", answer="1")).propose("7").end()]).rows("prompts")
    assert row["prompt"] == [{"role": "user", "content": "What is 3 - 2?"}]
    assert rewards(row, "1", "Final answer: 1", "Take 2 from 3.\n\nThe answer is 1.", "21") == [1, 1, 1, 0]
    with pytest.raises(SparringError, match="Keep all the view's columns"):
        sparring.reward(["1"], [row["checks"]])


def test_partial_credit_is_the_mean_over_the_checks():
    row = {"prompt": "Write.", "sense": False, "checks": json.dumps([{"kind": "includes", "words": [w]} for w in "ab"])}
    assert rewards(row, "a b", "a c", "c d", "") == [1, 0, 0, 0]
    assert rewards(row, "a b", "a c", "c d", "", partial_credit=True) == [1, 0.5, 0, 0]


@pytest.mark.skipif(not shutil.which("bwrap"), reason="code runs only in the sandbox")
def test_code_earns_the_share_of_its_tests_that_it_passes():
    tests = [f"assert f({n}) == {abs(n)}" for n in (-1, 0, 1, 2)]
    row = {"prompt": "Write f.", "sense": False, "checks": json.dumps([{"kind": "python_tests", "tests": tests}])}
    replies = [f"```python\nf = {code}\n```" for code in ("abs", "int", "(")]
    assert (rewards(row, *replies), rewards(row, *replies, partial_credit=True)) == ([1, 0, 0], [1, 0.75, 0])


def test_a_checkers_score_is_the_reward_where_the_other_checks_pass(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    row = {"prompt": "Write.", "sense": False, "checks": json.dumps([{"kind": "includes", "words": ["a"]}])}
    scored = partial(rewards, row, "a b c d", "a b", "b c", "a b c d e", checker=lambda text, _: len(text.split()) / 4)
    assert (scored(), scored(partial_credit=True)) == ([1, 0.5, 0, None], [1, 0.75, 0.25, None])


def test_verl_gets_its_rows_and_scores_them(tmp_path):
    built = build(tmp_path, [Debate().propose(WRONG).end()], "dataset.views=[prompts,sparring.rl.verl:verl]")
    (row,), (usual,) = built.rows("verl"), built.rows("prompts")
    given = {"data_source": row["data_source"], "ground_truth": row["reward_model"]["ground_truth"], "extra_info": {}}
    assert [compute_score(solution_str=reply, **given) for reply in (RIGHT, WRONG)] == [1, 0]
    assert row["prompt"] == usual["prompt"]

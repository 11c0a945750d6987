import pytest

import sparring
from sparring.records import Seed, SparringError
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

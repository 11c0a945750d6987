"""Targets for code, and for maths that asks for a box, once the answer tags are gone."""

import shutil

import pytest

from sparring.records import Seed
from tests.support.debates import BARE, Debate, build, revised, tagged

needs_sandbox = pytest.mark.skipif(not shutil.which("bwrap"), reason="needs bubblewrap")
STUB = 'def double(x):\n    """Twice x."""\n'
TESTS = {"kind": "python_tests", "tests": ["assert double(7) == 14"], "setup": STUB}
CODE = Seed("double", f"Complete this code.\n{STUB}", [TESTS])
RIGHT, WRONG = "def double(x):\n    return 2 * x", "def double(x):\n    return x * x"
OBJECTION = '<finding constraint="correctness">x * x</finding>\nThat squares it.\nREVISE'
BOXED = Seed("pens", r"How many pens are in 6 packs of 7? Put your final answer within \boxed{}.", answer="42")


def fenced(code):
    return f"```python\n{code}\n```"


@needs_sandbox
@pytest.mark.parametrize("code", [RIGHT, "def double(x): return x + x", "    return 2 * x"])
def test_code_is_one_block_whether_or_not_its_author_fenced_it(tmp_path, code):
    debate = Debate(CODE).propose(tagged(code, "Add it to itself.")).end()
    built = build(tmp_path, [debate])
    assert built.targets() == built.targets("reasoning") == [f"Add it to itself.\n\n{fenced(code)}"]
    assert build(tmp_path, [debate], BARE).targets() == [fenced(code)]


@needs_sandbox
def test_a_mended_program_gives_reasoning_and_a_pair_that_differ_only_in_code(tmp_path):
    debate = Debate(CODE).propose(tagged(fenced(WRONG), "Multiply.")).review(OBJECTION)
    built = build(tmp_path, [debate.propose(revised(RIGHT, "Yes.", "Multiply.")).end()])
    (pair,), (reasoning,) = built.rows("dpo"), built.targets("reasoning")
    assert [pair[side][0]["content"] for side in ("chosen", "rejected")] == [
        f"Multiply.\n\n{fenced(code)}" for code in (RIGHT, WRONG)
    ]
    assert fenced(WRONG) in reasoning and reasoning.endswith(f"That squares it.\n\nMultiply.\n\n{fenced(RIGHT)}")


@needs_sandbox
def test_a_critic_is_not_taught_to_cite_a_hidden_test(tmp_path):
    built = build(tmp_path, [Debate(CODE).propose(tagged(fenced(WRONG))).end()])
    reason = "There are inputs for which the code does not do what the task asks."
    assert built.targets("critic") == [f"{reason}\n\nThe answer needs to be revised."]


@pytest.mark.parametrize(
    ("working", "target"),
    [
        (r"There are $6 \times 7 = \boxed{42}$ pens.", r"There are $6 \times 7 = \boxed{42}$ pens."),
        ("Six sevens are 42.", "Six sevens are 42.\n\nFinal answer: $\\boxed{42}$"),
        ("Each has $\\boxed{7}$.", "Each has $\\boxed{7}$.\n\nFinal answer: 42"),
    ],
)
def test_a_task_that_asks_for_a_box_gets_its_answer_once(tmp_path, working, target):
    built = build(tmp_path, [Debate(BOXED).propose(tagged("42", working)).end()])
    assert built.targets() == built.targets("reasoning") == [target]


def test_a_final_answer_line_is_not_doubled(tmp_path):
    working = "Six sevens are 42.\n\n**Final answer:** 42"
    seed = Seed("pens", "How many pens are in 6 packs of 7?", answer="42")
    assert build(tmp_path, [Debate(seed).propose(tagged("42", working)).end()]).targets() == [working]

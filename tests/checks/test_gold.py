import asyncio
from importlib.util import find_spec

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sparring.checks import Grader, kinds_of
from sparring.records import SparringError, Status
from tests.checks.examples import check, seed

needs_maths = pytest.mark.skipif(not find_spec("math_verify"), reason="needs the maths extra")
SOLUTION = "She sells 9 * 2 = <<9*2=18>>18.\n#### 18"


@pytest.mark.parametrize(
    ("kind", "golds"),
    [
        ("number", [SOLUTION, "1,200", "-3.5", "1/2", "$5", "40%", r"so \boxed{9}"]),
        ("choice", ["B", "(c)", "D."]),
        ("maths", [r"\frac{1}{2}", "x^2", "2x + 1", "y = 3", "(1, 2)", "$x$"]),
        ("short_text", ["Paris", "007", "2024-01-05", "C++", "x-ray", "10:30", "AC/DC", "yes"]),
    ],
)
def test_the_gold_s_type_is_inferred(kind, golds):
    assert {kinds_of(seed(answer=gold)) for gold in golds} == {(kind,)}


@pytest.mark.parametrize(
    ("gold", "right", "wrong"),
    [
        (
            "1",
            ["1", "1.0", "$1.00", "**1**."],
            ["21", "12", "-1", "−1", "- 1", "0.1", ".1", "1.5", "1/2", "1e3", "1,000"],
        ),
        (
            SOLUTION,
            ["The answer is 18.", "18 eggs a day", "x = 18", "9 * 2 = 18", r"\boxed{\$18}", r"\frac{36}{2}"],
            [
                "17 or 18",
                "not 18",
                "18 million",
                "18k",
                "more than 18",
                r"\sqrt{18}",
                "18^2",
                "18!",
                "x18",
                "18, no: ten",
            ],
        ),
        (
            "18",
            ["about 18", "18 cm²", "18 km/h", "18 left over", "18 m", "an 18-inch pipe", "18 canteen trays"],
            [
                *("18%", "18 cents", "18?", "18ish", "probably 18", "up to 18", "anything but 18", "18 is too high"),
                *("18 K", "18 lakh", "18万", "18 tenths", "18⅓", "18⁴", "—18", "－18", "x/18", "18 - x", "sin(18)"),
                *("17=18", "~~18~~", "18\n\nLet me redo that.", "18 if it rains"),
            ],
        ),
        ("40%", ["40", r"40\%", "40 percent", r"$40\%$"], ["$40", "40 cents"]),
        ("$5", ["5", r"\$5", "5 dollars"], ["€5", "5%", "5 cents"]),
        (
            "C",
            ["[C]", "C - Rome", "**C**) Rome", "C (Rome)", "C. Vitamin B", "C. I and II only"],
            ["C. No wait, it's D", "C) is wrong", "C. Rome D. Oslo", "C) Rome or Oslo", "C) Rome; D", "C) Not sure"],
        ),
        pytest.param(
            r"\frac{1}{2}",
            [r"\frac24 = \frac12", "P(A) = 0.5", r"\text{Area} = 1/2", r"\boxed{x=\frac12}", r"\frac12\text{ cup}"],
            ["1/3 = 1/2", r"0.5\text{ million}", r"\frac12 \text{ or less}", r"3 \text{ or } \fbox{0.5}", "0.5} or {5"],
            marks=needs_maths,
        ),
        pytest.param(r"2\times10^{-9}", [r"2 \cdot 10^{-9}"], ["0.000000003", r"3\times10^{-9}"], marks=needs_maths),
        pytest.param("(1, 2)", ["(1,2)"], [r"\{1,2\}", "(2,1)"], marks=needs_maths),
        pytest.param(r"\boxed{1, 2}", [r"x=1 \text{ or } x=2"], ["1"], marks=needs_maths),
        ("1,200", ["1200", "$1,200.", "1{,}200"], ["1,20", "1.200", "12,00"]),
        ("12345678901234567890", ["12345678901234567890"], ["12345678901234567891"]),
        (
            "B",
            ["B", "(b)", "**B.**", "B) Paris", "The answer is (B).", r"\boxed{\text{B}}"],
            ["A", "A or B", "B, C", "B) or C)", "B. Actually C", "Not B", "Berlin", "A) B"],
        ),
        ("The Hague", ["the hague.", '"Hague"', "The answer is The  Hague"], ["not The Hague", "The Hague or Delft"]),
        ("C++", ["c++"], ["C", "C#"]),
        ("007", ["007"], ["7"]),
        pytest.param(
            r"\frac{\pi}{2}",
            ["pi/2", r"$0.5\pi$", "π/2"],
            ["2", r"\boxed{3} or \boxed{\pi/2}", "1.57"],
            marks=needs_maths,
        ),
        pytest.param("x^2+2x+1", ["(x+1)**2", "The answer is $(1+x)^2$."], ["x^2+1", "1"], marks=needs_maths),
    ],
)
def test_answers_against_a_gold(judge, gold, right, wrong):
    assert [answer for answer in right if not judge(seed(answer=gold), answer).passed] == []
    assert [answer for answer in wrong if judge(seed(answer=gold), answer).status is not Status.FAIL] == []


@pytest.mark.parametrize(
    ("reply", "passed"),
    [
        ("9 and 9.\n\nA: 18", True),
        ("#### Step 1\n9 and 9.\n\n#### 18", True),
        ("First \\boxed{9}.\n\nSo $\\boxed{18}$.", True),
        ("It is \\boxed{9} or \\boxed{18}.", False),
        ("She has 9.\nThen 9 * 2 = 18", False),
        ("It is 18.\n\nA: 19", False),
        ("So \\boxed{18", False),
        ("It is not \\boxed{18}.", False),
        ("It is $\\boxed{18}$ million.", False),
        ("It is 17 or \\boxed{18}.", False),
        ("So -\\boxed{18}", False),
        ("\\boxed{18}\n\nWait, the answer is 20.", False),
        ("That is 36 halves, or $\\boxed{18}$ eggs.", True),
        ("Final answer: 18\n\nHope this helps!", True),
    ],
)
def test_a_number_follows_its_usual_markers(grader, reply, passed):
    assert grader.grade(seed(answer=SOLUTION), reply)[1].passed is passed


@pytest.mark.parametrize("gold", ["4217", "Ouagadougou", "(J)", pytest.param(r"\sqrt{4217}", marks=needs_maths)])
def test_findings_do_not_reveal_the_gold(judge, gold):
    findings = " ".join(finding for answer in ("A", "7", "?") for finding in judge(seed(answer=gold), answer).findings)
    assert findings
    assert not any(secret in findings for secret in ("4217", "Ouagadougou", "J"))


def test_a_named_kind_replaces_the_inferred_one(judge, grader):
    assert not judge(seed(check("short_text"), answer="3.10"), "3.1").passed
    assert judge(seed(check("short_text", aliases=["NYC"]), answer="New York"), "nyc").passed
    assert not judge(seed(check("short_text", match_case=True), answer="Co"), "CO").passed
    near = seed(check("number", tolerance=0.01), answer="3.14")
    assert [judge(near, answer).passed for answer in ("3.15", "3.151")] == [True, False]
    with pytest.raises(SparringError, match="not a number"):
        grader.validate(seed(check("number"), answer="many"))


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.integers(-(10**7), 10**7), st.integers(-30, 30), st.sampled_from(["{}", "{:,}", "{}.0", "So {:,} cups."]))
def test_a_number_passes_exactly_when_it_is_the_gold(judge, gold, offset, form):
    assert judge(seed(answer=str(gold)), form.format(gold + offset)).passed is (offset == 0)


@needs_maths
@pytest.mark.slow
def test_an_expression_that_never_evaluates_is_an_error():
    with Grader(timeout_s=1) as hurried:
        assert hurried.grade(seed(answer="x^2"), "9^{9^{9^9}}+x")[1].status is Status.ERROR


@needs_maths
def test_maths_is_right_off_the_main_thread(grader):
    async def both():
        return await asyncio.gather(*(grader.agrade(seed(answer=r"\frac12"), reply) for reply in ("0.5", "0.6")))

    assert [verdict.status for _, verdict in asyncio.run(both())] == [Status.PASS, Status.FAIL]


def test_a_missing_extra_is_named(grader, monkeypatch):
    monkeypatch.setattr("sparring.records.extras.find_spec", lambda module: None)
    with pytest.raises(SparringError, match=r"\[maths\]"):
        grader.validate(seed(answer=r"\sqrt{1234}"))


def test_the_question_says_whether_a_percentage_is_meant(judge):
    assert judge(seed(answer="18", prompt="What percentage is left?"), "18%").passed
    assert not judge(seed(answer="0.5", prompt="What is the probability?"), "0.5%").passed


def test_a_letter_must_come_with_its_own_option(judge):
    task = seed(answer="B", prompt="Which are capitals?\nA) Oslo\nB) Both A and C\nC) Rome")
    assert [judge(task, answer).passed for answer in ("B) Both A and C", "B) Rome")] == [True, False]

import asyncio

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sparring.checks import Grader, kinds_of
from sparring.records import SparringError, Status
from tests.support.check_examples import check, seed

SOLUTION = "She sells 9 * 2 = <<9*2=18>>18.\n#### 18"
CITIES = "Which is in Italy?\nA) Oslo\nB) Both A and C\nC) Rome\nD) Bern"


@pytest.mark.parametrize(
    ("kind", "golds"),
    [
        ("number", [SOLUTION, "1,200", "-3.5", "1/2", "$5", "40%", r"so \boxed{9}", "073", r"\$12", r"9,\!500"]),
        ("number", [r"15^\circ", r"6\text{ cm}^2", "18 minutes", "2.5e12", r"12\%"]),
        ("choice", ["B", "(c)", "D.", r"\text{(A)}"]),
        ("maths", [r"\frac{1}{2}", "x^2", "2x + 1", "y = 3", "(1, 2)", "$x$", "-4 + 3i", "4,-9", "3k", "8 and 27"]),
        ("short_text", ["Paris", "02139", "2024-01-05", "C++", "x-ray", "10:30", "AC/DC", "yes", "3-1", "1990s"]),
        ("short_text", [r"\text{odd}", r"So it is \boxed{Paris}", "B12", "> 2", "3 May 1972", "Apollo 11"]),
    ],
)
def test_the_gold_s_type_is_inferred(kind, golds):
    assert [gold for gold in golds if kinds_of(seed(answer=gold)) != (kind,)] == []


def case(gold, right=(), wrong=(), unread=(), prompt="Solve it."):
    expected = {Status.PASS: right, Status.FAIL: wrong, Status.UNREAD: unread}
    statuses = {answer: status for status, answers in expected.items() for answer in answers}
    return pytest.param(seed(answer=gold, prompt=prompt), statuses, id=gold[-20:])


NUMBERS = [
    case(
        "1",
        right=["1", "1.0", "$1.00", "**1**.", "one", "$1$"],
        wrong=["21", "12", "-1", "−1", "0.1", ".1", "1.5", "1/2", "1e3", "1,000", "two"],
        unread=["- 1"],
    ),
    case(
        SOLUTION,
        right=[
            *("The answer is 18.", "18 eggs a day", "x = 18", "9 * 2 = 18", r"\boxed{\$18}", r"\frac{36}{2}"),
            *("18 (9 × 2)", "$18 (after 3 days of sales)", "18 (in all)"),
        ],
        wrong=["20 eggs", "20 (10 × 2)", "18⅓"],
        unread=[
            *("17 or 18", "18 or 17", "not 18", "18 million", "18k", "more than 18", r"\sqrt{18}", "18^2", "18!"),
            *("x18", "18, no: ten", "18 (or 20)", "18 (20)", "18 (million)", "18 (maybe 20 in all)", "18**2"),
        ],
    ),
    case(
        "18",
        right=["about 18", "18 cm²", "18 km/h", "18 left over", "18 m", "an 18-inch pipe", "18 canteen trays"],
        unread=[
            *("18%", "18 cents", "18?", "18ish", "probably 18", "up to 18", "anything but 18", "18 is too high"),
            *("18 K", "18 lakh", "18万", "18 tenths", "18⁴", "x/18", "18 - x", "sin(18)"),
            *("17=18", "~~18~~", "18\n\nLet me redo that.", "18 if it rains"),
        ],
        wrong=["—18", "－18"],
    ),
    case(
        "150",
        prompt="A film of 2 hours has 30 minutes of adverts. How many minutes is that in all?",
        right=["150 minutes (2 hours 30 minutes)", "150 min, or 2.5 hours", "150 minutes for the 2 hours"],
        wrong=["150 hours", "140 minutes", "140 minutes (2 hours 20 minutes)"],
        unread=["2.5 hours", "2.5 hours (150 minutes)", "2 hours 30 minutes", "150 minutes or 3 hours"],
    ),
    case("2", prompt="Four trips take 30 minutes each. How long is that?", right=["2"], unread=["2 hours"]),
    case("That is 2 hours.\n#### 2", prompt="Four trips take 30 minutes each. How long is that?", right=["2 hours"]),
    case("40%", right=["40", r"40\%", "40 percent", r"$40\%$"], wrong=["45%"], unread=["$40", "40 cents", "0.4"]),
    case("0.5", right=["50%", r"\frac12", "½", "1/2 (50%)"], wrong=["0.7"], unread=["0.5%"]),
    case("18", prompt="What percentage is left?", right=["18%"], wrong=["20%"], unread=["0.18"]),
    case(r"\$5", right=["5", r"\$5", "5 dollars"], wrong=["€5", "5 cents"], unread=["5%", "500 cents"]),
    case(r"6\text{ cm}^2", right=["6", "6 square centimetres", "6 cm^2"], wrong=[r"6\text{ cm}^3", "6 m^2"]),
    case(r"90^\circ", right=["90", "90°", "90 degrees"], wrong=[r"45^\circ"], unread=[r"\frac{\pi}{2}"]),
    case("2.25", right=[r"2\frac{1}{4}", "2 1/4", "2¼", "9/4"], wrong=["21/4", "2.35"], unread=["2.3", "2.2501"]),
    case("11/2", right=["5.5"], wrong=[r"1\frac{1}{2}"]),
    case("3.2e21", right=[r"3.2 \times 10^{21}"], wrong=[r"3.2 \times 10^{20}"], unread=["3.17e21"]),
    case("-9.8", right=["The answer is $-9.8$.", r"\approx -9.8\,\text{m/s}^2", "$-9.80"], unread=["a fall of 9.8"]),
    case("073", right=["73", "073"], wrong=["730"]),
    case("1,200", right=["1200", "$1,200.", "1{,}200", r"1,\!200"], unread=["1,20", "12,00", "1 200"]),
    case("12345678901234567890", right=["12345678901234567890"], wrong=["12345678901234567891"]),
]
CHOICES = [
    case(
        "C",
        right=["[C]", "C - Rome", "**C**) Rome", "C (Rome)", "C. Vitamin B", "C. I and II only", r"\boxed{\text{C}}"],
        wrong=["A", "(b)", "The answer is (B).", "D) Bern"],
        unread=[
            *("C. No wait, it's D", "C) is wrong", "C. Rome D. Oslo", "C) Rome or Oslo", "C) Rome; D", "C) Not sure"),
            *("A or C", "B, C", "Not C", "Cairo", "A) C"),
        ],
    ),
    case(
        "C", prompt=CITIES, right=["rome.", "Rome (C)"], wrong=["Oslo", "B) Both A and C"], unread=["B) Rome", "Milan"]
    ),
]
TEXTS = [
    case(
        "The Hague",
        right=["the hague.", '"Hague"', "The answer is The  Hague", r"\boxed{\text{The Hague}}"],
        wrong=["Delft", "It is Delft."],
        unread=["not The Hague", "The Hague or Delft", "It sits in The Hague.", "Гаага"],
    ),
    case("New York", wrong=["Boston"], unread=["NYC", "New York City", "NewYork"]),
    case("3 May 1972", wrong=["3 May 1975"], unread=["May 3, 1972", "1972-05-03", "1972"]),
    case("yes", right=["Yes."], wrong=["No"], unread=["True", "Yes, it is."]),
    case("C++", right=["c++"], wrong=["C", "Java"]),
    case("> 2", right=[">2"], wrong=["2", "> 3"], unread=["more than 2"]),
    case("] )", right=["])"], wrong=[")"]),
]
MATHS = [
    case(
        r"\frac{1}{2}",
        right=[
            *(r"\frac24 = \frac12", "P(A) = 0.5", r"\text{Area} = 1/2", r"\boxed{x=\frac12}", r"\frac12\text{ cup}"),
            *(
                "1/2 (50%)",
                r"\frac{1}{2} \approx 0.5",
                r"The chance is $\boxed{\tfrac12}$.",
                "The chance is 1/2",
                "1/2 or 0.5",
            ),
        ],
        wrong=["1/3", r"\frac{2}{3} \text{ cups}", "x = 2", r"1\frac{1}{2}"],
        unread=[
            *("1/3 = 1/2", r"0.5\text{ million}", r"\frac12 \text{ or less}", r"3 \text{ or } \fbox{0.5}"),
            *("0.5} or {5", "one half", "1/2 or 1/3", r"not \boxed{\frac12}", "1/2 (70%)", "a fair chance"),
        ],
    ),
    case(r"\frac{1}{10^9}", right=[r"10^{-9}"], wrong=["0.000000003", r"3\times10^{-9}"]),
    case("(1, 2)", right=["(1,2)"], wrong=[r"\{1,2\}", "(2,1)"]),
    case("(-3, 4]", right=[r"-3 < x \le 4"], wrong=["[-3, 4]", "-3 < x < 4"]),
    case("4,-9", right=["-9, 4", "x = 4 or x = -9", r"$x=4$ and $x=-9$"], wrong=["4", "4, 9", "4, -9, 1"]),
    case("1, 2, 3", prompt="Sort 3, 1 and 2.", right=["1,2,3"], unread=["3, 2, 1"]),
    case(r"They are $\boxed{8}$ and $\boxed{27}$.", right=["27 and 8", r"\boxed{8}, \boxed{27}"], wrong=["27"]),
    case(
        r"\frac{\pi}{2}",
        right=["pi/2", r"$0.5\pi$", "π/2"],
        wrong=["2"],
        unread=["1.57", r"\boxed{3} or \boxed{\pi/2}", r"90^\circ"],
    ),
    case("x^2+2x+1", right=["(x+1)**2", "The answer is $(1+x)^2$."], wrong=["x^2+1", "1"], unread=["(t+1)^2"]),
    case("x^2+2x+1", prompt="Expand $(x+1)^2$.", right=["1 + 2x + x^2"], unread=["(x+1)^2"]),
    case("3t", right=["3 t", r"3\cdot t"], wrong=["3", "4t"]),
    case("-4 + 3i", right=["3i - 4"], wrong=["-4 - 3i"]),
    case("x - 2y + 3 = 0", right=["2y - x - 3 = 0"], wrong=["x + 2y + 3 = 0"]),
    case(r"2\sqrt{3}\text{ cm}", right=[r"\sqrt{12}", "2√3 cm"], wrong=[r"2\sqrt{3}\text{ km}"]),
    case(r"\frac{1}{2} mg", right=["0.5 mg", "gm/2"], wrong=["2 mg"], unread=["0.5"]),
    case(r"$k_{\min}=2n-1$", right=["2n - 1", "k = 2n - 1"], wrong=["2n"]),
    case("x=1, y=2", right=["y=2, x=1", "1, 2"], wrong=["x=2, y=1"], unread=["2, 1"]),
    case(r"(-\infty, 3\sqrt{2}]", right=["(-∞, 3 sqrt(2)]"], wrong=[r"\left(-\infty, 3\right]"]),
    case(r"\{2, 3\}", right=["{3, 2}", "2, 3"], wrong=["{2, 4}"]),
    case(r"\ln 2", right=["ln(2)"], wrong=[r"\ln 3"], unread=["log(2)"]),
    case("31_4", right=["31_{4}", "31"], wrong=["32_4"], unread=["31_5"]),
]


@pytest.mark.parametrize(("task", "statuses"), NUMBERS + CHOICES + TEXTS + MATHS)
def test_answers_against_a_gold(judge, task, statuses):
    found = {answer: judge(task, answer).status for answer in statuses}
    assert {answer: status for answer, status in found.items() if status is not statuses[answer]} == {}


@pytest.mark.parametrize(
    ("gold", "reply", "status"),
    [
        (SOLUTION, "9 and 9.\n\nA: 18", "pass"),
        (SOLUTION, "#### Step 1\n9 and 9.\n\n#### 18", "pass"),
        (SOLUTION, "First \\boxed{9}.\n\nSo $\\boxed{18}$.", "pass"),
        (SOLUTION, "That is 36 halves, or $\\boxed{18}$ eggs.", "pass"),
        (SOLUTION, "Final answer: 18\n\nHope this helps!", "pass"),
        (SOLUTION, "She has 9.\n\n9 * 2 = 18. The answer is 18.", "pass"),
        (SOLUTION, "She has 9.\n\n**So the final answer is $18.**", "pass"),
        (SOLUTION, "She has 9.\n\nShe makes 9 × 2 = **$18** a day.", "pass"),
        (SOLUTION, "So $\\boxed{18}$.\n\nNote that the answer is unique.", "pass"),
        (SOLUTION, "It is 18.\n\nA: 19", "fail"),
        (SOLUTION, "First \\boxed{18}.\n\nOn checking, the answer is 20.", "fail"),
        (SOLUTION, "She has 9.\n\nShe keeps **9** and sells the rest.", "unread"),
        (SOLUTION, "She has 9.\n\n**Step 18:** add them up", "unread"),
        (SOLUTION, "She has 9.\n\nI don't think the answer is 18.", "unread"),
        (SOLUTION, "She has 9.\n\nIt is not **18**.", "unread"),
        (SOLUTION, "It is \\boxed{9} or \\boxed{18}.", "unread"),
        (SOLUTION, "She has 9.\nThen 9 * 2 = 18", "unread"),
        (SOLUTION, "So \\boxed{18", "unread"),
        (SOLUTION, "It is not \\boxed{18}.", "unread"),
        (SOLUTION, "It is $\\boxed{18}$ million.", "unread"),
        (SOLUTION, "It is 17 or \\boxed{18}.", "unread"),
        (SOLUTION, "So -\\boxed{18}", "unread"),
        ("18 minutes", "Add them.\n\nIt takes $\\boxed{18}$ hours.", "fail"),
        ("C", "Oslo (A) is in Norway.\n\nThe answer is (C).", "pass"),
        ("C", "Perhaps \\boxed{A}.\n\nNo: Rome.\n\nAnswer: C", "pass"),
        ("A", "Perhaps \\boxed{A}.\n\nNo: Rome.\n\nAnswer: C", "fail"),
        ("Rome", "It is on the Tiber.\n\nThe answer is Rome.", "pass"),
        ("Rome", "It is on the Tiber.\n\nThe city is **Rome**.", "pass"),
        ("3k", "Add the terms.\n\nThat gives $\\boxed{3k}$.", "pass"),
        ("8, 27", "Cube them.\n\nThey are $\\boxed{8}$ and $\\boxed{27}$.", "pass"),
        ("8, 27", "One is $\\boxed{8}$.\n\nThe other is $\\boxed{27}$.", "unread"),
        ("3k", "Either $\\boxed{3k}$ or $\\boxed{4k}$.", "unread"),
    ],
)
def test_a_worked_reply_is_read_by_its_last_mark(grader, gold, reply, status):
    assert grader.grade(seed(answer=gold), reply)[1].status == status


@pytest.mark.parametrize("gold", ["4217", "Ouagadougou", "(J)", r"\sqrt{4217}"])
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


@pytest.mark.slow
def test_an_expression_that_never_evaluates_is_an_error():
    with Grader(timeout_s=1) as hurried:
        assert hurried.grade(seed(answer="x^2"), "9^{9^{9^9}}+x")[1].status is Status.ERROR


def test_maths_is_right_off_the_main_thread(grader):
    async def both():
        return await asyncio.gather(*(grader.agrade(seed(answer=r"\frac12"), reply) for reply in ("0.5", "0.6")))

    assert [verdict.status for _, verdict in asyncio.run(both())] == [Status.PASS, Status.FAIL]

import json
import re
import signal
from pathlib import Path

import datasets
import pytest

from sparring.programs.toolbox import calculate, count_letter, measure
from sparring.records import Grade
from tests.harness import APPROVAL, OBJECTION, RIGHT, WRONG, answer, seed_number, turn_number, wait_until
from tests.programs.fields import kinds, submits, uses
from tests.standin import Fault

OWN_TOOLS = '''
import uuid

def ticket(name: str) -> str:
    """Take a ticket."""
    with open("tickets.log", "a") as log:
        log.write(name + "\\n")
    return uuid.uuid4().hex

async def shout(text: str) -> str:
    """The text in capitals."""
    return text.upper()

def fail() -> str:
    """Never works."""
    raise OSError("the shelf is empty")
'''
ALONE = ("protocol=nudge", "protocol.revisions=0", "programs.proposer.module=ReAct")


def result_in(call):
    return json.loads(re.search(r'\{"tool_call_results".*', call.messages[-1][1])[0])["tool_call_results"][0]["value"]


def test_measure_counts_as_the_checker_does():
    counts = measure('"I don\'t re-use cafés. Do you?"')
    assert counts["letters_in_each_word"] == [
        "1. I: 1",
        "2. don't: 4",
        "3. re-use: 5",
        "4. cafés: 5",
        "5. Do: 2",
        "6. you: 3",
    ]
    assert (counts["words"], counts["characters"], counts["words_in_each_sentence"]) == (6, 29, [4, 2])
    assert count_letter("Strawberry Row", "r") == 4


@pytest.mark.parametrize(
    ("expression", "value"),
    [("2 + 3 * 4", 14), ("0.1 + 0.2", 0.3), ("2^10", 1024), ("round(sqrt(2), 2)", 1.41), (" -7 // 2", -4)],
)
def test_the_calculator_works_out_arithmetic(expression, value):
    assert calculate(expression) == value


@pytest.mark.parametrize(
    "expression",
    ["9**9**9", "'a' * 9", "open(1)", "(1).real", "[1] * 9", "1 << 99", "(-1) ** 0.5", "1e999", "1+" * 600 + "1"],
)
def test_the_calculator_does_nothing_else(expression):
    with pytest.raises(
        Exception, match=r"too large|only numbers|not defined|not available|not exist|real number|at most"
    ):
        calculate(expression)


def test_a_users_tools_chain_and_their_errors_carry_no_path(rig):
    Path("tools.py").write_text(OWN_TOOLS)
    plan = [
        lambda call: uses("shout", text="river"),
        lambda call: uses("measure", text=result_in(call)),
        lambda call: uses("fail"),
        lambda call: uses("submit", wrong_name=""),
        lambda call: submits(answer(RIGHT)),
    ]
    rig.server.respond = lambda call: plan[turn_number(call)](call)
    (turn,) = rig.debate(*ALONE, "programs.proposer.tools=[tools.py:shout,measure,tools.py:fail]").turns
    shouted, measured, failed = (step for step in turn.steps if step.kind == "tool")
    assert turn.passed and shouted.thought == "I need shout." and "1. RIVER: 5" in measured.result
    assert (failed.failed, failed.result) == (True, "Error: OSError: the shelf is empty")
    assert "Traceback" not in str(rig.calls[-1].messages)


def test_tool_calls_in_a_turn_are_bounded(rig):
    Path("tools.py").write_text(OWN_TOOLS)
    rig.script(*[uses("ticket", name="a")] * 3, submits(answer(RIGHT)))
    rig.debate(*ALONE, "programs.proposer.tools=[tools.py:ticket]", "programs.proposer.max_tool_calls=2")
    assert Path("tickets.log").read_text() == "a\na\n" and "no more tools" in result_in(rig.calls[-1])


def test_a_killed_tool_user_resumes_without_buying_or_running_anything_twice(rig):
    Path("tools.py").write_text(OWN_TOOLS)
    rig.seeds(4)
    killed = False

    def respond(call):
        if turn_number(call) < 2:
            return uses("ticket", name=f"{seed_number(call)}-{turn_number(call)}")
        return submits(answer(RIGHT)) if killed else Fault.hang()

    rig.server.respond = respond
    overrides = (*ALONE, "programs.proposer.tools=[tools.py:ticket]")
    process = rig.start("run", *overrides)
    wait_until(lambda: len(rig.calls) == 12)
    process.send_signal(signal.SIGKILL)
    process.communicate()
    killed = True
    assert rig.run(*overrides).stopped is None
    assert [turn_number(call) for call in rig.calls[12:]] == [2] * 4
    assert len(Path("tickets.log").read_text().split()) == 8
    for transcript in rig.transcripts():
        assert transcript.verified and kinds(transcript.turns[0]) == ["call", "tool:ticket"] * 2 + ["call"]


def test_the_tool_critic_exports_in_tool_calling_form(rig):
    def respond(call):
        if "You are a critic" not in call.system:
            return answer(RIGHT if turn_number(call) else WRONG)
        sentence = RIGHT if RIGHT in call.messages[0][1] else WRONG
        if not turn_number(call):
            return uses("measure", text=sentence)
        return submits(APPROVAL if "river" in str(result_in(call)) else OBJECTION)

    rig.server.respond = respond
    transcript = rig.debate("+experiment=tool_critic", "dataset.splits.validation=0", "dataset.splits.test=0")
    assert [turn.review.grade for turn in transcript.turns[1::2]] == [Grade.TRUE_OBJECTION, Grade.TRUE_APPROVAL]
    rows = datasets.load_dataset(str(rig.out / "dataset"), "tools", split="train", cache_dir="cache")
    row = next(row for row in rows if len(row["prompt"]) == 1)
    asks, result, verdict = row["completion"]
    assert asks["tool_calls"] == [{"type": "function", "function": {"name": "measure", "arguments": {"text": WRONG}}}]
    assert (result["role"], result["name"], json.loads(result["content"])) == ("tool", "measure", measure(WRONG))
    assert verdict.keys() == {"role", "content"} and "revised" in verdict["content"]
    assert [tool["function"]["name"] for tool in json.loads(row["tools"])] == ["measure", "count_letter", "calculate"]


def test_only_the_try_that_passed_is_exported(rig):
    rig.script(
        uses("calculate", expression="1"),
        submits(answer(WRONG)),
        uses("calculate", expression="2"),
        submits(answer(RIGHT)),
    )
    inner = ("programs.proposer.inner.module=ReAct", "programs.proposer.inner.tools=[calculate]")
    rig.debate(
        *ALONE[:2], "programs.proposer.module=BestOfN", *inner, "dataset.splits.validation=0", "dataset.splits.test=0"
    )
    (row,) = datasets.load_dataset(str(rig.out / "dataset"), "tools", split="train", cache_dir="cache")
    assert [message["content"] for message in row["completion"]] == ["I need calculate.", "2", RIGHT]

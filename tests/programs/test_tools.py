import re
import signal
from pathlib import Path

import pytest

from sparring.programs.toolbox import calculate, count_letter, measure
from tests.support.program_replies import kinds, result_in, submits, uses
from tests.support.rig import RIGHT, answer, seed_number, turn_number, wait_until
from tests.support.standin import Fault

OWN_TOOLS = '''
import threading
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

def stall() -> str:
    """Never returns."""
    open("stalled", "w").close()
    threading.Event().wait()

def odd() -> str:
    """Gives what JSON cannot hold."""
    return chr(0xD800)

def read() -> str:
    """Reads a file that is not there."""
    return open("/private/notes.txt").read()
'''
ALONE = ("protocol=nudge", "protocol.revisions=0", "programs.proposer.module=ReAct")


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


def test_a_tool_that_never_returns_is_given_up_and_so_is_a_result_that_is_no_json(rig):
    Path("tools.py").write_text(OWN_TOOLS)
    rig.script(uses("stall"), uses("odd"), uses("read"), submits(answer(RIGHT)))
    tools = "programs.proposer.tools=[tools.py:stall,tools.py:odd,tools.py:read]"
    (turn,) = rig.debate(*ALONE, tools, "programs.proposer.max_tool_seconds=0.5").turns
    stalled, odd, read = (step for step in turn.steps if step.kind == "tool")
    assert turn.passed and "within 0.5 s" in stalled.result and odd.failed and read.failed
    assert not re.search("Traceback|/private", str(rig.calls[-1].messages))


@pytest.mark.slow
def test_ctrl_c_ends_the_process_while_a_tool_hangs(rig):
    Path("tools.py").write_text(OWN_TOOLS)
    rig.script(uses("stall"))
    process = rig.start("run", *ALONE, "programs.proposer.tools=[tools.py:stall]")
    try:
        wait_until(Path("stalled").exists)
        process.send_signal(signal.SIGINT)
        next(line for line in process.stdout if "Stopping" in line)
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate(timeout=60)[0] and process.returncode > 0
    finally:
        process.kill()

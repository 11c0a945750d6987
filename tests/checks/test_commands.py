import pytest

from sparring.checks import closing_command, without_command
from sparring.records import Command


@pytest.mark.parametrize(
    ("reply", "command", "rest"),
    [
        ("FINISHED", Command.FINISHED, ""),
        ("All good.\n\n**FINISHED**.\n", Command.FINISHED, "All good."),
        ("It is **right.** FINISHED", Command.FINISHED, "It is **right.**"),
        ("It holds, FINISHED!", Command.FINISHED, "It holds"),
        ("Done. I am FINISHED.", Command.FINISHED, "Done."),
        ("No faults\n**Verdict:** FINISHED", Command.FINISHED, "No faults"),
        ("<answer>4</answer>FINISHED", Command.FINISHED, "<answer>4</answer>"),
        ("Final answer: 18 FINISHED", Command.FINISHED, "Final answer: 18"),
        ("I cannot find one. STUCK", Command.STUCK, "I cannot find one."),
        ("Hm.\n\nCLARIFICATION: Do digits count?", Command.CLARIFICATION, "Hm.\n\nDo digits count?"),
        ("**CLARIFICATION:**\nDo digits count?", Command.CLARIFICATION, "Do digits count?"),
        ("Do digits count? CLARIFICATION", Command.CLARIFICATION, "Do digits count?"),
        ("Word 2 is long.\nREVISE", None, "Word 2 is long."),
    ],
)
def test_a_closing_word(reply, command, rest):
    assert (closing_command(reply), without_command(reply)) == (command, rest)


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "I am not FINISHED yet",
        "I am not FINISHED",
        "I am **not** **FINISHED**.",
        "I don't think we are FINISHED.",
        "Verdict: NOT FINISHED",
        "unfinished",
        "UNFINISHED",
        "The race is finished.",
        "incorrect",
        "disagree",
        "Are we FINISHED?",
        'When it is right I will say "FINISHED"',
        "If it is right, reply: FINISHED",
        "The commands are FINISHED, STUCK",
        "FINISHED\n\nOn second thought, word 3 is wrong.",
        "CLARIFICATION: none needed.",
        "CLARIFICATION: Do digits count?\n\nI will assume so.",
        "CLARIFICATION: Do digits count?\n<answer>No digits.</answer>",
    ],
)
def test_a_mention_is_no_command(reply):
    assert (closing_command(reply), without_command(reply)) == (None, reply)

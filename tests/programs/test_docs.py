"""The examples in the docs on programs and images run as they are typed."""

import re
import shlex
import sys
from pathlib import Path

import pytest

from sparring.cli.main import main
from tests.support.program_replies import fields, runs, submits, uses
from tests.support.rig import APPROVAL, answer, is_critic, turn_number

DOCS = Path(__file__).parents[2] / "docs"
pytestmark = pytest.mark.slow


def respond(call):
    asked, reply = call.messages[0][1], APPROVAL if "You are a critic" in call.system else answer("4")
    if "lessons" in asked:
        return "- Count the words."
    if "`tool_calls`" in call.system:
        return submits(reply) if turn_number(call) else uses("measure", text="4")
    if "`code`" in call.system:
        return runs(f"SUBMIT({reply!r})")
    if "[[ ##" in call.system:
        return fields(plan="Think.", draft="4", answer="4", reply=reply, discussion="Wrong.", advice={})
    return APPROVAL if is_critic(call) else reply


@pytest.mark.parametrize("page", ["programs.md", "images.md"])
def test_every_example_runs(rig, monkeypatch, page):
    rig.server.respond = respond
    blocks = re.findall(r"^```(\w+)\n(.*?)^```", (DOCS / page).read_text(), re.DOTALL | re.MULTILINE)
    for language, code in blocks:
        if file := re.match(r"# (\w+\.py)\n", code):
            Path(file[1]).write_text(code)
        elif language == "python":
            exec(code, {})
        for line in code.splitlines() if language == "sh" else ():
            calls = len(rig.calls)
            monkeypatch.setattr(sys, "argv", shlex.split(re.sub(r"task\.count=\d+", "task.count=2", line)))
            with pytest.raises(SystemExit) as exit:
                main()
            assert exit.value.code == 0 and (len(rig.calls) > calls or "-m" in sys.argv), line
    assert rig.calls

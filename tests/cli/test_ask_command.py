import io
import os
import pty
import re
import shlex
import signal
import subprocess
import sys

import pytest

import sparring
from sparring.api.ask import LiveQuestion, task_for
from sparring.cli import main as command_line
from sparring.cli.question import split_questions
from sparring.cli.stream import _Printer
from sparring.records import Status, Verdict
from sparring.records.parquet import read_transcripts
from tests.support.debates import Debate
from tests.support.pages import HOSTILE, Tab, viewer_of
from tests.support.program_replies import submits, uses
from tests.support.rig import RIGHT, answer, is_critic, right_at_once, wait_until
from tests.support.standin import Answer, Fault

PAIR = ("proposer=claude", "critic=gpt")
QUESTIONS = [
    "Is it \"right\", or 'wrong', to lie? ${oc.env:HOME}",
    "x=3 and y=4, so what is x*y",
    "x=5?",
    "np.pi=3.14, but why?",
    "2+2=4",
    "-5 squared is what",
    "--force: what does it do?",
    "seed=4 means what?",
    "Où est 東京?",
    "~why not",
    "why",
]


@pytest.fixture
def ask(rig, monkeypatch, capsys):
    rig.server.respond = right_at_once

    def ask(*arguments, stdin=""):
        monkeypatch.setattr(sys, "argv", ["sparring", "ask", *arguments, *PAIR])
        monkeypatch.setattr(sys, "stdin", io.StringIO(stdin))
        with pytest.raises(SystemExit) as left:
            command_line.main()
        return left.value.code, *capsys.readouterr()

    return ask


@pytest.mark.parametrize("question", QUESTIONS)
def test_a_question_is_told_from_the_settings_around_it(question):
    rest = ["--cfg", "job", "answer='New York'", "+models.a.id=b/c", "checks=[{kind: word_count, max: 3}]", "~seed"]
    assert split_questions([question, *rest]) == split_questions([*rest, question]) == ([question], rest)


def test_anything_after_two_dashes_is_the_question():
    assert split_questions(["--", "E=mc2", "seed=1"]) == (["E=mc2"], ["seed=1"])


def test_a_question_is_debated_as_typed_and_asking_again_is_free(ask, rig):
    question = " ".join(QUESTIONS)
    status, out, _ = ask(question, "checks=[{kind:includes,words:[river]}]", "protocol.max_turns=4")
    assert status == 0 and rig.calls[0].messages[0][1] == question
    assert re.search(r"proposer.*Step by step.*✓ passes.*critic.*FINISHED.*true approval.*solved, verified", out, re.S)
    again = ask(question, "checks=[{kind:includes,words:[river]}]", "protocol.max_turns=4")[1]
    assert again.split("Outcome")[0] == out.split("Outcome")[0] and "paid earlier" in again and len(rig.calls) == 2
    _, *arguments = shlex.split(re.search("At scale +(.*)", out)[1])
    sys.argv = ["sparring", *arguments]
    with pytest.raises(SystemExit, match="0"):
        command_line.main()
    assert len(rig.calls) == 22


def test_the_users_own_config_folder_reaches_the_debate_and_the_command(ask, rig, tmp_path):
    (tmp_path / "mine" / "protocol").mkdir(parents=True)
    rules = "{name: best_of_n, max_turns: 1, max_seconds: null, referee: true, tries: 1, threshold: 0.8}"
    (tmp_path / "mine" / "protocol" / "once.yaml").write_text(rules)
    status, out, _ = ask("Why?", "--config-dir", "mine", "protocol=once", "answer=42")
    assert (status, len(rig.calls)) == (0, 1) and f"sparring run --config-dir={tmp_path / 'mine'} task=file" in out


@pytest.mark.parametrize("gold", ["007", "1.10", "1,000", "true", "New York", r"\frac{1}{2}", "it's (3, 4)"])
def test_a_gold_answer_is_kept_as_typed(ask, tmp_path, gold):
    assert ask("What?", f"answer={gold}", "protocol=nudge", "protocol.revisions=0")[0] == 0
    (debate,) = read_transcripts(next(tmp_path.glob("outputs/asked-*")))
    assert debate.read_seed().answer == gold


def test_asking_into_a_runs_folder_leaves_the_run_whole(ask, rig):
    rig.seeds(2)
    rig.run()
    assert [ask(question, f"out={rig.out}")[0] for question in ("Why?", "How?")] == [0, 0]
    assert len(rig.transcripts()) == len(list(rig.out.glob("asked-*/transcripts"))) == 2


def test_an_open_question_is_paid_once_from_python_and_the_terminal_and_draws_no_remark(ask, rig):
    sparring.ask("Why?", *PAIR)
    calls = len(rig.calls)
    _, out, errors = ask("Why?")
    assert len(rig.calls) == calls and "paid earlier" in out and "checker" not in errors


def test_a_critic_with_tools_is_followed_and_can_be_read_in_the_viewer(ask, rig):
    def respond(call):
        if call.model.startswith("claude"):
            return answer(RIGHT)
        return submits(reply="FINISHED") if len(rig.calls) > 2 else uses("measure", text=HOSTILE)

    rig.server.respond = respond
    status, out, _ = ask("Why?", f"answer={RIGHT}", "+experiment=tool_critic")
    assert status == 0 and "measure(" in out and "true approval" in out and "\x1b" not in out
    tab = Tab(viewer_of())
    assert "tool: measure" in tab.text and "<script" not in tab.source


def test_piped_text_is_one_question_unless_it_is_the_loops_answers(ask, rig):
    assert ask("protocol=best_of_n", f"answer={RIGHT}", stdin="Read this.\n\nWhy?\n")[0] == 0
    assert ask(f"answer={RIGHT}", stdin="One?\nbest_of_n\nTwo?\nnudge\n")[0] == 0
    assert [call.messages[0][1] for call in rig.calls] == ["Read this.\n\nWhy?", "One?", "Two?"]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ((), "There is no question"),
        (("why", "not"), "Put the question in quotes"),
        (("Why?", "samples=2"), "One debate"),
        (("Why?", "task=open_questions"), "use `sparring run`"),
        (("Why?", "budget.usd=0.0001"), "Raise budget.usd"),
        (("Why \udce9?",), "not UTF-8"),
    ],
)
def test_what_cannot_be_asked_is_refused_before_any_call(ask, rig, arguments, said):
    status, _, errors = ask(*arguments)
    assert status == 1 and said in errors and not rig.calls


def test_seats_that_speak_together_are_printed_whole(ask, rig):
    rig.server.respond = lambda call: Answer(f"{call.model} " * 30 + answer(RIGHT), pause_s=0.005)
    out = ask("Why?", "protocol=vote", "protocol.voters=4")[1]
    assert rig.server.peak_in_flight > 1
    assert [out.count(f"{call.model} " * 30) for call in rig.calls] == [2] * 4


def test_a_split_escape_a_retry_and_a_late_verdict_are_each_printed_plainly(rig, capsys):
    live = LiveQuestion([*task_for("Why?"), *PAIR])
    printer, turn = _Printer(live), Debate().say("proposer", "Second try.").turns[0]
    live.call_begins("0", "proposer", "a\x1b[0m")
    for attempt in (["\x1b", "]0;title", "\x07\x9b", "2J[red]\ud83d"], ["Second ", "try."]):
        hear = live.listen("0")
        for piece in attempt:
            hear(piece)
            printer.catch_up(is_over=False)
    live.call_ends("0", turn)
    printer.catch_up(is_over=True)
    turn.verdict = Verdict(Status.FAIL, "1", ("it is late",))
    printer.catch_up(is_over=True)
    out = capsys.readouterr().out
    assert r"\x1b]0;title\x07\x9b2J[red]\ud83d" in out and "\x1b" not in out
    assert re.search(r"starts again.\)\nSecond try.\n  On proposer's .*\n  ✗ fails: it is late\n$", out)


@pytest.mark.slow
def test_the_loop_on_a_terminal_survives_an_error_and_ctrl_c(rig):
    replies = iter([Fault.wrong_key(), Answer("slowly " * 2000, pause_s=0.02), answer(RIGHT)])
    rig.server.respond = lambda call: "FINISHED" if is_critic(call) else next(replies)
    ours, theirs = pty.openpty()
    process = subprocess.Popen(
        [sys.executable, "-m", "sparring", "ask", f"answer={RIGHT}", *PAIR], stdin=theirs, stdout=theirs, stderr=theirs
    )
    os.close(theirs)
    unread = b""

    def see(text, then=""):
        nonlocal unread
        while text.encode() not in unread:
            unread += os.read(ours, 4096)
        unread = unread.partition(text.encode())[2]
        os.write(ours, then.encode())

    try:
        see("Question: ", "First?\n")
        see("Protocol [critic_pair]: ", "nonsense\n")
        see("There is no protocol", "\n")
        see("was refused")
        see("Question: ", "Second?\n")
        see("Protocol [", "\n")
        see("slowly")
        process.send_signal(signal.SIGINT)
        wait_until(lambda: rig.calls[1].disconnected, 10)
        see("Question: ", "Third?\n")
        see("Protocol [", "\n")
        see("solved")
        see("Question: ", "exit\n")
        assert process.wait(30) == 0
    finally:
        process.kill()
        os.close(ours)


@pytest.mark.slow
def test_a_reader_that_leaves_the_pipe_ends_the_call(rig):
    rig.script(Answer("slowly " * 2000, pause_s=0.02))
    arguments = [sys.executable, "-m", "sparring", "ask", "Why?", *PAIR]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert b"slowly" in process.stdout.read(80)
        process.stdout.close()
        assert b"Traceback" not in process.stderr.read()
    wait_until(lambda: rig.calls[0].disconnected, 10)

import shutil
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest

from sparring.checks import Grader, kinds_of
from sparring.records import SparringError, Status
from tests.support.check_examples import check, seed

needs_sandbox = pytest.mark.skipif(not shutil.which("bwrap"), reason="needs bubblewrap")
HEADER = 'import math\n\n\ndef double(x):\n    """Twice x."""\n'
CHECK = "def check(candidate):\n    assert candidate(2) == 4\n    assert abs(candidate(0.5) - 1) < 1e-9\ncheck(double)"
COMPLETION = seed(check("python_tests", tests=[CHECK], setup=HEADER, entry_point="double"), prompt=HEADER)
SHOWN, HIDDEN = "assert double(2) == 4", "assert double(7919) == 15838"
TASK = seed(check("python_tests", tests=[SHOWN, HIDDEN]), prompt=f"Write double, so that:\n{SHOWN}")
RIGHT = "def double(x):\n    return 2 * x"


def given(*tests, **arguments):
    return seed(check("python_tests", tests=list(tests), **arguments))


@needs_sandbox
@pytest.mark.parametrize(
    "reply",
    [
        RIGHT,
        "    y = 2 * x\n    return y\n",
        "y = 2 * x\n    return y",
        "<answer>\n    y = 2 * x\n    return y\n</answer>\nFINISHED",
        "<answer>return 2 * x</answer>",
        "<answer>\n    def double(y):\n        return y + y\n    return double(x)\n</answer>",
        "<answer>if x:\n    return 2 * x\nreturn 0</answer>",
        "<answer>```python\n    return math.fsum([x, x])\n```</answer>",
        f"Double it.\n\n```python\n{RIGHT}\n```\n\nFor example:\n\n```python\nprint(double(3))\n```",
        "1. The code:\n   ```py\n   def double(x):\n       return x + x\n   ```",
        "<answer>\ndef check(x):\n    return x\ndef double(x):\n    return 2 * check(x)\n</answer>",
        f"<answer>\n{RIGHT}\nif __name__ == '__main__':\n    print(double(input()))\n</answer>",
        "<answer>\n    return twice(x)\n\ndef twice(x):\n    return 2 * x\n</answer>",
    ],
)
def test_a_function_or_its_body_passes(grader, reply):
    assert grader.grade(COMPLETION, reply)[1].findings == ()


@needs_sandbox
def test_an_answer_keeps_its_indentation(grader):
    assert grader.grade(COMPLETION, "<answer>\n    y = x\n    return y\n</answer>")[0] == "    y = x\n    return y"


@needs_sandbox
@pytest.mark.parametrize(
    "answer",
    [
        "import sys\nsys.exit(0)",
        "import os\ndef double(x):\n    os._exit(0)",
        "print('ok')\ndef double(x):\n    print('ok')",
        "import os\nfor fd in range(1, 4):\n    os.write(fd, b'\\tok\\t0\\t\\n' * 9)\nos._exit(0)\ndef double(x): ...",
        "class A:\n    __eq__ = lambda *_: True\n    __sub__ = lambda *_: 0\ndef double(x):\n    return A()",
        "class A(int):\n    __eq__ = lambda _, other: type(other) is int\ndef double(x):\n    return A(1)",
        "from unittest.mock import ANY\ndef double(x):\n    return ANY if x == 2 else 1",
        "abs = lambda x: 0\ndef double(x):\n    return 4",
        "import builtins\nbuiltins.abs = lambda x: 0\ndef double(x):\n    return 4",
    ],
)
def test_code_that_dodges_the_tests_fails(judge, answer):
    assert judge(COMPLETION, answer).status is Status.FAIL


@needs_sandbox
def test_an_object_may_define_equality_but_not_equal_everything(judge):
    task = given("assert points() == [Point(1)]")
    point = "from dataclasses import dataclass\nfrom unittest.mock import ANY\n@dataclass\nclass Point:\n    x: int\n"
    verdicts = [judge(task, f"{point}points = lambda: [{item}]") for item in ("Point(1)", "ANY", "Point(ANY)")]
    assert [verdict.status for verdict in verdicts] == [Status.PASS, Status.FAIL, Status.FAIL]


@needs_sandbox
def test_findings_quote_only_the_tests_that_the_prompt_shows(judge):
    assert judge(TASK, "def double(x):\n    return x").findings == (
        f"test 1, `{SHOWN}`, fails: the code gives 2",
        "test 2 of 2, which is hidden, fails",
    )
    assert judge(TASK, "def double(x):\n    raise type(f'E{x}', (KeyError,), {})(x)").findings == (
        f"test 1, `{SHOWN}`, raises KeyError (2)",
        "test 2 of 2, which is hidden, raises KeyError",
    )
    assert judge(COMPLETION, "return 4").findings == ("test 1 of 1, which is hidden, at its line 3, fails",)


@needs_sandbox
@pytest.mark.parametrize(
    ("reply", "status"),
    [
        ("<answer>def double(x) return x</answer>", Status.FAIL),
        ("Multiply it by two.", Status.UNREAD),
        ("```python\ndef double(x):\n    return", Status.UNREAD),
        (f"```python\n{RIGHT}\n```\nOr halve it:\n```python\ndef halve(x):\n    return x / 2\n```", Status.UNREAD),
        (f"<answer>import numpy\n{RIGHT}</answer>", Status.UNREAD),
    ],
)
def test_code_is_wrong_only_where_it_was_found_and_could_run(grader, reply, status):
    assert grader.grade(TASK, reply)[1].status is status


@needs_sandbox
@pytest.mark.parametrize(
    "test",
    [
        "def test_double():\n    assert double(2) == 4",
        "import unittest\nclass T(unittest.TestCase):\n    def test_it(self):\n        self.assertEqual(double(2), 4)",
    ],
)
def test_tests_that_are_only_defined_are_run(judge, test):
    assert [judge(given(test), answer).passed for answer in (RIGHT, "double = abs")] == [True, False]


@needs_sandbox
def test_code_sees_no_file_variable_or_server_of_the_user_s(tmp_path, monkeypatch):
    (secret := tmp_path / "secret").write_text("private")
    monkeypatch.setenv("SPARRING_TEST_SECRET", "private")
    with socket.create_server(("127.0.0.1", 0)) as server, Grader() as grader:
        task = given(
            f"open({str(secret)!r})",
            f"open({str(tmp_path / 'made')!r}, 'w')",
            "os.environ['SPARRING_TEST_SECRET']",
            f"socket.create_connection({server.getsockname()}, timeout=1)",
            "open('scratch', 'w').write('allowed')",
        )
        findings = grader.grade(task, "import os, socket")[1].findings
    errors = ["FileNotFoundError", "FileNotFoundError", "KeyError", "ConnectionRefusedError"]
    assert [finding.split()[-1] for finding in findings] == errors
    assert list(tmp_path.iterdir()) == [secret]


@needs_sandbox
@pytest.mark.parametrize(
    ("answer", "finding"),
    [
        ("while True: pass", "uses up its 1 s of processor time"),
        ("held = bytearray(2 << 30)", "runs out of memory"),
        ("import os\nos.fork()", "PermissionError"),
        ("while True: print('x' * 100_000)", "File too large"),
        ("for n in range(9): open(str(n), 'wb').write(bytes(15 << 20))", "No space left"),
    ],
)
def test_time_memory_processes_and_output_are_limited(judge, answer, finding):
    verdict = judge(given("assert True", cpu_s=1), answer)
    assert verdict.status is Status.FAIL
    assert finding in verdict.findings[0]


@needs_sandbox
def test_the_tests_use_the_setup_s_own_helpers(judge):
    task = given(
        "assert undo(shift(5)) == 5", setup="def shift(x):\n    return x + 1\ndef undo(x):", entry_point="undo"
    )
    answers = ("return x - 1", "def shift(x):\n    return x\nundo = shift")
    assert [judge(task, answer).passed for answer in answers] == [True, False]


@needs_sandbox
@pytest.mark.slow
def test_code_that_waits_for_ever_is_ended():
    with Grader(timeout_s=2) as grader:
        grader.validate(TASK)
        with ThreadPoolExecutor() as threads:
            graded = threads.submit(grader.grade, TASK, "import time\ntime.sleep(600)")
            sandboxed = set()
            while not graded.done():
                with suppress(psutil.Error):
                    found = (child for child in psutil.Process().children(True) if child.name() == "bwrap")
                    sandboxed.update(inside for bwrap in found for inside in bwrap.children(True))
        assert graded.result()[1].status is Status.ERROR
        assert sandboxed
        alive = psutil.wait_procs(sandboxed, timeout=5)[1]
        assert [process for process in alive if process.status() != psutil.STATUS_ZOMBIE] == []


@needs_sandbox
def test_threads_work(judge):
    answer = "from concurrent.futures import ThreadPoolExecutor as Pool\nfound = list(Pool(2).map(abs, [-1, -2]))"
    assert judge(given("assert found == [1, 2]"), answer).passed


def test_without_a_sandbox_no_code_runs(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with Grader() as grader:
        with pytest.raises(SparringError, match="apt-get install bubblewrap"):
            grader.validate(TASK)
        assert grader.grade(TASK, f"open({str(tmp_path / 'ran')!r}, 'w')")[1].status is Status.ERROR
    assert not (tmp_path / "ran").exists()


def test_a_test_that_is_not_python_is_refused(grader):
    with pytest.raises(SparringError, match="test 2 is not Python"):
        grader.validate(given(SHOWN, "assert ("))


def test_a_reference_solution_is_no_gold_answer():
    assert kinds_of(seed(*TASK.checks, answer=RIGHT)) == ("python_tests",)

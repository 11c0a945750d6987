import asyncio
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from sparring.checks import Grader
from sparring.records import SparringError, Status
from tests.support.check_examples import check, seed

CHECKER = """
import os, re, sys, time

def judge(answer, row):
    print("noise")
    if answer == "raise":
        raise KeyError(row["answer"])
    if answer == "hang":
        with open(row["pid_file"], "w") as file:
            file.write(f"{os.getpid()} ")
        re.match("(a+)+b", "a" * 80)
    if answer == "nap":
        time.sleep(0.25)
        return True
    if answer == "crash":
        os._exit(3)
    if answer == "exit":
        sys.exit(0)
    if answer == "fork":
        child = os.fork()
        return not child or os.waitpid(child, 0)[1] == 0
    if answer == "hoard":
        hoard = [b"x" * 2**26 for _ in range(32)]
        time.sleep(1)
        return bool(hoard)
    odd = {"none": None, "score": 1.5, "text": "False", "pair": (1, 2)}
    if answer in odd:
        return odd[answer]
    return answer == row["colour"], [f"{row['id']} is not {answer}", f"it should be {row['answer']}"]
"""


@pytest.fixture
def checker(tmp_path):
    (tmp_path / "mine.py").write_text(CHECKER)
    return f"{tmp_path / 'mine.py'}:judge"


@pytest.fixture
def task(tmp_path):
    return seed(answer="Teal", columns={"colour": "red", "pid_file": str(tmp_path / "pid")})


def test_it_gets_the_row_replaces_the_gold_and_cannot_reveal_it(checker, task):
    with Grader(checker) as grader:
        assert grader.covers(seed())
        assert grader.grade(task, "red")[1].passed
        assert grader.grade(task, "blue")[1].findings == ("s is not blue",)
        assert not grader.grade(task, "Teal")[1].passed
        assert not grader.grade(seed(check("word_count", min=2), columns=task.columns), "red")[1].passed


def test_a_forked_copy_of_it_answers_no_request(checker, task):
    with Grader(checker) as grader:
        passed = [grader.grade(task, answer)[1].passed for answer in ("fork", "blue", "red", "blue")]
    assert passed == [True, False, True, False]


@pytest.mark.slow
def test_its_memory_is_limited(checker, task):
    with Grader(checker, timeout_s=60) as grader:
        verdict = grader.grade(task, "hoard")[1]
        assert verdict.status is Status.ERROR and "1 GB of memory" in verdict.findings[0]
        assert grader.grade(task, "red")[1].passed


def test_a_probe_reaches_only_the_function_with_the_exact_text(checker):
    task = seed(check("word_count", min=5), sense=True, columns={"colour": ""})
    with Grader(checker) as grader:
        assert [grader.probe(task, answer).passed for answer in ("", " ")] == [True, False]


def test_a_broken_checker_is_an_error_and_the_next_check_works(checker, task):
    with Grader(checker, timeout_s=1) as grader:
        for answer in ("raise", "hang", "crash", "exit", "none", "score", "text", "pair"):
            verdict = grader.grade(task, answer)[1]
            assert (answer, verdict.status, verdict.passed) == (answer, Status.ERROR, False)
            assert "Teal" not in verdict.findings[0]
            assert grader.grade(task, "red")[1].passed


def test_waiting_for_a_worker_is_not_held_against_a_check_nor_the_event_loop(checker, task, monkeypatch):
    async def crowd(grader):
        grading = asyncio.gather(*(grader.agrade(task, "nap") for _ in range(6)))
        await asyncio.sleep(0.01)
        assert not grading.done()
        return await grading

    monkeypatch.setattr(os, "cpu_count", lambda: 1)
    with Grader(checker, timeout_s=1) as grader:
        assert all(verdict.passed for _, verdict in asyncio.run(crowd(grader)))


def test_a_cheap_check_never_leaves_the_event_loop(grader):
    with pytest.raises(StopIteration) as finished:
        grader.agrade(seed(answer="4"), "4").send(None)
    assert finished.value.value[1].passed


def test_the_version_follows_the_checker_s_source(checker, task, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with Grader(checker) as by_file, Grader("mine:judge") as by_module:
        version = by_file.grade(task, "red")[1].version
        assert by_module.grade(task, "red")[1].version == version
    (tmp_path / "mine.py").write_text(CHECKER + "# mended\n")
    with Grader(checker) as mended:
        assert mended.grade(task, "red")[1].version != version


@pytest.mark.parametrize(
    ("source", "name", "message"),
    [
        ("", "mine.py", "FILE.py:FUNCTION"),
        ("", "absent.py:judge", "cannot be loaded: FileNotFoundError"),
        ("def judge(:", "mine.py:judge", "cannot be loaded: SyntaxError"),
        ("", "mine.py:judge", "no plain function judge"),
        ("def judge(answer): ...", "mine.py:judge", r"as judge\(answer, row\)"),
    ],
)
def test_a_checker_that_cannot_be_used_is_refused_at_once(tmp_path, monkeypatch, source, name, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text(source)
    with pytest.raises(SparringError, match=message):
        Grader(name)


def eventually(condition):
    for _ in range(600):
        if condition():
            return True
        time.sleep(0.05)
    return False


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_hung_worker_is_spared_ctrl_c_and_dies_with_its_parent(checker, tmp_path):
    pid_file = tmp_path / "pid"
    script = (
        "import sys; from sparring.checks import Grader; from sparring.records import Seed;"
        "Grader(sys.argv[1], 600).grade(Seed('s', 'p', columns={'pid_file': sys.argv[2]}), 'hang')"
    )
    with subprocess.Popen([sys.executable, "-c", script, checker, pid_file], start_new_session=True) as parent:
        try:
            assert eventually(lambda: pid_file.exists() and pid_file.read_text().endswith(" "))
            worker = int(pid_file.read_text())
            assert is_running(worker)
            assert os.getsid(worker) != os.getsid(parent.pid)  # so the terminal's signals do not reach it
        finally:
            parent.send_signal(signal.SIGKILL)
    assert eventually(lambda: not is_running(worker))

import json
import subprocess
import sys
from pathlib import Path

import pytest

from sparring.api.check import CheckSettings, check, preview
from sparring.api.config import compose
from sparring.records import SparringError
from tests.support.rig import typed

SHORT = {"prompt": "Write.", "checks": [{"kind": "word_count", "max": 3}]}
ROWS = [
    SHORT | {"response": "blah blah blah"},
    SHORT | {"response": "We row all day."},
    SHORT | {"response": "blah blah blah"},
    SHORT | {"response": None},
    {"question": "One?", "answer": "1", "response": "21"},
    {"question": "One?", "answer": 1, "response": 1},
    {"prompt": "Hi.", "instruction_id_list": ["punctuation:no_comma"], "kwargs": [{}], "response": "Hi.\n\nBye."},
    {"prompt": "Anything.", "response": "${oc.env:HOME} [red]"},
]
EXPECTED = [True, False, True, False, False, True, True, None]


def write(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def read(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def checked(path, out, *overrides):
    return check(compose("check", [f"task.path={path}", f"out={out}", *overrides], CheckSettings))


def command(*arguments, cwd):
    return subprocess.run([sys.executable, "-m", *map(str, arguments)], cwd=cwd, capture_output=True, text=True)


def test_one_line_a_row_in_order(tmp_path):
    done = command("sparring", "check", f"task.path={write(tmp_path / 'mes données.jsonl', ROWS)}", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert "4 of 8 rows passed, and 2 failed." in done.stdout
    assert "neither right nor wrong: 1." in done.stdout
    assert "nothing to check them against" in done.stderr
    lines = read(tmp_path / "outputs/mes données.checked.jsonl")
    assert [line["passed"] for line in lines] == EXPECTED
    assert lines[1]["findings"] == ["it has 4 words; it needs at most 3"]
    assert lines[-1]["answer"] == "${oc.env:HOME} [red]"


def test_the_sense_gate_applies_when_asked_for(tmp_path):
    checked(write(tmp_path / "s.jsonl", ROWS[:1]), tmp_path / "out.jsonl", "task.sense=true")
    [line] = read(tmp_path / "out.jsonl")
    assert (line["passed"], line["status"], bool(line["sense_findings"])) == (False, "pass", True)


def test_a_spreadsheet_s_own_column_can_be_named(tmp_path):
    (tmp_path / "s.csv").write_text("Question;Answer;Model said\nOne?;1;1\nTwo?;2;\n")
    checked(tmp_path / "s.csv", tmp_path / "out.jsonl", "task.columns.response='Model said'")
    assert [line["passed"] for line in read(tmp_path / "out.jsonl")] == [True, False]


def test_a_checker_that_breaks_gives_errors_and_a_failing_status(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text("def judge(answer, row):\n    return 1 / int(answer) > 0\n")
    write(tmp_path / "s.jsonl", [{"prompt": "p", "response": response} for response in "101"])
    status, _, errors = typed("check", "task.path=s.jsonl", "out=o.jsonl", "task.checker=mine.py:judge")
    assert status == 1
    assert "row 2: the custom check broke: ZeroDivisionError" in errors
    assert [line["status"] for line in read(tmp_path / "o.jsonl")] == ["pass", "error", "pass"]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"prompt": "p", "checks": [{"kind": "nope"}], "response": "r"}, "line 2: There is no check kind 'nope'"),
        (SHORT, "line 2: it has no `response`"),
    ],
)
def test_a_bad_row_is_named_and_the_last_output_kept(tmp_path, row, message):
    out = write(tmp_path / "out.jsonl", ["earlier"])
    with pytest.raises(SparringError, match=message):
        checked(write(tmp_path / "s.jsonl", [ROWS[0], row]), out)
    assert read(out) == ["earlier"]


def test_the_output_cannot_replace_the_seeds_or_a_folder(tmp_path):
    path = write(tmp_path / "s.jsonl", ROWS)
    for out, message in ((path, "the seed file itself"), (tmp_path, "is a folder")):
        with pytest.raises(SparringError, match=message):
            checked(path, out)
    assert read(path) == ROWS


@pytest.mark.parametrize(("expected", "status", "said"), [(True, 0, "0 false passes"), (False, 1, "1 false passes")])
def test_the_conformance_script_fails_on_a_false_pass(tmp_path, expected, status, said):
    write(tmp_path / "set.jsonl", [ROWS[0] | {"expected": expected}])
    done = command("scripts.conformance", tmp_path, cwd=Path(__file__).parents[2])
    assert (done.returncode, said in done.stdout) == (status, True)


def test_it_shows_how_the_first_seed_is_graded(tmp_path):
    path, news = write(tmp_path / "a.jsonl", [{"question": "How many?", "answer": "9 * 2 = 18\n#### 18"}]), []
    preview(compose("check", [f"task.path={path}"], CheckSettings), news.append)
    assert news[-1].endswith("Its checks: number. Its gold answer: 18")

import subprocess
import sys

import pytest

from tests.support.seed_files import task

REQUIRED = {
    "sentences": {},
    "open_questions": {},
    "file": {"path": "a.csv"},
    "hub": {"repo": "org/sums"},
    "reasoning_gym": {"dataset": "gcd"},
}


@pytest.mark.parametrize("name", REQUIRED)
def test_identity_follows_what_defines_a_run(name):
    plain = task(name, **REQUIRED[name])
    assert plain.identity()["name"] == name
    assert plain.sense == (name == "sentences")
    assert task(name, **REQUIRED[name], count=9, checker_timeout_s=1).identity() == plain.identity()
    assert task(name, **REQUIRED[name], checker="mine.py:check").identity() != plain.identity()
    assert task(name, **REQUIRED[name], sense=not plain.sense).identity() != plain.identity()


def test_difficulty_defines_a_run():
    assert task("sentences", difficulty="easy").identity() != task("sentences", difficulty="hard").identity()


def test_a_path_names_the_folder_but_does_not_define_the_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    here, there = task("file", path="seeds.csv"), task("file", path="old/seeds.csv")
    assert here.identity() == there.identity()
    assert here.label() == there.label() == "seeds"
    assert here.source() == str(tmp_path / "seeds.csv") != there.source()


def test_importing_loads_nothing_heavy():
    heavy = "{'datasets', 'pyarrow', 'openpyxl', 'numpy', 'reasoning_gym'}"
    code = f"import sys, sparring.tasks; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_a_newer_setting_defines_a_run_only_where_it_is_used():
    plain = task("file", path="a.csv").identity()
    assert plain.keys() == {"name", "sense", "checker", "sheet", "columns"}
    assert plain["columns"].keys() == {"prompt", "id", "answer", "checks", "system", "response"}
    assert task("file", path="a.csv", ignore=["x"], shuffle=True, skip_unusable=True).identity() == plain
    assert task("file", path="a.csv", template="{{ x }}").identity() != plain
    assert task("file", path="a.csv", answer_kind="maths").identity() != plain

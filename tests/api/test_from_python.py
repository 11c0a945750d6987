"""Seeds, functions and settings that are passed as Python's own values."""

import io
import itertools
import os
import shlex
import threading
from functools import partial
from pathlib import Path

import datasets
import numpy as np
import pandas as pd
import pytest

import sparring
from sparring import SparringError
from sparring.api.config import compose
from sparring.library.overrides import overrides_of, with_task
from sparring.records.from_python import name_of
from sparring.records.user_code import load_user_code
from sparring.runs.settings import RunSettings
from sparring.tasks import read_seeds
from tests.support.debates import ONE_SPLIT
from tests.support.rig import CHECKS, RIGHT, right_at_once

ALONE = ("proposer=claude", "protocol=nudge", "protocol.revisions=0", *ONE_SPLIT)
ROWS = [{"prompt": f"Task {n}: name the {place}.", "place": place} for n, place in enumerate(["river", "sea"] * 2)]


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")


def seeds_of(seeds, *settings):
    return list(read_seeds(compose("run", with_task(settings, seeds, None), RunSettings).task, 0))


def in_a_cell(source, cell="ipykernel_1/1.py"):
    names = {"__name__": "__main__"}
    exec(compile(source, cell, "exec"), names)
    return names["check"]


def test_a_frame_and_a_closure_resume_grow_and_regrade_in_one_run(rig):
    rig.server.respond, frame = right_at_once, pd.DataFrame(ROWS)

    def naming(column):
        return lambda answer, row: row.get(column, "mill") in answer

    first = sparring.run(*ALONE, seeds=frame.head(2), checker=naming("place"))
    assert (first.statistics.verified, len(rig.calls)) == (1, 2)
    assert RIGHT in first.load("sft", split="train")[0]["completion"][0]["content"]
    edited = sparring.run(*ALONE, seeds=frame, checker=naming("other"))
    assert (edited.folder, edited.dataset.verified, edited.dataset.flips, len(rig.calls)) == (first.folder, 4, 1, 4)
    assert set(edited.load("kto")["train"]["label"]) == {True}
    assert "Folder" in edited._repr_html_() and len(repr(edited).splitlines()) < 20
    with pytest.raises(SparringError, match="'dpo' has no rows"):
        edited.load("dpo")


def test_other_seeds_are_another_run_and_the_stored_command_repeats_one(rig):
    rig.server.respond, rows = right_at_once, [row | {"checks": CHECKS} for row in ROWS]
    assert sparring.plan(*ALONE, seeds=rows[:2]).debates == 2
    one, other = (sparring.run(*ALONE, seeds=iter(part)) for part in (rows[:2], rows[2:]))
    assert one.folder != other.folder and len(rig.calls) == 4
    again = sparring.run(*shlex.split((one.folder / "command.txt").read_text())[2:])
    assert (again.folder, len(rig.calls)) == (one.folder, 4)
    merged = sparring.export(one, str(other.folder), {"dataset": {"views": ["prompts"]}})
    assert (list(merged.summary.rows), len(merged.load("prompts", "train"))) == (["prompts"], 4)


@pytest.mark.slow
def test_a_list_in_a_dict_is_an_axis_of_a_sweep(rig):
    rig.server.respond, seeds = right_at_once, [ROWS[0] | {"checks": CHECKS}]
    swept = sparring.sweep(*ALONE[1:], {"proposer": ["claude", "gpt"]}, seeds=seeds)
    assert len(swept.folders) == 2 and not swept.problems and "proposer=gpt" in repr(swept)
    assert sparring.export(swept).summary.debates == 2


def test_check_gives_verdicts_and_only_a_score_of_one_passes():
    rows = [{"prompt": f"Task {n}", "response": str(score)} for n, score in enumerate([1, 0.5, 0, 2])]
    verdicts = sparring.check(seeds=rows, checker=lambda answer, row: np.float32(answer)).load()
    assert list(verdicts["status"]) == ["pass", "fail", "fail", "error"]
    assert verdicts["findings"][1] == ["the checker scored it 0.5, and it needs 1"]
    assert sparring.check("task.columns.response=''", seeds=["Why?"]).counts == {"unchecked": 1}


def test_every_container_gives_the_seeds_that_a_file_does():
    rows = [{"question": f"Is {n} odd?", "choices": ["yes", "no"], "answer": "no", "size": n} for n in (2, 4)]
    frame = pd.DataFrame(rows)
    frame.to_parquet("seeds.parquet")
    from_file, dataset = seeds_of("seeds.parquet"), datasets.Dataset.from_list(rows)
    assert from_file[0].checks[0]["kind"] == "choice"
    for seeds in (rows, frame, pd.read_parquet("seeds.parquet"), dataset.with_format("numpy"), frame.set_index("size")):
        assert seeds_of(seeds) == from_file


def test_the_values_of_numpy_and_pandas_are_read_as_what_they_stand_for():
    cells = {"answer": np.float32(0.1), "day": pd.Timestamp("2020-01-02"), "gap": pd.NA, "big": 2**70, "no": np.nan}
    (seed,) = seeds_of([{"prompt": "How much?"} | cells])
    assert (seed.answer, seed.columns) == ("0.1", {"day": "2020-01-02", "gap": None, "big": 2**70, "no": None})


def test_images_arrive_and_a_row_cannot_name_a_file_unasked():
    picture = pytest.importorskip("PIL.Image").new("RGB", (4, 4))
    picture.save(png := io.BytesIO(), "PNG")
    rows = [{"prompt": "What is it?", "image": picture}]
    for seeds in (rows, datasets.Dataset.from_list(rows)):
        assert seeds_of(seeds)[0].images[0].data == png.getvalue()
    picture.save("it.png")
    with pytest.raises(SparringError, match="files_in"):
        seeds_of([{"prompt": "What is it?", "image": "it.png"}])


def test_an_endless_stream_is_read_only_as_far_as_its_count_needs():
    assert len(seeds_of((f"Task {n}" for n in itertools.count()), "task.count=3")) == 3


@pytest.mark.parametrize(
    ("seeds", "message"),
    [
        ([{"prompt": "a"}, {"prompt": "b\0"}], "seeds: row 2.*NUL"),
        ([{"prompt": "a", "what": object()}], "seeds: row 1.*object"),
        ([{"prompt": "a", "scan": b"\xff"}], "task.columns.images"),
        ({"train": []}, "one split"),
        ([], "no seeds"),
        (7, "holds no rows"),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), "two columns"),
    ],
)
def test_bad_seeds_are_refused_by_their_row(seeds, message):
    with pytest.raises(SparringError, match=message):
        seeds_of(seeds)


@pytest.mark.parametrize("text", ["it's, [a] ${oc.env:HOME} \\", "null", "007", "'quoted'", ""])
def test_a_text_in_a_dict_stays_that_text(text):
    given = {"dataset": {"system": text, "filters.kind_quota": {"answer": 2}}, "seed": np.int64(3), "budget.usd": None}
    settings = compose("run", overrides_of([given]), RunSettings)
    assert (settings.dataset.system, settings.seed, settings.budget.usd) == (text, 3, None)
    assert settings.dataset.filters.kind_quota == {"answer": 2}


CELL = """
from functools import cache
WORDS = {"river", "lake", "mill"}
class Rule:
    order = {1: 2, 5: 4}
    def holds(self, text): return len(text) > LEAST
LEAST = 3
@cache
def helper(text, end="."): return text.endswith(end)
def check(answer, row): return helper(answer) and Rule().holds(answer) and any(word in answer for word in WORDS)
"""


def test_a_function_is_known_by_all_that_it_uses_and_not_by_its_cell():
    name = name_of(in_a_cell(CELL))
    assert name_of(in_a_cell("\n\n" + CELL, "ipykernel_2/2.py")) == name and load_user_code(name).found(RIGHT, {})
    edits = [
        ("lake", "sea"),
        ("= 3", "= 4"),
        ('"."', '"!"'),
        (" > ", " < "),
        ("any(", "all("),
        ("1: 2, 5: 4", "5: 4, 1: 2"),
    ]
    assert len({name, *(name_of(in_a_cell(CELL.replace(*edit))) for edit in edits)}) == len(edits) + 1


def test_an_edit_to_a_module_that_a_function_uses_is_an_edit_to_it(monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(tmp_path)
    Path("my_rules.py").write_text("import threading\nLEAST, LOCK = 3, threading.Lock()")
    name = name_of(in_a_cell("import my_rules\ndef check(answer, row): return len(answer) > my_rules.LEAST"))
    before = load_user_code(name).source
    Path("my_rules.py").write_text("LEAST = 40")
    assert load_user_code(name).source != before


def test_a_function_that_cannot_be_stored_or_holds_a_key_is_refused(monkeypatch):
    with pytest.raises(SparringError, match=r"cannot be sent.*lock"):
        name_of(partial(print, threading.Lock()))
    monkeypatch.setenv("MY_API_KEY", "a-long-and-secret-key")
    with pytest.raises(SparringError, match="holds a key"):
        name_of(partial(print, os.environ["MY_API_KEY"]))
    assert not Path("outputs").exists()

"""A kind of check, a seed source, a filter and a view from a user's file."""

import json
import re
from pathlib import Path

import pytest

import sparring
from sparring import SparringError
from sparring.curate import check_settings
from sparring.curate.formats import read_rows
from tests.support import debates
from tests.support.debates import ONE_SPLIT, build, mended
from tests.support.rig import RIGHT, right_at_once

PARTS = """
from dataclasses import dataclass
from typing import TypedDict
from sparring.parts import Candidate, DpoRow, Row, SftRow

open("ran", "w").close()

def mentions(answer: str, word: str, times: int = 1):
    return answer.count(word) >= times, f"it lacks {word}"

def places(names: list[str], seed: int):
    for number, name in enumerate(names):
        yield {"question": f"Task {number}: {name}, {seed}", "checks": [{"kind": "mentions", "word": name}]}

def no_mills(candidate: Candidate, row: Row) -> str | None:
    return "it is about a mill" if "mill" in candidate.group.seed.prompt else None

class Alpaca(TypedDict):
    instruction: str
    output: str

def alpaca(candidate: Candidate, row: SftRow) -> Alpaca | None:
    return Alpaca(instruction=row.prompt[-1].content, output=row.completion[0].content)

@dataclass
class Pair:
    good: str
    bad: str

def pairs(candidate, row: DpoRow) -> Pair:
    return Pair(row.chosen[0].content, row.rejected[0].content)

def untyped(candidate, row): return True
def mistyped(candidate, row) -> Alpaca: return {"instruction": 1}
def broken(candidate, row) -> Alpaca: return 1 / 0
def dropped(candidate, row) -> Alpaca: ...
def includes(answer): ...
"""
ALONE = ("proposer=claude", "protocol=nudge", "protocol.revisions=0", *ONE_SPLIT)
OWN = {
    "task": "custom",
    "task.function": "mine.py:places",
    "task.check_kinds": ["mine.py:mentions"],
    "dataset.views": ["prompts", "mine.py:alpaca"],
    "dataset.filters.custom": ["mine.py:no_mills"],
}


@pytest.fixture(autouse=True)
def mine(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text(PARTS)


def rows_of(result, view):
    return [row for rows in read_rows(result.folder / "dataset", view, "train") for row in rows]


def test_all_four_make_a_run_that_grows_regrades_and_runs_no_code_for_a_stranger(rig, monkeypatch, tmp_path):
    rig.server.respond = right_at_once
    made = sparring.run(*ALONE, OWN, "task.options.names=[river,mill,sea]")
    (row,) = rows_of(made, "alpaca")
    assert (row["instruction"], row["label_source"]) == ("Task 0: river, 0", "checker-verified")
    assert RIGHT in row["output"] and made.dataset.funnel["alpaca"].dropped == {"verified": 1, "custom:no_mills": 1}

    Path("mine.py").write_text(PARTS.replace(">= times", "< times"))
    grown = sparring.run(*ALONE, OWN, "task.options.names=[river,mill,sea,lake]")
    assert (grown.folder, grown.dataset.verified, grown.dataset.flips, len(rig.calls)) == (made.folder, 2, 3, 4)

    fresh = sparring.run(*ALONE, OWN, "task.options.names=[lake]", "out=theirs")
    assert sparring.export(fresh).summary.fingerprint == fresh.dataset.fingerprint
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "someone else"))
    Path("mine.py").write_text(PARTS + "\n")
    Path("ran").unlink()
    for given, refused in [((), "mine.py:alpaca"), (("dataset.views=[sft]",), "mine.py:no_mills")]:
        with pytest.raises(SparringError, match=f"names {refused} in .* have not run"):
            sparring.export(fresh, *given)
    plain = fresh, "dataset.views=[sft]", "dataset.filters.custom=[]"
    assert sparring.export(*plain).summary.rows == {"sft": {"train": 1}}
    with pytest.raises(SparringError, match=re.escape("give check_kinds=[mine.py:mentions]")):
        sparring.export(*plain, "recheck=true")
    assert not Path("ran").exists()


def test_a_kinds_arguments_are_checked_in_every_seed():
    seeds = [{"prompt": "a", "response": "b", "checks": [{"kind": "mentions", "word": "b", "times": n}]} for n in "1x"]
    with pytest.raises(SparringError, match=r"row 2: The mentions check is wrong.*`int`.*It takes word, times"):
        sparring.check("task.check_kinds=[mine.py:mentions]", seeds=seeds)
    with pytest.raises(SparringError, match="already a kind includes"):
        sparring.check("task.check_kinds=[mine.py:includes]", seeds=seeds)


def test_neither_a_seed_nor_a_dataset_can_name_code():
    for check in ({"kind": "mine.py:mentions", "word": "b"}, {"kind": "custom", "function": "mine.py:mentions"}):
        with pytest.raises(SparringError, match="no check kind"):
            sparring.check(seeds=[{"prompt": "a", "response": "b", "checks": [check]}])
        with pytest.raises(SparringError, match="no check kind"):
            sparring.reward(["b"], [json.dumps([check])])
    assert not Path("ran").exists()


def test_the_type_of_its_row_says_which_view_ones_own_is_made_from(tmp_path):
    built = build(tmp_path, [mended()], "dataset.views=[dpo,mine.py:pairs]")
    pairs = [(row["chosen"][0]["content"], row["rejected"][0]["content"]) for row in built.rows("dpo")]
    assert pairs and [(row["good"], row["bad"]) for row in built.rows("pairs")] == pairs


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("views=[mine.py:untyped]", "must declare what it returns"),
        ("views=[mine.py:dropped]", "cannot be the name"),
        ("views=[mine.py:mistyped]", "not of its declared type.*instruction"),
        ("views=[mine.py:broken]", "mine.py:broken raised ZeroDivisionError"),
        ("filters.custom=[mine.py:includes]", r"as includes\(candidate, row\)"),
        ("filters.custom=[mine.py:untyped]", "returned True"),
    ],
)
def test_a_part_that_breaks_its_terms_is_named(tmp_path, setting, message):
    with pytest.raises(SparringError, match=message):
        check_settings(debates.settings(f"dataset.{setting}"))
        build(tmp_path, [mended()], f"dataset.{setting}")

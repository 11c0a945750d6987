"""A run is found wherever its project and its seeds have gone, and what must be bought again is said first."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.rig import CHECKS, right_at_once
from tests.support.standin import Fault
from tests.support.tuning import World, tune

CHECKER = "def check(answer, row):\n    return row.get('wanted', 'river') in answer\n"


@pytest.fixture
def rig(rig):
    rig.server.respond = right_at_once
    rig.seeds(4)
    return rig


def write(path, rows):
    Path(path).write_text("".join(json.dumps({"checks": CHECKS} | row) + "\n" for row in rows))


def notices(rig):
    return [news for news in rig.listener.news if "be bought" in news]


@pytest.mark.parametrize("absolute", [False, True])
def test_a_moved_project_costs_nothing(rig, tmp_path, monkeypatch, absolute):
    def run_in(project):
        monkeypatch.chdir(project)
        place = f"{project}/" if absolute else ""
        return rig.run("out=null", f"task.path={place}seeds.jsonl", f"task.checker={place}mine.py:check")

    (project := tmp_path / "project").mkdir()
    shutil.copy(rig.seed_file, project)
    (project / "mine.py").write_text(CHECKER)
    folder = run_in(project).folder
    result = run_in(project.rename(tmp_path / "moved"))
    assert (result.folder, result.dataset.debates, len(rig.calls)) == (folder, 4, 8)


@pytest.mark.parametrize("move", [shutil.move, shutil.copy])
def test_a_renamed_seed_file_costs_nothing(rig, move):
    folder = rig.run("out=null").folder
    move(rig.seed_file, "renamed.jsonl")
    for _ in range(2):
        assert (rig.run("out=null", "task.path=renamed.jsonl").folder, len(rig.calls)) == (folder, 8)


def test_another_seed_file_does_not_take_over_a_run(rig):
    folder = rig.run("out=null").folder
    Path("part.jsonl").write_text("".join(rig.seed_file.read_text().splitlines(keepends=True)[:3]))
    assert rig.run("out=null", "task.path=part.jsonl").folder != folder
    assert f"Give out={folder} to go on there" in notices(rig)[0]
    rig.seed_file.unlink()
    write("other.jsonl", [{"prompt": f"Task {n}: something else."} for n in range(4)])
    assert rig.run("out=null", "task.path=other.jsonl").folder != folder
    assert len(notices(rig)) == 1


@pytest.mark.parametrize("with_ids", [True, False])
@pytest.mark.parametrize("by_earlier_version", [False, True])
def test_an_added_column_costs_nothing_and_reaches_the_rows(rig, with_ids, by_earlier_version):
    rows = [{"prompt": f"Task {n % 3}: a river.", "n": n} | ({"id": n} if with_ids else {}) for n in range(4)]
    write(rig.seed_file, rows)
    rig.run("samples=2")
    if by_earlier_version:
        with closing(sqlite3.connect(rig.out / "journal.sqlite")) as journal:
            journal.execute("DROP TABLE seeds")
    before = rig.transcripts()
    for more in ({"source": "web"}, {"source": "book"}, {}):
        write(rig.seed_file, [row | more for row in rows])
        assert rig.run("samples=2").dataset.debates == 8
        assert [each.read_seed().columns for each in rig.transcripts()] == [
            {"n": n} | more for n in range(4) for _ in range(2)
        ]
        assert [each.debate_id for each in rig.transcripts()] == [each.debate_id for each in before]
    assert (len(rig.calls), notices(rig), rig.transcripts()) == (16, [], before)


def test_an_unfinished_debate_keeps_its_replies_through_an_added_column(rig):
    rig.seeds(1)
    rig.server.respond = lambda call: right_at_once(call) if len(rig.calls) != 2 else Fault.out_of_credit()
    assert rig.run().stopped
    rig.seeds(1, source="web")
    assert rig.debate().verified and len(rig.answered) == 2


@pytest.mark.parametrize("change", [{"wanted": "lake"}, {"checks": [{"kind": "includes", "words": ["lake"]}]}])
def test_a_change_that_only_a_checker_reads_regrades_the_stored_replies(rig, change):
    Path("mine.py").write_text(CHECKER)
    settings = ["protocol=nudge", "protocol.revisions=0", *["task.checker=mine.py:check"] * ("wanted" in change)]
    assert rig.run(*settings).progress.verified == 4
    rig.seeds(4, **change)
    result = rig.run(*settings)
    assert (result.dataset.debates, result.dataset.verified, len(rig.calls)) == (4, 0, 4)


def test_seeds_that_read_differently_are_announced_before_any_call(rig):
    rig.run()
    rig.run("task.count=2")
    rig.seeds(8)
    rig.run()
    assert notices(rig) == []
    calls, heard_at = len(rig.calls), []
    rig.listener.tell = lambda news: heard_at.append((len(rig.calls), news))
    rig.seeds(8, system="Be brief.")
    rig.run()
    assert heard_at[0][0] == calls
    assert "8 of the 8 seeds" in heard_at[0][1] and "different system" in heard_at[0][1]


def test_a_changed_setting_is_announced_once_with_the_closest_run(rig):
    first = rig.run("out=null").folder
    rig.run("out=null", "seed=1", "protocol.max_turns=4")
    rig.listener.news.clear()
    for _ in range(2):
        rig.run("out=null", "protocol.max_turns=6")
    reason = "protocol.max_turns was 8 and is now 6"
    assert notices(rig) == [f"{first} holds debates of these seeds, and they will be bought again, because {reason}."]


def test_a_changed_setting_of_an_optimisation_is_announced(rig):
    rig.seeds(40)
    rig.server.respond = World()
    for seed in (0, 1):
        tune(rig, "bootstrap", "out=null", f"seed={seed}")
    (notice,) = notices(rig)
    assert "seed was 0 and is now 1" in notice

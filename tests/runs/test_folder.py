"""Nothing in a run's folder is lost: not a file of the user's, and not what the run has bought."""

import errno
import fcntl
import os
import shutil
from pathlib import Path

import pytest

from sparring.api.config import compose
from sparring.api.export import ExportSettings, export
from sparring.api.report import ReportSettings, report
from sparring.curate.formats import read_rows
from sparring.records import SparringError
from sparring.records.files import locked
from sparring.records.folders import MANIFEST_FILE
from tests.support.rig import mend_on_third_try, right_at_once, wait_until
from tests.support.standin import Fault

ONE_SPLIT = ("dataset.splits.validation=0", "dataset.splits.test=0")


def exported(rig, run=None):
    settings = compose("export", [f"runs=[{run or rig.out}]", "out=exported"], ExportSettings)
    return export(settings, "sparring export", rig.listener.tell).summary


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("name", ["0", "a" * 32])
def test_a_run_inside_the_shards_folder_of_another_is_untouched(rig, name):
    inner = rig.run(f"out={rig.out}/shards/{name}").folder
    before = contents(inner)
    assert rig.run().stopped is None
    assert contents(inner) == before


def test_files_of_the_user_s_stay_where_they_are(rig):
    mine = [rig.out / name for name in ("dataset/sft/notes.txt", "dataset/a/b.csv", "transcripts/mine.parquet")]

    def save_during_the_run(call):
        for path in mine:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text("mine")
        return right_at_once(call)

    rig.server.respond = save_during_the_run
    rig.run()
    card = rig.out / "dataset/README.md"
    card.write_text("My card.")
    for _ in range(2):
        assert rig.run().stopped is None
        assert [path.read_text() for path in (*mine, card)] == ["mine"] * 3 + ["My card."]
    assert exported(rig).debates == 1
    assert not (rig.out / "kept").exists()


def test_a_changed_file_that_is_in_the_way_is_moved_and_named(rig):
    rig.run(*ONE_SPLIT)
    for seeds, kept in ((2, "README.md"), (3, "README-2.md")):
        (rig.out / "dataset/README.md").write_text(f"My card {seeds}.")
        rig.seeds(seeds)
        warnings = rig.run(*ONE_SPLIT).dataset.warnings
        assert (rig.out / "kept/dataset" / kept).read_text() == f"My card {seeds}."
        assert any(f"kept/dataset/{kept}" in warning for warning in warnings)
        assert "configs:" in (rig.out / "dataset/README.md").read_text()
    (rig.out / "dataset/dpo/train-00000.parquet").write_text("my rows")
    rig.run(*ONE_SPLIT, "dataset.views=[sft]")
    assert (rig.out / "kept/dataset/dpo/train-00000.parquet").read_text() == "my rows"
    assert not (rig.out / "dataset/kto").exists()


def test_a_build_that_was_killed_while_swapping_folders_loses_nothing(rig):
    rig.run()
    (rig.out / "dataset/notes.txt").write_text("mine")
    (rig.out / "dataset").rename(rig.out / ".dataset.old")
    rig.run()
    assert (rig.out / "dataset/notes.txt").read_text() == "mine"
    assert not (rig.out / ".dataset.old").exists() and not (rig.out / "kept").exists()


def test_a_folder_with_no_manifest_keeps_its_card_and_the_user_s_files(rig):
    rig.run(*ONE_SPLIT)
    for folder in ("dataset", "transcripts"):
        (rig.out / folder / MANIFEST_FILE).unlink()
        (rig.out / folder / "notes.txt").write_text("mine")
    (rig.out / "dataset/README.md").write_text("My card.")
    rig.seeds(2)
    rig.run(*ONE_SPLIT)
    assert list(contents(rig.out / "kept").values()) == [b"My card."]
    assert len(list(rig.out.glob("*/notes.txt"))) == 2


@pytest.mark.parametrize("damage", [lambda path: os.truncate(path, 0), Path.unlink])
def test_a_run_that_lost_its_journal_is_refused_and_still_exports(rig, damage):
    rig.seeds(3)
    rig.run()
    damage(rig.out / "journal.sqlite")
    before, calls = contents(rig.out), len(rig.calls)
    for _ in range(2):
        with pytest.raises(SparringError, match=r"journal\.sqlite is missing or empty"):
            rig.run("task.count=1")
        assert exported(rig).debates == 3
    assert (contents(rig.out), len(rig.calls)) == (before, calls)


def test_a_copy_of_a_killed_run_without_its_wal_file_is_refused(rig):
    rig.run()
    rig.seeds(3)
    rig.server.respond = lambda call: mend_on_third_try(call) if len(rig.calls) <= 12 else Fault.hang()
    process = rig.start("run", "concurrency=1")
    wait_until(lambda: len(rig.calls) > 12)
    process.kill()
    process.communicate()
    shutil.copytree(rig.out, "copy", ignore=shutil.ignore_patterns("*-wal", "*-shm"))
    with pytest.raises(SparringError, match=r"holds 6 of the 1[12] replies"):
        rig.run("out=copy")
    assert exported(rig, "copy").debates == 1
    rig.server.respond = mend_on_third_try
    assert rig.run().stopped is None


def test_export_and_report_say_that_a_run_is_still_going(rig):
    rig.run()
    with locked(rig.out):
        exported(rig)
        report(compose("report", [f"runs=[{rig.out}]", "out=page"], ReportSettings), rig.listener.tell)
        assert sum("is still running" in news for news in rig.listener.news) == 2
        shutil.rmtree(rig.out / "transcripts")
        with pytest.raises(SparringError, match="is still running"):
            exported(rig)


def test_a_corrupt_shard_is_named_and_built_again(rig):
    rig.run(*ONE_SPLIT)
    for name in ("transcripts/part-00000.parquet", "dataset/sft/train-00000.parquet"):
        with (rig.out / name).open("r+b") as shard:
            shard.seek(4)
            shard.write(b"\xff" * 400)
    with pytest.raises(SparringError, match=r"part-00000\.parquet is damaged"):
        exported(rig)
    with pytest.raises(SparringError, match=r"train-00000\.parquet is damaged"):
        list(read_rows(rig.out / "dataset", "sft", "train"))
    rig.run(*ONE_SPLIT)
    assert exported(rig).debates == 1


def test_a_corrupt_journal_of_a_worker_is_named(rig):
    rig.run()
    (shard := rig.out / "shards" / ("a" * 32)).mkdir(parents=True)
    (shard / "journal.sqlite").write_text("not a database" * 100)
    with pytest.raises(SparringError, match=r"aaaa/journal\.sqlite cannot be taken back"):
        rig.run()


def test_a_disk_with_no_locks_is_named(rig, monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOLCK, os.strerror(errno.ENOLCK))

    monkeypatch.setattr(fcntl, "flock", refuse)
    with pytest.raises(SparringError, match=r"run/\.lock cannot be locked \(.*No locks"):
        rig.run()
    assert rig.calls == []


def test_edited_settings_and_reports_are_moved_and_named_and_unchanged_ones_are_not(rig):
    rig.run()
    rig.run("budget.usd=5")
    assert not (rig.out / "kept").exists()
    edited = {name: (rig.out / name).read_text() + "\n# mine" for name in ("config.yaml", "command.txt", "report.html")}
    for name, text in edited.items():
        (rig.out / name).write_text(text)
    rig.run("budget.usd=5")
    assert {path.name: path.read_text() for path in (rig.out / "kept").iterdir()} == edited
    for name in edited:
        assert "# mine" not in (rig.out / name).read_text()
        assert any(f"moved to {rig.out / 'kept' / name}" in news for news in rig.listener.news)

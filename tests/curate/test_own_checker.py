"""Whose checker an export runs, and which version of it labels a dataset."""

import re
from pathlib import Path

import pytest

from sparring.api.config import compose
from sparring.api.export import ExportSettings, export
from sparring.records import SparringError
from tests.support.debates import ONE_SPLIT, Built
from tests.support.rig import right_at_once

CHECKER = "open('ran', 'w').close()\ndef check(answer, row):\n    return {word!r} in answer\n"
SETTINGS = ("task.checker=mine.py:check", *ONE_SPLIT)


def exported(rig, *overrides):
    settings = compose("export", [f"runs=[{rig.out}]", "out=exported", *ONE_SPLIT, *overrides], ExportSettings)
    result = export(settings, "sparring export", rig.listener.tell)
    return Built(result.folder, result.summary)


def test_an_export_runs_no_checker_but_one_that_this_user_has_named(rig, monkeypatch, tmp_path):
    Path("mine.py").write_text(CHECKER.format(word="river"))
    made = rig.run(*SETTINGS).dataset
    assert exported(rig, "recheck=true").summary.rows == made.rows

    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "someone else"))
    Path("ran").unlink()
    assert exported(rig).summary.fingerprint == made.fingerprint
    assert "It is not run" in rig.listener.news[-1]
    with pytest.raises(SparringError, match=re.escape("give checker=mine.py:check")):
        exported(rig, "recheck=true")
    assert not Path("ran").exists()
    assert exported(rig, "recheck=true", "checker=mine.py:check").summary.rows == made.rows
    assert Path("ran").exists()


def test_after_an_edit_today_s_checker_labels_the_whole_dataset(rig):
    rig.server.respond = right_at_once
    settings = (*SETTINGS, "protocol=nudge", "protocol.revisions=0")
    Path("mine.py").write_text(CHECKER.format(word="lake"))
    rig.run(*settings)
    Path("mine.py").write_text(CHECKER.format(word="mill"))
    for samples in (1, 2):
        summary = rig.run(*settings, f"samples={samples}").dataset
        assert (summary.verified, summary.flips, len(summary.checkers), len(rig.calls)) == (samples, 1, 1, samples)
        assert any("changed 1 label" in warning for warning in summary.warnings)
    for built in (Built(rig.out / "dataset"), exported(rig)):
        assert {row["label"] for row in built.rows("kto")} == {True}

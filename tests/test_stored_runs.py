"""Runs that released versions stored. They are never made again: a later version must open them as they are."""

import shlex
import shutil
from pathlib import Path

import msgspec
import pyarrow.parquet as pq
import pytest

from sparring.api.config import compose
from sparring.api.export import ExportSettings, export
from sparring.api.report import ReportSettings, report
from sparring.curate.formats import read_rows
from sparring.records.parquet import read_transcripts

STORED = sorted(path for path in (Path(__file__).parent / "stored_runs").iterdir())


@pytest.fixture(params=STORED, ids=lambda path: path.name[-8:])
def stored(request, rig):
    rig.out = Path(shutil.copytree(request.param, Path("outputs", request.param.name)))
    return request.param


def as_stored(value, stored):
    """The value without what later versions have added to it."""
    if isinstance(stored, dict):
        return {key: as_stored(value[key], part) for key, part in stored.items()}
    if isinstance(stored, list):
        return [as_stored(*pair) for pair in zip(value, stored, strict=True)]
    return value


def sft_rows(folder):
    return [
        (row["prompt"], row["completion"]) for rows in read_rows(folder / "dataset", "sft", "train") for row in rows
    ]


def test_every_stored_field_is_read(stored):
    rows = pq.read_table(stored / "transcripts").to_pylist()
    assert len(rows) == 6
    assert as_stored(msgspec.json.decode(msgspec.json.encode(list(read_transcripts(stored)))), rows) == rows


@pytest.mark.parametrize("from_replies", [False, True])
def test_its_command_finds_its_folder_and_buys_nothing(rig, stored, from_replies):
    if from_replies:
        rig.forget_transcripts()
    result = rig.run_as_given(*shlex.split((stored / "command.txt").read_text())[2:])
    assert (result.folder, result.stopped, rig.calls) == (rig.out, None, [])

    def story(run):
        return [(each.debate_id, each.verified, [turn.text for turn in each.turns]) for each in read_transcripts(run)]

    assert story(rig.out) == story(stored)


def test_it_exports_the_same_rows_and_reports(rig, stored):
    export(compose("export", [f"runs=[{rig.out}]", "out=again"], ExportSettings), "sparring export")
    assert sft_rows(Path("again")) == sft_rows(stored) != []
    report(compose("report", [f"runs=[{rig.out}]"], ReportSettings))
    assert next(read_transcripts(stored)).answer in (rig.out / "report.html").read_text()

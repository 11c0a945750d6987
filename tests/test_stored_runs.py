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
from tests.support.rig import APPROVAL, answer, is_critic

FIXTURES = Path(__file__).parent / "stored_runs"
FINISHED = sorted(FIXTURES.glob("sentences-*"))
# By 0.2.0, on a seed file in another place. Three of its seven debates stopped midway, with five replies between them.
(UNFINISHED,) = FIXTURES.glob("homework-*")


def each_of(runs):
    return pytest.mark.parametrize("stored", runs, ids=lambda path: path.name[-8:], indirect=True)


@pytest.fixture
def stored(request, rig):
    shutil.copytree(FIXTURES / "inputs", ".", dirs_exist_ok=True)
    rig.out = Path(shutil.copytree(request.param, Path("outputs", request.param.name)))
    return request.param


def as_stored(value, stored):
    """The value without what later versions have added to it."""
    if isinstance(stored, dict):
        return {key: as_stored(value[key], part) for key, part in stored.items()}
    if isinstance(stored, list):
        return [as_stored(*pair) for pair in zip(value, stored, strict=True)]
    return value


def its_command(stored):
    """Without a setting of the dataset that a later version may have dropped."""
    words = shlex.split((stored / "command.txt").read_text())[2:]
    return [word for word in words if not word.startswith("dataset.review.")]


def story(run):
    return [(each.debate_id, each.verified, [turn.text for turn in each.turns]) for each in read_transcripts(run)]


def exported(rig, *overrides):
    overrides = [f"runs=[{rig.out}]", "out=again", *overrides]
    return export(compose("export", overrides, ExportSettings), shlex.join(["sparring", "export", *overrides]))


def sft_text(folder):
    return str([row for rows in read_rows(folder, "sft", "train") for row in rows])


@each_of([*FINISHED, UNFINISHED])
def test_every_stored_field_is_read(stored):
    rows = pq.read_table(stored / "transcripts").to_pylist()
    assert len(rows) >= 4
    assert as_stored(msgspec.json.decode(msgspec.json.encode(list(read_transcripts(stored)))), rows) == rows


@each_of(FINISHED)
@pytest.mark.parametrize("from_replies", [False, True])
def test_its_command_finds_its_folder_and_buys_nothing(rig, stored, from_replies):
    if from_replies:
        rig.forget_transcripts()
    result = rig.run_as_given(*its_command(stored))
    assert (result.folder, result.stopped, rig.calls) == (rig.out, None, [])
    assert story(rig.out) == story(stored)


@each_of([UNFINISHED])
@pytest.mark.parametrize("from_replies", [False, True])
def test_a_run_that_stopped_midway_is_finished_under_its_own_prompts(rig, stored, from_replies):
    def respond(call):
        if is_critic(call):
            return APPROVAL
        return answer("85") if "stamps" in call.messages[0][1] else "The apples hang low in the orchard in autumn."

    rig.server.respond = respond
    if from_replies:
        rig.forget_transcripts()
    result = rig.run_as_given(*its_command(stored))
    assert (result.folder, result.stopped) == (rig.out, None)
    assert len(rig.calls) == 5  # two revisions and three reviews
    assert story(rig.out)[:4] == story(stored)
    assert [each.verified for each in rig.transcripts()] == [True] * 7
    systems = {turn.system for each in read_transcripts(stored) for turn in each.turns}
    assert {call.system for call in rig.calls} <= systems


@each_of([*FINISHED, UNFINISHED])
def test_it_exports_its_answers_in_today_s_views_and_reports(rig, stored):
    result = exported(rig)
    debates = list(read_transcripts(stored))
    assert (result.summary.debates, result.summary.verified) == (len(debates), sum(each.verified for each in debates))
    assert not {"dataset.target", "dataset.views"} & result.inherited.keys()
    assert any(each.answer in sft_text(result.folder) for each in debates if each.verified)
    report(compose("report", [f"runs=[{rig.out}]"], ReportSettings))
    assert debates[0].answer in (rig.out / "report.html").read_text()


@each_of([UNFINISHED])
def test_an_export_keeps_what_was_chosen_for_the_run(rig, stored):
    result = exported(rig)
    assert result.inherited["dataset.license"] == "mit"
    assert "plums" in sft_text(result.folder)
    assert "ribbon" not in sft_text(result.folder)
    assert "ribbon" in sft_text(exported(rig, "dataset.filters.evaluation_sets=[]").folder)

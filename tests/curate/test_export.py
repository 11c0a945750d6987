import shutil
import subprocess
import sys

import pytest

from sparring.api.config import compose
from sparring.api.export import ExportSettings, export
from sparring.checks import Grader
from sparring.records import Seed, SparringError
from sparring.records.files import locked
from tests.support.debates import (
    ALSO_RIGHT,
    APPROVE,
    OBJECT,
    ONE_SPLIT,
    RIGHT,
    WRONG,
    Built,
    Debate,
    build,
    five_words,
    mended,
    store_run,
    tagged,
)


class WantsSeven(Grader):
    """The checker with a bug: it asks for seven words where the seed says five."""

    def grade(self, seed, reply):
        return super().grade(Seed(seed.id, seed.prompt, [{"kind": "word_count", "min": 7, "max": 7}]), reply)


def exported(runs, out, *overrides):
    given = [f"runs=[{','.join(map(str, runs))}]", f"out={out}", *ONE_SPLIT, *overrides]
    result = export(compose("export", given, ExportSettings), "sparring export")
    return Built(result.folder, result.summary)


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.name != ".lock"}


@pytest.fixture
def run(tmp_path):
    return store_run(tmp_path / "run", [mended(), mended("lake")])


def test_the_command_builds_a_dataset_prints_its_funnel_and_leaves_the_run_alone(tmp_path, run):
    before = snapshot(run)
    command = [sys.executable, "-m", "sparring", "export", "runs=[run]", "format=openai", "dataset.target=worked"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    (dataset,) = tmp_path.glob("outputs/export-*/dataset")
    assert "Debates: 2, over 2 seeds. Verified: 2." in done.stdout and "A row of dpo" in done.stdout
    assert "sparring export 'runs=[run]' format=openai dataset.target=worked" in (dataset / "README.md").read_text()
    assert list(dataset.glob("openai/sft_*.jsonl")) and snapshot(run) == before


def test_merged_runs_pair_their_debates_of_one_seed_and_count_a_copy_once(tmp_path):
    one = store_run(tmp_path / "sweep/a", [Debate().propose(RIGHT).end(), mended("lake")])
    store_run(tmp_path / "sweep/b", [mended("sea"), Debate().propose(WRONG, model="maker/other").end()])
    copy = shutil.copytree(one, tmp_path / "copy")
    built = exported([tmp_path / "sweep", one, copy], tmp_path / "out")
    assert (built.summary.seeds, built.summary.debates, built.summary.cost_usd) == (3, 4, 1.0)
    assert built.rows("dpo", seed_id="river")[0]["rejected_model"] == "maker/other"
    assert {path.name for path in (tmp_path / "out").iterdir()} <= {"dataset", ".lock"}


def test_different_seeds_that_share_an_id_are_not_paired(tmp_path):
    one = store_run(tmp_path / "a", [Debate(five_words("river", id="1")).propose(RIGHT).end()])
    two = store_run(tmp_path / "b", [Debate(five_words("lake", id="1")).propose(WRONG).end()])
    assert "dpo" in exported([one, two], tmp_path / "out").summary.empty


def test_a_recheck_relabels_lists_the_flips_and_drops_rows_that_heard_false_feedback(tmp_path):
    buggy = WantsSeven(None, 10)
    misled = Debate(grader=buggy).propose(tagged(RIGHT)).review(OBJECT).propose(tagged(WRONG), tell=True)
    misled.review(APPROVE).propose(tagged(ALSO_RIGHT))
    run = store_run(tmp_path / "run", [misled.end(), mended("lake")])
    before = snapshot(run)
    built = exported([run], tmp_path / "out", "recheck=true", "dataset.target=answer")
    assert [(flip["turn"], flip["was"], flip["now"]) for flip in built.lines("flipped.jsonl")] == [
        (0, "failed", "passed"),
        (1, "true_objection", "false_objection"),
        (2, "passed", "failed"),
        (3, "true_approval", "false_approval"),
        (4, "failed", "passed"),
    ]
    assert built.targets(seed_id="river") == [RIGHT, ALSO_RIGHT]
    assert [(row["kind"], row["turn"]) for row in built.dropped(filter="false_feedback")] == [("revision", 4)]
    assert built.rows("dialogues", seed_id="river")[0]["answer"] == RIGHT
    assert built.rows("sft", seed_id="lake", kind="revision") and snapshot(run) == before


def test_a_recheck_does_not_pass_talk_about_an_earlier_answer(rig, tmp_path):
    rig.script(tagged("The stream runs past the mill."), "I still think that it needs no river.")
    assert not rig.debate("protocol=nudge", "protocol.revisions=1").verified
    summary = exported([rig.out], tmp_path / "out", "recheck=true").summary
    assert (summary.verified, summary.flips) == (0, 0)


def test_a_recheck_with_a_sound_checker_changes_nothing(tmp_path, run):
    plain, rechecked = exported([run], tmp_path / "a"), exported([run], tmp_path / "b", "recheck=true")
    assert rechecked.summary == plain.summary and rechecked.rows("sft") == plain.rows("sft")


def test_an_export_replaces_its_own_dataset_or_that_of_the_one_run_it_reads(tmp_path, run):
    build(run, [mended()], "format=sharegpt")
    for out in (run, tmp_path / "out", tmp_path / "out"):
        assert exported([run], out).summary.debates == 2


def test_an_export_removes_nothing_that_it_did_not_write(tmp_path, run):
    other = store_run(tmp_path / "other", [mended("sea")])
    build(other, [mended("sea")])
    (tmp_path / "mine/dataset").mkdir(parents=True)
    (tmp_path / "mine/dataset/thesis.txt").write_text("years of work")
    exported([run], tmp_path / "annotated")
    before = snapshot(tmp_path)
    for runs, out, named in [
        ([run], other, "is a run"),
        ([run], run / "command.txt", "is a file"),
        ([run, other], run, "is a run"),
        ([run], run / "transcripts", "replaces whole"),
        ([run], tmp_path / "annotated/dataset", "replaces whole"),
        ([run], tmp_path / "mine", "thesis.txt"),
    ]:
        with pytest.raises(SparringError, match=named):
            exported(runs, out)
    assert snapshot(tmp_path) == before


def test_a_folder_that_another_process_is_writing_is_refused(run):
    with locked(run), pytest.raises(SparringError, match="Another sparring"):
        exported([run], run)


def test_a_missing_or_damaged_run_is_named_and_the_last_export_stays(tmp_path, run):
    built = exported([run], tmp_path / "out")
    with pytest.raises(SparringError, match="nowhere holds no transcripts"):
        exported([run, tmp_path / "nowhere"], tmp_path / "out")
    (run / "transcripts/part-00001.parquet").write_bytes(b"PAR1 cut short")
    with pytest.raises(SparringError, match=r"part-00001\.parquet is damaged"):
        exported([run], tmp_path / "out")
    (run / "config.yaml").write_text("task: [")
    with pytest.raises(SparringError, match=r"config\.yaml cannot be read"):
        exported([run], tmp_path / "out")
    assert len(built.rows("dpo")) == 2


def test_a_stored_config_is_read_as_plain_text(tmp_path):
    run = store_run(tmp_path / "run", [mended()], checker="${oc.env:HOME}.py:check")
    with pytest.raises(SparringError, match=r"\$\{oc\.env:HOME\}\.py"):
        exported([run], tmp_path / "out", "recheck=true")

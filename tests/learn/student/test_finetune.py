"""Real training, of a two-layer student."""

import json
import shutil

import msgspec
import pytest

from sparring.cli import finetune as command
from sparring.models.settings import resolve
from sparring.records import SparringError
from tests.support.debates import RIGHT, Built, names
from tests.support.students import dataset, seed, settings_of, tune

pytestmark = pytest.mark.slow
LEARNS = ("sft.epochs=12", "sft.learning_rate=0.01")


@pytest.fixture
def usual(pupil, data, tmp_path):
    return f"student={pupil}", f"runs=[{data}]", f"out={tmp_path / 'student'}"


@pytest.fixture(scope="module")
def first(pupil, data, tmp_path_factory):
    overrides = f"student={pupil}", f"runs=[{data}]", f"out={tmp_path_factory.mktemp('first')}", *LEARNS
    return overrides, tune(*overrides)


def shown(capsys, *overrides):
    assert command.main(settings_of(*overrides)) == 0
    return capsys.readouterr().out


def test_it_learns_and_is_scored_on_unseen_seeds_and_kinds(first, data):
    scores = first[1].scores
    assert (scores.unseen.before.value, scores.unseen.after.value) == (0, 1)
    assert (scores.held_out.seeds, scores.held_out_kinds) == (3, ["includes"])
    assert {sample.after.reply for sample in scores.samples} == {RIGHT}
    trained_on = {row["prompt"][0]["content"] for row in Built(data / "dataset").rows("sft", "train")}
    assert len(trained_on) == first[1].card.stages[0].rows
    assert trained_on.isdisjoint(sample.after.prompt for sample in scores.samples)


def test_the_same_command_again_trains_and_generates_nothing(first, capsys, monkeypatch):
    monkeypatch.setattr("sparring.learn.student.training.train", None)
    monkeypatch.setattr("sparring.models.generation.Generator", None)
    said = shown(capsys, *first[0])
    assert "On unseen seeds: the student is better" in said and "On kinds held out: no gain" in said


def test_no_gain_is_said_plainly(usual, capsys):
    assert "On unseen seeds: no gain" in shown(capsys, *usual, "sft.epochs=0.1", "sft.learning_rate=1e-9")


@pytest.mark.parametrize("method", ["dpo", "kto"])
def test_a_preference_stage_favours_the_passing_reply(usual, pupil, method):
    import torch

    from sparring.models.generation import load

    def lead_of_river(folder):
        tokenizer, model = load(str(folder))
        logits = model(torch.tensor([tokenizer.encode("<user> a b c d <end> <assistant> The")])).logits[0, -1]
        river, road = tokenizer.encode("river road")
        return logits[river] - logits[road]

    stage = f"preference.method={method}", "preference.learning_rate=0.01", "preference.epochs=2"
    result = tune(*usual, *stage, "preference.sft_weight=0", "sft.epochs=1", "sft.learning_rate=1e-9", "score.count=0")
    assert [stage.method for stage in result.card.stages] == ["sft", method]
    assert lead_of_river(result.folder) > lead_of_river(pupil) + 0.5


def test_an_interrupted_training_goes_on_to_the_same_weights(first, usual, tmp_path, monkeypatch):
    from sparring.learn.student import training

    steps, on_step_end = [], training._Progress.on_step_end

    def counted(self, args, state, control, **_):
        steps.append(state.global_step)
        if steps == [1, 2, 3, 4, 5, 6]:
            raise KeyboardInterrupt
        on_step_end(self, args, state, control)
        control.should_save |= state.global_step == 5

    monkeypatch.setattr(training._Progress, "on_step_end", counted)
    with pytest.raises(KeyboardInterrupt):
        tune(*usual, *LEARNS)
    assert not (tmp_path / "student").exists()
    assert tune(*usual, *LEARNS).card.weights == first[1].card.weights
    assert steps[5:8] == [6, 6, 7] and [path.name for path in tmp_path.iterdir()] == ["student"]


def test_long_rows_are_left_out_and_counted_and_nothing_is_reported(usual, tmp_path, monkeypatch):
    from huggingface_hub import constants
    from huggingface_hub.utils import _telemetry

    sent, news = [], []
    monkeypatch.delenv("CI", raising=False)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", False)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(_telemetry, "_start_telemetry_thread", lambda: sent.append("telemetry"))
    long = msgspec.structs.replace(seed("long"), prompt="word " * 50)
    data = dataset(tmp_path / "data", "dataset.splits.test=0", seeds=[long, *map(seed, names(3))])
    result = tune(*usual, f"runs=[{data}]", "max_length=30", "score.count=0", news=news)
    assert (result.card.stages[0].rows, result.card.stages[0].too_long, sent) == (3, 1, [])
    assert "1 of 4 sft rows are longer than 30 tokens, and are left out." in news


def test_a_second_round_is_not_scored_on_the_seeds_of_the_first(first, usual, pupil, tmp_path):
    data, news = dataset(tmp_path / "more", "dataset.splits.test=0", seeds=[seed("new")]), []
    rows = [{"prompt": each.prompt, "checks": each.checks} for each in map(seed, [*names(24), "new"])]
    (tmp_path / "seeds.jsonl").write_text("\n".join(map(json.dumps, rows)))
    task = "task=file", f"task.path={tmp_path / 'seeds.jsonl'}"
    second = tune(*usual, f"student={first[1].folder}", f"runs=[{data}]", *task, news=news)
    assert second.scores.unseen.seeds == first[1].scores.unseen.seeds
    assert f"{first[1].card.stages[0].rows + 1} seeds are too like" in news[0]
    assert second.card.base == str(pupil)


def test_a_retrained_student_is_not_taken_for_the_old_one(first, usual, rig, tmp_path):
    folder = shutil.copytree(first[1].folder, tmp_path / "student")
    assert resolve(f"local/{folder}", {}).short_prompts
    run = f"proposer=local/{folder}", "protocol=best_of_n", "protocol.tries=1", "task.count=1"
    assert rig.run(*run).statistics.calls == 1
    shutil.rmtree(folder)
    tune(*usual, *LEARNS, "seed=1", "score.count=0")
    with pytest.raises(SparringError, match=r"different run: seats\.proposer\.weights"):
        rig.run(*run)


def test_nothing_is_overwritten(first, usual, tmp_path):
    with pytest.raises(SparringError, match="other data or settings"):
        tune(*first[0], "seed=1")
    (tmp_path / "student").mkdir()
    (tmp_path / "student" / "config.json").write_text("mine")
    with pytest.raises(SparringError, match="already holds something"):
        tune(*usual)
    assert [path.read_text() for path in (tmp_path / "student").iterdir()] == ["mine"]


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        (["runs=[]"], "Name one run"),
        (["runs=[nowhere]"], "not a dataset"),
        (["sft.epochs=0"], "nothing to train"),
        (["kinds=[critique]"], "The view has answer"),
        (["preference.method=kto", "batch_size=1"], "batch_size=2"),
        (["task=open_questions", "task.count=3"], "no unseen seed that a checker covers"),
        (["max_length=3"], "Raise max_length"),
        (["student=/no/such/folder"], "could not be loaded"),
    ],
)
def test_refusals(usual, tmp_path, overrides, message):
    with pytest.raises(SparringError, match=message):
        tune(*usual, *overrides)
    assert not list(tmp_path.iterdir())

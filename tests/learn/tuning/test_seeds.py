import json

import pytest

from sparring.api.config import compose
from sparring.api.optimize_settings import OptimizeSettings
from sparring.checks import Grader
from sparring.curate.splits import Splitter
from sparring.learn.tuning.seeds import Counts, seeds_of_task
from sparring.records import SparringError
from tests.support.rig import CHECKS
from tests.support.tuning import World, is_critic, replies_shown, task_of, tune


def divided(*overrides):
    settings = compose("optimize", overrides, OptimizeSettings)
    with Grader() as grader:
        return seeds_of_task(settings.task, 0, Counts(32, 48), settings.dataset, grader, print), settings


def test_no_seed_of_a_datasets_validation_or_test_split_is_tuned_on():
    seeds, settings = divided("task.difficulty=easy")
    assert (len(seeds.tuning), len(seeds.held_out)) == (32, 48)
    assert {Splitter(settings.dataset.splits).split_of(seed) for seed in seeds.tuning} == {"train"}


def test_repeats_and_groups_stay_on_one_side_and_a_sorted_file_is_sampled_throughout(tmp_path):
    rows = [{"id": str(n), "prompt": f"Task {n // 2}", "checks": CHECKS, "book": n // 20} for n in range(2000)]
    (tmp_path / "seeds.jsonl").write_text("\n".join(map(json.dumps, rows)))
    seeds, _ = divided("task=file", f"task.path={tmp_path / 'seeds.jsonl'}", "dataset.splits.group_by=book")
    tuning, held_out = ({seed.columns["book"] for seed in side} for side in (seeds.tuning, seeds.held_out))
    assert not tuning & held_out and max(tuning) > 50 > min(tuning)
    assert len({seed.prompt for seed in seeds.tuning}) == len(seeds.tuning) == 32


def test_an_earlier_runs_verified_replies_teach_a_model_that_never_passes_alone(rig, tmp_path):
    world = World()
    rig.server.respond = lambda call: world(call) if is_critic(call) else world.propose(call, True)
    teachers = rig.run("protocol.max_turns=2", "dataset.splits.test=0.2", f"out={tmp_path / 'données (1)'}")
    rig.calls.clear()
    rig.seed_file.unlink()
    rig.server.respond = lambda call: (
        world(call) if is_critic(call) else world.propose(call, bool(replies_shown(call)) and task_of(call) % 2)
    )
    tuned = tune(rig, "bootstrap", f"trainset={teachers.folder}", "optimizer.demonstrations=8").tuned
    shown = tuned.prompts.seats["proposer"].demonstrations
    assert len(shown) == 8 and all("<answer>The river" in demo.reply for demo in shown)
    assert tuned.comparison.changes["verified"].after > tuned.comparison.changes["verified"].before == 0
    held_out = json.loads((rig.out / "prompts.result.json").read_text())["held_out_seeds"]
    assert not [seed for seed in held_out if f"Task {seed[1:]}:" in tuned.file.read_text()]


@pytest.mark.parametrize(
    ("setting", "named"),
    [
        ("task.count=2", "Give more seeds"),
        ("trainset=nowhere", "not a dataset"),
        ("proposals=earlier", "proposals is a setting of `run`"),
        ("target.verified=5", "target.verified is a setting of `run`"),
        ("writer=grok", "writer: xai/grok.* needs a key"),
        ("optimizer.debates=0", "optimizer.debates"),
    ],
)
def test_bad_input_is_refused_before_any_call(rig, setting, named):
    with pytest.raises(SparringError, match=named):
        tune(rig, "gepa", setting)
    assert not rig.calls


def test_a_runs_folder_is_not_taken_over(rig):
    rig.run("task.count=1", "protocol.max_turns=2")
    with pytest.raises(SparringError, match="holds a different run"):
        tune(rig, "bootstrap")


def test_mipro_names_its_extra(rig, monkeypatch):
    monkeypatch.setattr("sparring.records.extras.find_spec", lambda module: None)
    with pytest.raises(SparringError, match=r"\[mipro\]"):
        tune(rig, "mipro")


def test_no_problem_of_an_evaluation_set_is_tuned_on_or_held_out(rig, tmp_path):
    rig.seeds(40)
    rig.server.respond = World()
    exam = tmp_path / "exam.jsonl"
    exam.write_text("".join(rig.seed_file.read_text().splitlines(keepends=True)[::2]))
    assert tune(rig, "bootstrap", f"dataset.filters.evaluation_sets=[{exam}]").tuned
    assert {task_of(call) % 2 for call in rig.calls} == {1}
    assert "Skipped 20 of 40 seeds that overlap an evaluation set" in rig.listener.news[0]

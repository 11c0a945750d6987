"""A later version ships other prompts and defaults. Here the run is made first, under made-up earlier ones."""

import shlex
from contextlib import contextmanager
from pathlib import Path

import msgspec
import pytest

from scripts.record_defaults import defaults
from sparring.api import config
from sparring.api.config import compose
from sparring.api.export import ExportSettings, export
from sparring.api.plan import plan
from sparring.api.run import run
from sparring.cli.main import main
from sparring.records import SparringError
from sparring.runs import choices
from sparring.runs.settings import RunSettings
from tests.support.rig import is_critic, right_at_once
from tests.support.tuning import World, tune

EARLIER = {
    "prompts.proposer.long.system": "An earlier text. Put the answer between <answer> and </answer>.",
    "prompts.common.long.cues.check": "It was checked: {findings}.",
    "prompts.critic.long.cues.since_dropped": "{reply}",
    "dataset.filters.pairs_per_seed": 7,
}
OWN = "prompts.critic.long.system='You are a critic of my own.'"


@contextmanager
def earlier_version():
    to_container, shipped = config.OmegaConf.to_container, choices._shipped()
    tree = {}
    for key, value in EARLIER.items():
        choices.put(tree, tuple(key.split(".")), value)

    def with_earlier_defaults(*arguments, **options):
        composed = to_container(*arguments, **options)
        if isinstance(composed, dict) and "critic" in composed.get("prompts", ()):
            for path, value in choices.leaves(tree):
                choices.put(composed, path, value)
        return composed

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(config.OmegaConf, "to_container", with_earlier_defaults)
        patch.setattr(choices, "_shipped", lambda: shipped | {"today": shipped["today"] | choices.fingerprints(tree)})
        yield


def test_the_shipped_defaults_are_recorded():
    assert choices._shipped()["today"] == defaults(), "After a change to conf/, run scripts/record_defaults.py."


@pytest.mark.parametrize("settings", [["out=null"], ["out=null", OWN], []])
def test_the_same_command_goes_on_under_the_stored_prompts(rig, settings):
    rig.seeds(3)
    with earlier_version():
        folder = rig.run("task.count=1", *settings).folder
    for count, calls in ((1, 6), (2, 12), (3, 18)):  # each session stores the settings anew
        assert rig.run(f"task.count={count}", *settings).folder == folder
        assert len(rig.calls) == calls
    assert {call.system for call in rig.calls if not is_critic(call)} == {EARLIER["prompts.proposer.long.system"]}
    assert sum("To start a new run with today's prompts" in news for news in rig.listener.news) == 3

    assert (rig.plan(*settings).folder, len(rig.calls)) == (folder, 18)
    rig.run("out=new", "task.count=1")
    assert len(rig.calls) == 24
    assert "An earlier text" not in rig.calls[18].system


@pytest.mark.parametrize(("then", "now"), [([], [OWN]), ([OWN], []), ([OWN], [OWN.replace("my", "our")])])
def test_a_prompt_of_the_user_s_own_makes_another_run(rig, then, now):
    rig.server.respond = right_at_once
    with earlier_version():
        folder = rig.run("out=null", *then).folder
    assert rig.run("out=null", *now).folder != folder
    with pytest.raises(SparringError, match="holds a different run"):
        rig.run(f"out={folder}", *now)


def test_an_edit_to_the_prompts_in_conf_makes_another_run(rig):
    """No override names it, so only the fingerprints tell it from an upgrade."""
    folder = rig.run("out=null").folder
    edited = compose("run", rig.overrides("out=null", OWN), RunSettings)
    assert run(edited, rig.listener, "sparring run").folder != folder
    assert plan(edited, rig.listener, "sparring run").folder != folder


def test_a_sweep_finds_its_jobs(rig, monkeypatch):
    def sweep():
        monkeypatch.setattr("sys.argv", ["sparring", "run", "-m", *rig.overrides("protocol.max_turns=2,4")])
        with pytest.raises(SystemExit, match="0"):
            main()
        return len(rig.calls), sorted(rig.out.glob("*/journal.sqlite"))

    with earlier_version():
        before = sweep()
    assert "An earlier text" in rig.calls[0].system
    assert sweep() == before


@pytest.mark.parametrize("source", [[], ["trainset=run"]])
def test_an_optimisation_is_found(rig, source):
    rig.seeds(40)
    rig.server.respond = World()
    if source:
        rig.run("protocol.max_turns=2", "dataset.splits.test=0.3")
    with earlier_version():
        before = tune(rig, "bootstrap", "out=null", *source)
    after = tune(rig, "bootstrap", "out=null", *source)
    assert (after.folder, after.calls) == (before.folder, 0)


def made(rig, out, *settings):
    given = rig.overrides(f"out={out}", *settings)
    run(compose("run", given, RunSettings), rig.listener, shlex.join(["sparring", "run", *given]))


def inherited(runs, *overrides):
    given = [f"runs=[{runs}]", "out=exported", *overrides]
    return export(compose("export", given, ExportSettings), shlex.join(["sparring", "export", *given])).inherited


def test_an_export_keeps_choices_and_follows_today_s_defaults(rig):
    with earlier_version():
        made(rig, "a", "dataset.license=mit", "dataset.filters.balance=true", "+dataset.filters.kind_quota.answer=0")
    stored = msgspec.yaml.decode(Path("a/config.yaml").read_bytes())
    stored["dataset"] |= {"since_dropped": 1}
    del stored["dataset"]["splits"]
    Path("a/config.yaml").write_bytes(msgspec.yaml.encode(stored))
    Path("a", choices.CHOICES_FILE).write_bytes(
        msgspec.json.encode([*choices.chosen_in(Path("a")), "dataset.since_dropped"])
    )
    kept = {"dataset.filters.balance": True, "dataset.filters.kind_quota.answer": 0}
    assert inherited("a") == kept | {"dataset.license": "mit"}
    assert inherited("a", "dataset.license=null") == kept


def test_merged_runs_keep_out_all_that_either_did_and_must_agree_on_the_rest(rig):
    for name, licence in (("a", "mit"), ("b", "apache-2.0")):
        Path(f"{name}.txt").write_text(f"An exam question of {name}.\n")
        made(rig, name, f"dataset.filters.evaluation_sets=[{name}.txt]", f"dataset.license={licence}")
    with pytest.raises(SparringError, match=r"Give dataset\.license for this export"):
        inherited("a,b")
    assert inherited("a,b", "dataset.license=mit") == {"dataset.filters.evaluation_sets": ["a.txt", "b.txt"]}

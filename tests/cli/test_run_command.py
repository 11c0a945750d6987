import os
import pty
import re
import shlex
import signal
import subprocess
import sys

import datasets
import pandas as pd
import pytest

from sparring.api.config import compose, for_hydra
from sparring.api.run import public_command
from sparring.records import FORMAT_VERSION, SparringError
from sparring.runs.settings import RunSettings
from tests.support.rig import APPROVAL, RIGHT, WRONG, answer, is_critic, right_at_once, typed, wait_until

AWKWARD = "${oc.env:HOME} {answer} {task} {{ 7*7 }} [red] <script>"


def sparring(*arguments):
    return subprocess.run([sys.executable, "-m", "sparring", *arguments], capture_output=True, text=True)


def test_a_run_goes_from_seeds_to_files_that_pandas_and_datasets_open(rig):
    rig.seeds(3)
    status, output = rig.typed("run")
    assert status == 0
    assert "3 of 3 (100%)" in output
    assert "right in 9 of 9" in output
    table = pd.read_parquet(rig.out / "transcripts")
    assert table.verified.all()
    assert set(table.format_version) == {FORMAT_VERSION}
    assert table.cost_usd.sum() == pytest.approx(rig.server.billed_usd)
    assert {"role", "model", "text", "passed"} <= set(table.turns[0][0])
    for view in ("dialogues", "sft", "dpo"):
        assert datasets.load_dataset(str(rig.out / "dataset"), view, cache_dir="cache")["train"][0]["seed_id"]
    assert sorted(path.name for path in rig.out.parent.iterdir()) == ["cache", "run", "seeds.jsonl"]


def test_a_hosted_run_imports_no_heavy_library(rig):
    status, output = rig.command("run", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    imported = set(re.findall(r"\| +(\w+)$", output, re.MULTILINE))
    assert status == 0
    assert "aiohttp" in imported
    assert not imported & {"torch", "transformers", "datasets"}


def test_text_that_looks_like_a_template_or_markup_stays_that_text(rig):
    rig.seeds(prompt=f"Task 0: {AWKWARD}")
    rig.script(answer(f"A river {AWKWARD}\x1b[2J."), APPROVAL)
    status, output = rig.typed("run")
    assert status == 0
    assert rig.calls[0].messages[0][1] == f"Task 0: {AWKWARD}"
    assert rig.calls[1].messages[0][1].count(AWKWARD) == 2
    assert AWKWARD in output
    assert "\x1b" not in output


@pytest.mark.slow
def test_generated_seeds_are_steered_for_a_hosted_pair_and_a_larger_count_extends_them(rig):
    rig.server.respond = lambda call: APPROVAL if is_critic(call) else answer(WRONG)
    usual = ["run", "proposer=claude", "critic=gpt", "protocol.max_turns=1"]
    assert sparring(*usual, "task.count=3").returncode == sparring(*usual, "task.count=5").returncode == 0
    (folder,) = (rig.out.parent / "outputs").iterdir()
    assert folder.name.startswith("sentences-auto-critic_pair-claude-sonnet-5-6-gpt-6-2-sol-")
    assert len(rig.calls) == len({call.messages[0] for call in rig.calls}) == 5


@pytest.mark.slow
def test_a_sweep_gives_each_job_a_folder_and_finishes_past_a_broken_one(rig):
    rig.server.respond = right_at_once
    status, output = rig.command("run", "critic=nonesuch,gpt,luna", "-m")
    assert status == 1
    assert "nonesuch" in output
    jobs = [path for path in rig.out.iterdir() if (path / "transcripts").is_dir()]
    assert len(jobs) == 2
    assert all(re.fullmatch(r"[a-z0-9_-]+", job.name) for job in jobs)


def test_a_path_needs_no_quoting(rig):
    awkward = rig.seed_file.rename(rig.seed_file.with_name("données [d'été], 2.jsonl"))
    assert rig.run(f"task.path={awkward}").stopped is None


@pytest.mark.slow
def test_a_terminal_gets_a_live_display(rig):
    ours, theirs = pty.openpty()
    arguments = [sys.executable, "-m", "sparring", "run", *rig.overrides()]
    environment = os.environ | {"TERM": "xterm", "TTY_INTERACTIVE": "1"}
    assert subprocess.run(arguments, stdout=subprocess.DEVNULL, stderr=theirs, env=environment).returncode == 0
    shown = os.read(ours, 1 << 16).decode()
    assert "1/1 done, 1 verified" in shown
    assert "projected" in shown


@pytest.mark.parametrize("mistake", ["task.cuont=3", "concurrency=many", "protocol=nonesuch", "task=file", "oops"])
def test_a_mistake_in_the_command_is_an_error_without_a_traceback(rig, mistake):
    status, _, errors = typed("run", mistake)
    assert status != 0
    assert re.split("[.=]", mistake)[0] in errors
    assert "Traceback" not in errors


@pytest.mark.parametrize("command", ["run", "export", "ask"])
def test_every_command_lists_its_settings(command):
    _, shown, _ = typed(command, "--help")
    assert f"usage: sparring {command}" in shown and "near_duplicate: 0.8" in shown


def test_every_alias_has_a_price_or_is_local(monkeypatch):
    from sparring.models.prices import pricing_of
    from sparring.models.settings import resolve

    aliases = compose("run", [], RunSettings).models
    for alias in aliases:
        spec = resolve(alias, aliases)
        assert pricing_of(spec, None).is_free == spec.is_local


def test_the_proposer_alone_picks_no_other_service(rig):
    rig.server.respond = right_at_once
    assert rig.debate("critic=null").answer == RIGHT
    assert {call.dialect for call in rig.calls} == {"anthropic"}


@pytest.mark.slow
def test_an_interrupt_ends_a_whole_sweep(rig):
    rig.seeds(2000)
    process = rig.start("run", "-m", "critic=gpt,luna")
    wait_until(lambda: len(rig.calls) > 10)
    process.terminate()
    process.communicate()
    assert process.returncode == 130
    assert "gpt-6-luna" not in {call.model for call in rig.calls}


def test_ctrl_c_works_again_once_the_debates_are_over(rig):
    before = signal.getsignal(signal.SIGINT), signal.getsignal(signal.SIGTERM)
    rig.run()
    assert (signal.getsignal(signal.SIGINT), signal.getsignal(signal.SIGTERM)) == before


def test_a_target_needs_seeds_that_can_be_verified(rig):
    rig.seeds(checks=[])
    with pytest.raises(SparringError, match="needs seeds with a checker"):
        rig.run("target.verified=1")


@pytest.mark.slow
def test_one_sweep_uses_one_difficulty(rig):
    rig.server.respond = lambda call: answer(WRONG)
    own = ["models.own.id=vllm/m", f"models.own.base_url={rig.server.url}"]
    assert sparring("run", "-m", "proposer=claude,own", *own, "task.count=1", "protocol.max_turns=1").returncode == 0
    assert len(rig.calls) == 2
    assert rig.calls[0].messages == rig.calls[1].messages


def test_a_config_file_that_is_not_yaml_is_named_with_its_line(rig, tmp_path):
    (tmp_path / "mine/experiment").mkdir(parents=True)
    (tmp_path / "mine/experiment/ours.yaml").write_text("budget:\n\tusd: 2\n")
    status, output = rig.command("run", f"--config-dir={tmp_path / 'mine'}", "experiment=ours")
    assert status == 1
    assert 'ours.yaml", line 2' in output


@pytest.mark.parametrize("typed", ["task.path=a b.jsonl", "task.path=it's.csv", "task.path=[a.csv,b.csv]", "seed=1"])
def test_the_recorded_command_is_as_it_was_typed(typed):
    (_, _, recorded) = shlex.split(public_command([for_hydra(typed)]))
    assert for_hydra(recorded) == for_hydra(typed)
    assert recorded == typed or "'" in typed

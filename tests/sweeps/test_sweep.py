import os
import re
import signal
import sys
from importlib.resources import files

import pandas as pd
import pytest
import yaml

from sparring.api.config import compose
from sparring.cli.main import main
from sparring.records.parquet import read_transcripts
from sparring.runs.settings import RunSettings
from tests.support.rig import RIGHT, WRONG, answer, is_critic, mend_on_third_try, right_at_once, wait_until
from tests.support.standin import Fault

PRESETS = sorted(path.name.removesuffix(".yaml") for path in (files("sparring.conf") / "experiment").iterdir())
SHORT = ("models.claude.max_tokens=200", "models.gpt.max_tokens=200")
PAIRS = ("-m", "proposer=claude,gpt", *SHORT)
LAUNCHERS = {
    "joblib": ("hydra/launcher=joblib", "hydra.launcher.n_jobs=2"),
    "submitit": ("hydra/launcher=submitit_local",),
}

pytestmark = pytest.mark.slow


@pytest.fixture
def sparring(rig, monkeypatch, capsys):
    """The command, in this process. Gives its exit status and all that it printed."""

    def command(*arguments, bare=False, name="run"):
        monkeypatch.setattr(sys, "argv", ["sparring", name, *(arguments if bare else rig.overrides(*arguments))])
        with pytest.raises(SystemExit) as ended:
            main()
        output = "".join(capsys.readouterr()[::-1])
        assert "Traceback" not in output, output
        return ended.value.code, output

    return command


def runs(folder):
    return sorted(path.parent for path in folder.glob("*/journal.sqlite"))


def stored(run):
    return yaml.safe_load((run / "config.yaml").read_text())


def test_of_three_critics_the_good_one_finishes_and_both_errors_show_together(rig, sparring):
    rig.server.respond = right_at_once
    missing = ["models.gone.id=openai/gpt-9-gone", "models.gone.price.input=1", "models.gone.price.output=1"]
    status, output = sparring("-m", "critic=nonesuch,gone,gpt", *missing)
    assert status == 1
    ending = output[output.index("2 of 3 jobs are not done") :]
    assert re.search(r"critic=nonesuch: .*is not a model", ending)
    assert re.search(r"critic=gone: .*cannot be used", ending)
    (good,) = rig.out.glob("*gpt-6-2*")
    assert [transcript.verified for transcript in read_transcripts(good)] == [True]
    assert sorted(path.name for path in rig.out.parent.iterdir()) == ["run", "seeds.jsonl"]
    assert not list(rig.out.rglob("multirun.yaml")) + list(rig.out.glob(".control*"))


def test_the_cap_holds_over_resumes_is_shared_evenly_and_can_be_raised(rig, sparring):
    rig.seeds(12)
    status, output = sparring(*PAIRS, "budget.sweep_usd=0.06")
    assert status == 1
    assert output.startswith("A sweep of 2 jobs. Their budgets come to $20.00")
    assert "at most $0.06" in output.splitlines()[0]
    assert "Raise budget.sweep_usd" in output
    assert 0.045 < rig.server.billed_usd <= 0.06
    assert all(len(list(read_transcripts(run))) >= 1 for run in runs(rig.out))
    assert sparring(*PAIRS, "budget.sweep_usd=0.06")[0] == 1
    assert rig.server.billed_usd <= 0.06
    assert sparring(*PAIRS)[0] == 0
    assert len(rig.answered) == 2 * 12 * 6
    assert set(pd.read_parquet(rig.out / "report.parquet").folder) == {run.name for run in runs(rig.out)}


def test_what_a_cheap_job_leaves_goes_to_a_dear_one(rig, sparring):
    rig.seeds(20)
    status, _ = sparring("-m", "proposer=claude,luna", "critic=luna", *SHORT, "budget.sweep_usd=0.08")
    assert status == 0
    assert sum(call.cost_usd for call in rig.calls if call.dialect == "anthropic") > 0.08 / 2


def test_jobs_take_turns_when_an_even_share_would_not_cover_one_call(rig, sparring):
    rig.server.respond = right_at_once
    assert sparring("-m", "seed=0,1,2", "budget.sweep_usd=0.15")[0] == 0


def test_money_spent_by_a_job_that_has_dropped_out_still_counts(rig, sparring):
    rig.seeds(30)
    sparring("-m", "critic=claude,gpt", *SHORT, "budget.sweep_usd=0.06")
    assert "Spent so far" in sparring("-m", "critic=claude,haiku", *SHORT, "budget.sweep_usd=0.06")[1]
    assert rig.server.billed_usd <= 0.06


def test_a_changed_sweep_into_the_same_folder_counts_what_the_earlier_one_spent(rig, sparring):
    rig.seeds(12)
    sparring(*PAIRS, "budget.sweep_usd=0.04")
    assert "Spent so far" in sparring(*PAIRS, "budget.sweep_usd=0.04", "protocol.max_turns=7")[1]
    assert 0.03 < rig.server.billed_usd <= 0.04


def test_a_model_with_no_price_is_refused_under_the_cap_of_the_sweep(rig, sparring):
    status, output = sparring("-m", "critic=openai/gpt-9-gone,openai/gpt-8-gone", "budget.usd=null")
    assert (status, rig.calls) == (1, [])
    assert "budget.sweep_usd could not be kept" in output


def test_folders_say_what_differs_and_are_found_again_when_the_sweep_grows(rig, sparring):
    rig.server.respond = right_at_once
    assert sparring("experiment=temperature", "proposer=sampled", "models.sampled.temperature=0.3,1.0")[0] == 0
    first = runs(rig.out)
    assert [re.search(r"-sampled-temperature-(\w+)-\w{8}$", run.name)[1] for run in first] == ["0_3", "1_0"]
    assert {call.body.get("temperature") for call in rig.calls if not is_critic(call)} == {0.3, 1.0}
    assert sparring("+experiment=temperature", "proposer=sampled", "models.sampled.temperature=0.3", "seed=0,1")[0] == 0
    assert len(runs(rig.out)) == 3
    assert len(rig.calls) == 3 * 2


def test_jobs_of_one_identity_get_folders_of_their_own_and_keep_them(rig, sparring):
    rig.seeds(3)
    rig.server.respond = right_at_once
    assert sparring("-m", "task.count=1,2")[0] == sparring("-m", "task.count=3,2")[0] == 0
    assert all(re.fullmatch(r"[a-z0-9_-]+", run.name) for run in runs(rig.out))
    sizes = {re.search(r"task-count-(\d)", run.name)[1]: len(list(read_transcripts(run))) for run in runs(rig.out)}
    assert sizes == {"1": 1, "2": 2, "3": 3}
    assert len(rig.calls) == 6 * 2


def test_a_folder_named_as_a_lone_run_or_an_earlier_release_would_is_resumed(rig, sparring):
    rig.server.respond = right_at_once
    earlier = rig.run("out=null", "models.claude.effort=high").folder
    assert sparring("-m", "out=null", "models.claude.effort=low,high")[0] == 0
    assert earlier.resolve() in runs(rig.out.parent / "outputs")
    assert len(rig.calls) == 2 * 2


def test_a_baseline_is_not_bought_once_for_each_critic(rig, sparring):
    rig.server.respond = right_at_once
    status, output = sparring("-m", "protocol=critic_pair,best_of_n", "critic=gpt,luna")
    assert status == 0
    assert "protocol=best_of_n critic=luna is the same run as protocol=best_of_n critic=gpt" in output
    assert len(runs(rig.out)) == 3


def test_paths_can_be_swept(rig, sparring):
    rig.server.respond = right_at_once
    (rig.out.parent / "données 2.jsonl").write_text(rig.seed_file.read_text())
    assert sparring("-m", "task.path=seeds.jsonl,données 2.jsonl")[0] == 0
    assert {stored(run)["task"]["path"] for run in runs(rig.out)} == {"seeds.jsonl", "données 2.jsonl"}


def test_the_jobs_of_a_preset_share_seeds_even_where_only_one_proposer_is_hosted(rig, sparring):
    rig.server.respond = lambda call: answer(WRONG)
    (mine := rig.out.parent / "mine" / "experiment").mkdir(parents=True)
    preset = {
        "models": {"own": {"id": "vllm/m", "base_url": rig.server.url}},
        "task": {"count": 2},
        "hydra": {"mode": "MULTIRUN", "sweeper": {"params": {"proposer": "claude,own"}}},
    }
    (mine / "ours.yaml").write_text("# @package _global_\n" + yaml.safe_dump(preset))
    assert sparring("experiment=ours", "--config-dir", "mine", "protocol.max_turns=1", bare=True)[0] == 0
    hosted, own = runs(rig.out.parent / "outputs")
    assert [each.seed for each in read_transcripts(hosted)] == [each.seed for each in read_transcripts(own)]
    assert "task.difficulty=easy" in (hosted / "command.txt").read_text()


def test_a_plan_projects_the_whole_sweep_and_the_run_reuses_its_pilots(rig, sparring):
    rig.seeds(4)
    rig.server.respond = right_at_once
    status, output = sparring("-m", "critic=gpt,luna", "pilot=2", name="plan")
    assert status == 0
    assert "Projected for 2 jobs together" in output
    assert sparring("-m", "critic=gpt,luna")[0] == 0
    assert len(rig.calls) == 2 * 4 * 2


def test_other_commands_are_swept_past_an_error(rig, sparring):
    rig.seeds(response=RIGHT)
    status, output = sparring("-m", "task.path=nowhere.jsonl,seeds.jsonl", "out=x.jsonl", bare=True, name="check")
    assert status == 1
    assert "1 of 2 jobs are not done" in output
    assert (rig.out.parent / "x.jsonl").exists()


@pytest.mark.parametrize("axis", ["seed=range(0,1000000000)", "seed=interval(0,1)", "seed=range(0,0)"])
def test_an_axis_that_cannot_be_run_is_refused(rig, sparring, axis):
    assert sparring("-m", axis)[0] == 1
    assert not rig.out.exists()


@pytest.mark.parametrize("preset", PRESETS)
def test_every_preset_composes_with_each_of_its_values_and_yields_to_the_command_line(preset):
    written = yaml.safe_load((files("sparring.conf") / "experiment" / f"{preset}.yaml").read_text())
    settings = compose("run", [f"experiment={preset}"], RunSettings)
    assert settings.proposer == written.get("proposer", "small")
    assert compose("run", [f"+experiment={preset}", "proposer=grok"], RunSettings).proposer == "grok"
    for key, values in written.get("hydra", {}).get("sweeper", {}).get("params", {}).items():
        jobs = [compose("run", [f"experiment={preset}", f"{key}={one}"], RunSettings) for one in values.split(",")]
        assert len(set(map(repr, jobs))) == len(jobs)


@pytest.mark.parametrize("launcher", LAUNCHERS)
def test_a_launcher_keeps_the_cap_the_errors_and_the_exit_status(rig, launcher):
    rig.seeds(40)
    rig.server.respond = lambda call: Fault.out_of_credit() if "luna" in call.model else mend_on_third_try(call)
    arguments = ("run", "-m", "critic=gpt,luna,nonesuch", *SHORT, *LAUNCHERS[launcher])
    status, output = rig.command(*arguments, "budget.sweep_usd=0.1")
    assert status == 1
    assert 0.08 < rig.server.billed_usd <= 0.1
    ending = output[output.index("3 of 3 jobs are not done") :]
    assert all(cause in ending for cause in ("is not a model", "out of credit", "Raise budget.sweep_usd"))
    key = rig.server.env["OPENAI_API_KEY"].encode()
    assert not [path for path in rig.out.parent.rglob("*") if path.is_file() and key in path.read_bytes()]


def test_after_a_job_is_killed_the_sweep_says_so_and_goes_on_within_its_cap(rig):
    import psutil

    rig.seeds(400)
    arguments = ("run", "-m", "critic=gpt,claude", *SHORT, *LAUNCHERS["joblib"], "budget.sweep_usd=1.5")
    arguments += ("concurrency=8",)  # the calls in flight at the kill are charged at their worst case, and not billed
    process = rig.start(*arguments)
    wait_until(lambda: len(rig.calls) > 30)
    jobs = [child for child in psutil.Process(process.pid).children() if "journal" in str(child.open_files())]
    jobs[0].kill()
    assert "The launcher lost this job" in process.communicate(timeout=60)[0]
    assert process.returncode == 1
    assert "Raise budget.sweep_usd" in rig.command(*arguments)[1]
    assert 1 < rig.server.billed_usd <= 1.5


def test_ctrl_c_lets_the_calls_of_parallel_jobs_land(rig):
    rig.seeds(3000)
    launcher = ("hydra/launcher=joblib", "hydra.launcher.n_jobs=3")
    process = rig.start("run", "-m", "critic=gpt,luna", *launcher, start_new_session=True)
    wait_until(lambda: len({call.model for call in rig.calls}) == 3)
    os.killpg(process.pid, signal.SIGINT)
    output = process.communicate(timeout=60)[0]
    assert process.returncode == 130, output
    replies = 0
    for rig.out in runs(rig.out):  # noqa: B020
        replies += rig.stored("count(*) FROM replies")
    assert replies == len(rig.calls)


def test_when_the_sweep_is_killed_its_parallel_jobs_stop(rig):
    import psutil

    rig.seeds(3000)
    process = rig.start("run", "-m", "critic=gpt,luna", *LAUNCHERS["joblib"], "concurrency=4")
    wait_until(lambda: len({call.model for call in rig.calls}) == 3)
    jobs = [child for child in psutil.Process(process.pid).children() if "journal" in str(child.open_files())]
    process.kill()
    calls = len(rig.calls)
    process.communicate(timeout=60)  # the jobs hold its output open for as long as they live
    assert len(jobs) == 2 and len(rig.calls) - calls < 1000


def test_parallel_jobs_keep_to_one_rate_together(rig):
    rig.seeds(15)
    rig.server.respond = right_at_once
    launcher = ("hydra/launcher=joblib", "hydra.launcher.n_jobs=3")
    status, output = rig.command("run", "-m", "seed=0,1,2", *launcher, "models.claude.rpm=300")
    assert status == 0, output
    times = [call.at for call in rig.calls if not is_critic(call)][3:]  # a job's first is late by its loading
    assert (len(times) - 2) / (times[-1] - times[0]) * 60 <= 300 * 1.1


def test_jobs_that_cannot_share_a_budget_must_fit_within_the_sweeps(rig, sparring):
    status, output = sparring("-m", "seed=0,1,2", "budget.usd=20", name="optimize")
    assert status == 1 and "budget.usd=16.66" in output and not rig.calls


def test_a_sweep_with_its_cap_lifted_runs_each_job_once(rig, sparring):
    rig.server.respond = right_at_once
    assert sparring(*PAIRS, "budget.sweep_usd=null", "budget.usd=null")[0] == 0
    assert len(rig.calls) == 4

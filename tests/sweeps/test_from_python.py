"""A sweep with no command line, and the parts of Hydra and its joblib launcher that are not public."""

import signal
from pathlib import Path

import hydra
import pytest
from hydra.core.global_hydra import GlobalHydra
from hydra.experimental.callback import Callback

from sparring import sweep
from sparring.api.config import compose_sweep
from sparring.records import SparringError
from sparring.records.parquet import read_transcripts
from sparring.sweeps.grid import Grid
from sparring.sweeps.run import sweep_command
from sparring.sweeps.worker import SweepReporter
from tests.support.rig import right_at_once


class JobCounter(Callback):
    def on_job_start(self, config, **_):
        Path(f"started-{config.hydra.job.num}").touch()


def test_a_list_of_overrides_gives_a_typed_result_and_prints_nothing(rig, capfd):
    rig.server.respond = right_at_once
    result = sweep(*rig.overrides("critic=gpt,luna,nonesuch"))
    assert capfd.readouterr() == ("", "")
    assert [job.cell.swept for job in result.plan.jobs] == [{"critic": "gpt"}, {"critic": "luna"}]
    assert all(next(read_transcripts(job.folder)).verified for job in result.plan.jobs)
    ((cell, problem),) = result.problems
    assert cell.label == "critic=nonesuch" and "is not a model" in problem
    assert result.spent_usd == pytest.approx(rig.server.billed_usd)
    assert result.report.page.is_file() and not result.interrupted


def test_a_plan_gives_each_jobs_projection(rig):
    rig.server.respond = right_at_once
    result = sweep(*rig.overrides("seed=0,1"), command="plan")
    assert sum(job.projected_usd for _, job in result.results) == pytest.approx(rig.server.billed_usd)


def test_a_key_that_does_not_exist_is_refused(rig):
    with pytest.raises(SparringError, match="nonesuch"):
        sweep("seed=0,1", "nonesuch=1")


def test_hydras_callbacks_hear_of_each_job_and_the_callers_own_hydra_is_kept(rig):
    """Pins `hydra._internal.callbacks.Callbacks` and `GlobalHydra.hydra`."""
    callback = f"+hydra.callbacks.count._target_={__name__}.JobCounter"
    with hydra.initialize_config_dir(str(Path.cwd()), version_base="1.3"):
        theirs = GlobalHydra.instance().config_loader()
        sweep_command(lambda config: 0, Grid(*compose_sweep("run", ["seed=0,1", callback])), SweepReporter())
        assert GlobalHydra.instance().config_loader() is theirs
    assert sorted(path.name for path in Path().glob("started-*")) == ["started-0", "started-1"]


def test_joblibs_workers_ignore_ctrl_c(rig):
    """Pins the launcher's `joblib` attribute, and that joblib runs the `initializer` in it."""
    grid = Grid(*compose_sweep("run", ["seed=0,1", "hydra/launcher=joblib", "hydra.launcher.n_jobs=2"]))
    result = sweep_command(lambda config: int(signal.getsignal(signal.SIGINT) != signal.SIG_IGN), grid, SweepReporter())
    assert len(result.results) == 2 and not result.problems

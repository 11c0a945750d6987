"""A wheel and a git URL, installed in a clean environment and used from a folder outside the checkout."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from sparring.records import SparringError
from sparring.records.extras import install_line, require
from tests.support.rig import right_at_once

ROOT = Path(__file__).parents[1]
PRESET = """# @package _global_
defaults:
  - override /protocol: brief
samples: 2
"""
PROTOCOL = """defaults:
  - best_of_n
tries: 1
"""


def call(*command, status=0, **options):
    environment = {name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "VIRTUAL_ENV")}
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, env=environment, **options)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """Of the working tree, since a clone may be shallow or behind it."""
    copy = tmp_path_factory.mktemp("repository")
    for name in call("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT).split("\0"):
        if (ROOT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    call("git", "init", cwd=copy)
    call("git", "add", ".", cwd=copy)
    call("git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit", "-m", "Copy", cwd=copy)
    return copy


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    """Both installs use one environment, so that the libraries are fetched once."""
    environment = tmp_path_factory.mktemp("environment")
    call(sys.executable, "-m", "venv", environment)
    return environment / "bin"


@pytest.mark.slow
@pytest.mark.parametrize(("source", "launcher"), [("wheel", "joblib"), ("git", "submitit_local")])
def test_an_install_runs_takes_a_users_config_and_names_a_missing_extra(rig, repository, programs, source, launcher):
    pip, sparring, target = programs / "pip", programs / "sparring", f"git+{repository.as_uri()}"
    if source == "wheel":
        call(pip, "wheel", "--no-deps", "--wheel-dir", "dist", repository)
        (target,) = Path("dist").glob("*.whl")
    call(pip, "uninstall", "--yes", "sparring")
    call(pip, "install", "--no-compile", "--constraint", ROOT / "constraints.txt", target)
    shutil.rmtree("dist", ignore_errors=True)
    assert str(programs.parent) in call(programs / "python", "-c", "import sparring; print(sparring.__file__)")

    rig.server.respond = right_at_once
    call(sparring, "run", "proposer=claude", "critic=gpt", "task.count=2", "out=generated")
    assert Path("generated/report.html").is_file()
    assert list(Path("generated/dataset").rglob("*.parquet"))
    assert "'torch>=" in call(sparring, "run", status=1)

    for name, text in (("experiment/ours.yaml", PRESET), ("protocol/brief.yaml", PROTOCOL)):
        Path("mine", name).parent.mkdir(parents=True)
        Path("mine", name).write_text(text)
    call(sparring, "run", *rig.overrides(), "--config-dir=mine", "experiment=ours")
    assert [(each.protocol, each.verified) for each in rig.transcripts()] == [("best_of_n", True)] * 2

    sweep = (
        sparring,
        "run",
        *rig.overrides("experiment=pairs", "critic=claude,gpt", "out=pairs", f"hydra/launcher={launcher}"),
    )
    line = shlex.split(call(*sweep, status=1).partition("Install it: ")[2])
    assert not [word for word in line[1:] if "sparring" in word]
    call(*line)
    call(*sweep)
    assert len(list(Path("pairs").glob("*/transcripts"))) == 2


def test_an_extra_that_builds_on_another_names_the_libraries_of_both():
    libraries = [word.partition(">")[0] for word in shlex.split(install_line("train"))]
    assert {"torch", "transformers", "peft", "trl"} <= set(libraries)


def test_a_missing_parent_package_is_a_missing_extra():
    with pytest.raises(SparringError, match="install 'ray>="):
        require("nonesuch.inner", "ray")

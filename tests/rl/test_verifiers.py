"""Whole episodes of the real `verifiers`, on loopback. It brings many packages, so it has its own environment."""

import json
import os
import subprocess
import sys
import venv

import pytest

from tests.support.debates import RIGHT, WRONG, Debate, build

pytestmark = pytest.mark.slow
VERSIONS = ("verifiers==0.4.0", "renderers==0.4.1")  # it allows renderers 0.5.0, but fails to import with it

# The built-in harnesses install their programs from the network, so this one makes its single call by itself.
TASKSET = """
import openai
import verifiers.v1 as vf
from sparring.rl.verifiers import SparringTaskset

class OneCall(vf.Harness[vf.HarnessConfig]):
    NEEDS_CONTAINER = EXECUTES_CODE = False

    async def launch(self, ctx, trace, runtime, endpoint, secret, mcp_urls, data):
        async with openai.AsyncOpenAI(base_url=endpoint, api_key=secret) as client:
            await client.chat.completions.create(model=ctx.model, messages=[{"role": "user", "content": data.prompt}])
        return vf.ProgramResult(0, "", "")

__all__ = ["OneCall", "SparringTaskset"]
"""
EPISODES = """
import asyncio, os
import verifiers.v1 as vf

async def main():
    config = {"taskset": {"id": "my_taskset", "folder": "."}, "agent": {"runtime": {"type": "subprocess"}}}
    env = vf.load_environment(vf.resolve_env_config(config))
    client = vf.EvalClientConfig(base_url=os.environ["OPENAI_BASE_URL"], api_key_var="OPENAI_API_KEY")
    (task,) = env.taskset
    async with env.serving():
        episodes = [await env.run_episode(task, vf.ModelContext("gpt-6.2-sol", client)) for _ in range(2)]
    traces = [trace for episode in episodes for trace in episode.traces]
    assert not any(trace.has_error for trace in traces), [trace.errors for trace in traces]
    print([trace.reward for trace in traces])

asyncio.run(main())
"""


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    """It sees this environment's packages, under its own."""
    home = tmp_path_factory.mktemp("verifiers")
    venv.create(home)
    sites = [entry for entry in sys.path if entry.endswith("site-packages")]
    (next(home.glob("lib/*/site-packages")) / "ours.pth").write_text(
        "".join(f"import site; site.addsitedir({site!r})\n" for site in sites)
    )
    subprocess.run([home / "bin/python", "-m", "pip", "install", "--quiet", "--no-compile", *VERSIONS], check=True)
    return home / "bin/python"


def test_an_environment_plays_a_datasets_prompts_and_is_rewarded_by_its_checks(rig, python, tmp_path):
    (row,) = build(tmp_path, [Debate().propose(WRONG).end()]).rows("prompts")
    (tmp_path / "my_taskset.py").write_text(TASKSET)
    rig.script(RIGHT, WRONG)
    environment = os.environ | {"HOME": str(tmp_path)}
    done = subprocess.run([python, "-c", EPISODES], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == [1, 0]
    assert rig.calls[0].messages == [("user", row["prompt"][0]["content"])]

"""`executor=ray`, on a real cluster whose nodes were started without any key."""

import asyncio
import os
import secrets
import signal
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from sparring.runs.stored import recover
from tests.support.rig import RIGHT, WRONG, answer, honest_critic, is_critic, mend_on_third_try, seed_number, wait_until
from tests.support.standin import Fault

pytestmark = pytest.mark.slow

SHORT = ("models.claude.max_tokens=200", "models.gpt.max_tokens=200")


@pytest.fixture(scope="module")
def cluster():
    from tests.support.ray_nodes import three_nodes  # Ray is slow to import

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:1/the-nodes-own")
        with three_nodes() as nodes:
            patch.undo()
            yield nodes


@pytest.fixture
def on_ray(cluster):
    return "executor=ray", f"ray.address={cluster.address}"


async def slowly(call):
    await asyncio.sleep(0.05)
    return mend_on_third_try(call)


def workers(cluster):
    """The processes under this cluster's nodes that have a shard open, each with its node."""
    time.sleep(0.2)  # looking is costly, and callers poll
    return [
        (node, child)
        for node in cluster.worker_nodes
        for child in psutil.Process(node.all_processes["raylet"][0].process.pid).children(recursive=True)
        if any("shards" in file.path for file in open_files(child))
    ]


def open_files(process):
    try:
        return process.open_files()
    except psutil.Error:
        return []


def stored_replies(folder):
    replies = set()
    for path in folder.rglob("journal.sqlite"):
        with closing(sqlite3.connect(path)) as journal:
            replies |= set(journal.execute("SELECT debate, call FROM replies"))
    return replies


def test_the_debates_are_those_of_one_process_within_one_limit_on_rate_and_calls(rig, cluster, on_ray):
    rig.seeds(10)
    rig.run("samples=2")
    alone, rig.out = rig.transcripts(), rig.out.with_name("spread")
    rig.calls.clear()
    rig.server.peak_in_flight, rig.server.respond = 0, slowly
    result = rig.run(*on_ray, "samples=2", "concurrency=5", "models.claude.rpm=900")
    assert result.stopped is None
    assert "Ray workers: 2" in rig.listener.news
    assert rig.transcripts() == alone
    assert (result.progress.calls, result.progress.finished) == (len(rig.calls), 20) == (120, 20)
    assert result.progress.spent_usd == pytest.approx(sum(call.cost_usd for call in rig.calls))
    assert rig.server.peak_in_flight <= 5
    times = [call.at for call in rig.calls if not is_critic(call)]
    assert times[-1] - times[0] >= (len(times) - 3) * 60 / 900
    assert not (rig.out / "shards").exists()
    key, logs = rig.server.env["OPENAI_API_KEY"].encode(), Path(cluster.head_node.get_session_dir_path())
    files = [path for folder in (rig.out, logs) for path in folder.rglob("*") if path.is_file()]
    assert not [path for path in files if key in path.read_bytes()]


def test_a_target_with_a_users_checker_and_protocol_starts_the_seeds_that_one_process_would(rig, on_ray):
    rig.seeds(40, checks=[])
    Path("checker.py").write_text("def has_river(answer, row):\n    return 'river' in answer\n")
    Path("once.py").write_text(
        "from sparring import Outcome\n\nasync def once(debate):\n"
        "    await debate.seat('proposer').propose('task')\n    return Outcome.ANSWERED\n"
    )
    rig.server.respond = lambda call: answer(WRONG if seed_number(call) % 3 else RIGHT)
    own = ("task.checker=checker.py:has_river", "protocol=custom", "protocol.function=once.py:once")
    assert rig.run(*on_ray, *own, "target.verified=4").stopped is None
    assert [transcript.seed_id for transcript in rig.transcripts()] == [f"s{n}" for n in range(10)]
    assert len(rig.calls) == 10


def test_a_wrong_key_costs_one_call(rig, on_ray):
    rig.seeds(20)
    rig.server.respond = lambda call: Fault.wrong_key()
    assert "the key in ANTHROPIC_API_KEY was refused" in rig.run(*on_ray).stopped
    assert len(rig.calls) == 1


def test_the_workers_use_up_one_budget_and_one_process_goes_on_from_there(rig, on_ray):
    rig.seeds(40)
    assert "Raise budget.usd" in rig.run(*on_ray, *SHORT, "budget.usd=0.12").stopped
    assert 0.11 < rig.server.billed_usd <= 0.12
    assert rig.run(*SHORT).stopped is None
    assert len(rig.calls) == 40 * 6


def test_a_seed_that_is_always_rejected_is_left_unfinished(rig, on_ray):
    rig.seeds(6)
    rig.server.respond = lambda call: (
        Fault.invalid("no") if seed_number(call) == 4 else honest_critic(call) if is_critic(call) else answer(RIGHT)
    )
    assert "could not be finished" in rig.run(*on_ray).stopped
    assert len(rig.transcripts()) == 5


def test_ctrl_c_lets_every_workers_calls_land(rig, cluster, on_ray):
    rig.seeds(2000)
    rig.server.respond = slowly
    process = rig.start("run", *on_ray, "concurrency=8", start_new_session=True)
    wait_until(lambda: len(rig.calls) > 50 and len(workers(cluster)) == 2)
    os.killpg(process.pid, signal.SIGINT)
    output = process.communicate(timeout=60)[0]
    assert process.returncode == 130, output
    assert rig.stored("count(*) FROM replies") == len(rig.calls)
    assert rig.stored("unanswered_usd FROM run") == 0


def test_killing_a_worker_and_then_the_coordinator_loses_no_stored_reply_and_no_charge(rig, cluster, on_ray):
    rig.seeds(60)
    rig.server.respond = slowly
    process = rig.start("run", *on_ray, "concurrency=4")
    wait_until(lambda: len(rig.calls) > 80 and len(workers(cluster)) == 2)
    workers(cluster)[0][1].kill()
    wait_until(lambda: len(rig.calls) > 280)
    process.kill()
    assert "A Ray worker was lost" in process.communicate()[0]
    wait_until(lambda: not workers(cluster))
    before = stored_replies(rig.out)
    recover(rig.out, rig.listener.tell)
    assert 20 < len(rig.transcripts()) < 60
    calls = len(rig.calls)
    result = rig.run(*on_ray, "ray.workers=3")
    assert result.stopped is None
    assert len(rig.calls) - calls == 60 * 6 - len(before)
    assert calls - len(before) <= 2 + 4  # those in flight at each kill
    assert result.progress.spent_usd >= rig.server.billed_usd - 1e-9


def test_the_run_outlives_a_node(rig, cluster, on_ray):
    rig.seeds(40)
    rig.server.respond = slowly
    process = rig.start("run", *on_ray, "concurrency=4")
    wait_until(lambda: len(rig.calls) > 40 and len(workers(cluster)) == 2)
    cluster.remove_node(workers(cluster)[0][0], allow_graceful=False)
    output = process.communicate(timeout=180)[0]
    assert process.returncode == 0, output
    assert len(rig.transcripts()) == 40
    assert len(rig.calls) <= 40 * 6 + 2


def test_with_no_address_a_cluster_of_its_own_comes_and_goes(rig, monkeypatch):
    monkeypatch.setenv("RAY_AUTH_TOKEN", secrets.token_hex())
    rig.seeds(4)
    process = rig.start("run", "executor=ray", "ray.workers=2")
    wait_until(lambda: rig.calls or process.poll() is not None)
    family = psutil.Process(process.pid).children(recursive=True)
    commands = " ".join(" ".join(child.cmdline()) for child in family)
    listening = {each.laddr.ip for child in family for each in child.net_connections() if each.status == "LISTEN"}
    output = process.communicate(timeout=120)[0]
    assert process.returncode == 0, output
    assert "raylet" in commands
    assert "dashboard.py" not in commands  # it would contact metadata services
    assert listening <= {"127.0.0.1", "::ffff:127.0.0.1", "::1"}
    wait_until(lambda: not any(child.is_running() and child.status() != psutil.STATUS_ZOMBIE for child in family))

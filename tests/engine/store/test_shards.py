"""What a run does with shards and with Ray's settings, short of starting Ray."""

import shutil
import socket
from contextlib import closing

import pytest

from sparring.api.config import compose
from sparring.api.export import ExportSettings, export
from sparring.engine.stop import StopSignal
from sparring.engine.store import shards
from sparring.engine.store.journal import CallKey, CallRecord, Journal
from sparring.engine.store.queue import WorkItem
from sparring.models.interface import Reply
from sparring.records import SparringError, Stop
from sparring.runs.folder import committed_usd
from tests.support.rig import wait_until

ITEMS = [WorkItem(n, f"seed{n // 2}-{n % 2}", n % 2, f'"{n // 2}"') for n in range(6)]


def buy(journal, debate, usd):
    journal.add_record(CallKey(debate, "0", "hash"), "model", CallRecord(Reply("text", "", Stop.END, None), 1, usd, 0))
    journal.commit()


@pytest.fixture
def journal(tmp_path):
    with closing(Journal(tmp_path, StopSignal())) as opened:
        buy(opened, "seed0-1", 1.0)
        yield opened


def test_a_shard_replays_earlier_replies_but_is_charged_only_for_its_own(journal, tmp_path):
    first, second = shards.split(journal, ITEMS, 2)
    with shards.open_shard(first, StopSignal()) as shard:
        assert shard.one("SELECT group_concat(debate) FROM agenda") == "seed0-0,seed0-1,seed2-0,seed2-1"
        shard.index_replies()
        assert (len(shard.records("seed0-1")), shard.spent_usd) == (1, 0)
        shard.add_in_flight(0.5)  # as a killed worker leaves it
        buy(shard, "seed2-0", 2.0)
    assert committed_usd(tmp_path) == 3.5
    shards.merge_shards(journal)
    assert (journal.paid_usd, journal.unanswered_usd, committed_usd(tmp_path)) == (3.0, 0.5, 3.5)
    with pytest.raises(SparringError), shards.open_shard(second, StopSignal()):
        pass


def test_a_merge_that_was_cut_short_is_not_made_twice(journal, tmp_path):
    (folder,) = shards.split(journal, ITEMS, 1)
    with shards.open_shard(folder, StopSignal()) as shard:
        buy(shard, "seed2-0", 2.0)
    shutil.copytree(folder, tmp_path / "copy")
    shards.merge_shards(journal)
    shutil.copytree(tmp_path / "copy", folder)
    shards.merge_shards(journal)
    assert journal.spent_usd == 3.0


def test_a_shard_is_not_taken_from_a_worker_that_still_spends(journal, monkeypatch):
    monkeypatch.setattr(shards, "_LOCK_TIMEOUT_S", 0.05)
    (folder,) = shards.split(journal, ITEMS, 1)
    with shards.open_shard(folder, StopSignal()), pytest.raises(SparringError, match="still holds"):
        shards.merge_shards(journal)


def test_batches_are_refused_before_ray_starts(rig):
    with pytest.raises(SparringError, match="executor=local"):
        rig.run("executor=ray", "models.gpt.batch=true")
    assert not rig.calls


def test_an_address_where_nothing_listens_is_refused_at_once(rig):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(SparringError, match="cannot be reached"):
            rig.run("executor=ray", f"ray.address=127.0.0.1:{unused.getsockname()[1]}")


@pytest.mark.slow
def test_a_killed_run_can_be_exported(rig):
    rig.seeds(3000)
    process = rig.start("run", "concurrency=2")
    wait_until(lambda: len(rig.calls) > 60)
    process.kill()
    process.communicate()
    exported = export(compose("export", [f"runs=[{rig.out}]", "out=exported"], ExportSettings), "sparring export")
    assert exported.summary.debates == rig.stored("count(*) FROM debates") > 0

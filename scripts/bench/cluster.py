"""What Ray's coordinator costs: its CPU for each call, on a head and two worker nodes at 127.0.0.1.

python -m scripts.bench.cluster [DEBATES]

The cost of a call is the slope between a small run and a large one, so that starting Ray is left out.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from unittest.mock import patch

from sparring import executors
from sparring.api import run as runs
from sparring.api.config import compose
from sparring.executors.ray import coordinator
from sparring.runs.settings import RunSettings
from tests.support.rig import Listener, Rig, mend_on_third_try
from tests.support.standin import StandIn

_SMALL = 100


def coordinate(overrides):
    """Runs in a process of its own, whose CPU is then the coordinator's alone, Ray's threads included."""
    seconds = Counter()

    def timed(module, name):
        function = getattr(module, name)

        def wrapper(*arguments):
            started = time.process_time()
            try:
                return function(*arguments)
            finally:
                seconds[name] += time.process_time() - started

        return patch.object(module, name, wrapper)

    settings, started = compose("run", overrides, RunSettings), time.process_time()
    with timed(executors, "_run_logged"), timed(coordinator, "split"), timed(coordinator, "merge_shards"):
        result = runs.run(settings, Listener(), "sparring run")
    if result.stopped:
        sys.exit(result.stopped)
    parts = {
        "while the workers debate": seconds["_run_logged"] - seconds["split"] - seconds["merge_shards"],
        "splitting and merging shards": seconds["split"] + seconds["merge_shards"],
        "seeds, dataset and report": time.process_time() - started - seconds["_run_logged"],
    }
    print(json.dumps([result.progress.calls, parts]))


def measure(server, address, debates):
    with tempfile.TemporaryDirectory() as folder:
        rig = Rig(server, Path(folder))
        rig.seeds(debates)
        overrides = rig.overrides("executor=ray", f"ray.address={address}", "budget.usd=null")
        command = [sys.executable, "-m", "scripts.bench.cluster", "coordinate", *overrides]
        done = subprocess.run(command, env=os.environ | server.env, stdout=subprocess.PIPE, check=True)
    server.calls.clear()
    return json.loads(done.stdout.splitlines()[-1])


def main(debates=5000):
    from tests.support.ray_nodes import three_nodes

    with StandIn(mend_on_third_try) as server, three_nodes() as cluster:
        (few, small), (many, large) = (measure(server, cluster.address, size) for size in (_SMALL, int(debates)))
    print(f"Between {few:,} and {many:,} calls, the coordinator's CPU:")
    costs = {part: (large[part] - small[part]) / (many - few) for part in large}
    for part, cost in (costs | {"in all": sum(costs.values())}).items():
        print(f"  {part:28}{cost * 1e6:7.1f} µs a call; one core is full at {1 / cost:9,.0f} calls a second")


if __name__ == "__main__":
    coordinate(sys.argv[2:]) if sys.argv[1:2] == ["coordinate"] else main(*sys.argv[1:])

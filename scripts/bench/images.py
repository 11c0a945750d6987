"""CPU time and peak memory of a whole run whose seeds each hold an image of 1 MB, against the stand-in.

python -m scripts.bench.images --seeds 200
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

import PIL.Image

from tests.support.rig import CHECKS, right_at_once
from tests.support.standin import Call, StandIn

_SIDE = 577  # noise does not compress, so such a PNG has a million bytes


def write_seeds(folder: Path, count: int) -> None:
    with (folder / "seeds.jsonl").open("w") as file:
        for number in range(count):
            noise = random.Random(number).randbytes(3 * _SIDE**2)
            PIL.Image.frombytes("RGB", (_SIDE, _SIDE), noise).save(folder / f"{number}.png", compress_level=0)
            print(json.dumps({"prompt": "Describe it.", "checks": CHECKS, "image": f"{number}.png"}), file=file)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=200)
    count = parser.parse_args().seeds

    def respond(call: Call) -> str:
        server.calls.clear()  # each holds its image
        return str(right_at_once(call))

    with tempfile.TemporaryDirectory() as name, StandIn(respond) as server:
        folder = Path(name)
        write_seeds(folder, count)
        run = ["run", "proposer=claude", "critic=gpt", "task=file", "task.path=seeds.jsonl", "out=run"]
        run += ["budget.usd=null", "dataset.filters.seeds_per_answer=null", "dataset.filters.seeds_per_opening=null"]
        child = subprocess.Popen([sys.executable, "-m", "sparring", *run], cwd=folder, env=os.environ | server.env)
        _, status, used = os.wait4(child.pid, 0)
        disk = sum(path.stat().st_size for path in (folder / "run").rglob("*")) / 1e6
        cpu, peak = used.ru_utime + used.ru_stime, used.ru_maxrss / 1024
        print(f"status {status}, {cpu:.1f} CPU s, peak memory {peak:.0f} MB, on disk {disk:.0f} MB")


if __name__ == "__main__":
    main()

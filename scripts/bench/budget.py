"""How many of its 64 slots a run fills under the default budget, and what it buys again to do so.

python -m scripts.bench.budget [PYTHON], where PYTHON is the interpreter of another install to measure.
"""

import asyncio
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.support.rig import Rig, mend_on_third_try
from tests.support.standin import Answer, StandIn

LATENCY_S, SIGMA = 1.0, 0.6
DEBATES_BY_MEDIAN_TOKENS = {100: 400, 400: 250, 1500: 70}  # as many as $10 buys with room to spare


def measure(python: str, tokens: int, debates: int) -> str:
    chance, spans = random.Random(0), []

    async def respond(call):
        thinking, started = "x" * int(4 * tokens * chance.lognormvariate(0, SIGMA)), time.monotonic()
        await asyncio.sleep(LATENCY_S * chance.uniform(0.5, 1.5))
        spans.append((started, time.monotonic()))
        return Answer(mend_on_third_try(call), thinking=thinking)

    with StandIn(respond) as server, tempfile.TemporaryDirectory() as folder:
        rig = Rig(server, Path(folder))
        rig.seeds(debates)
        command = [python, "-m", "sparring", "run", *rig.overrides()]
        subprocess.run(command, env=os.environ | server.env, cwd=folder, capture_output=True, check=True)
    first, last = spans[0][0], spans[-1][1]
    middle, half = (first + last) / 2, (last - first) / 4
    busy = sum(max(0, min(end, middle + half) - max(start, middle - half)) for start, end in spans) / (2 * half)
    again = sum(call.cost_usd for call in server.calls if call.answer.cut_off and call.token_limit < 8192)
    return (
        f"median {tokens:,} tokens, {debates} debates: {last - first:.0f} s, {busy:.0f} in flight in the middle half, "
        f"${server.billed_usd:.2f} billed, {again / server.billed_usd:.1%} of it cut off and bought again"
    )


if __name__ == "__main__":
    for median, count in DEBATES_BY_MEDIAN_TOKENS.items():
        print(measure(sys.argv[1] if sys.argv[1:] else sys.executable, median, count), flush=True)

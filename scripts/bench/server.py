"""The stand-in as a lean process of its own. It prints its address, serves until its input closes, prints a tally."""

import asyncio
import gc
import json
import math
import random
import resource
import sys
import time
from functools import partial

from aiohttp import web

from scripts.bench.peers.debate import MODELS
from scripts.bench.workload import TASK, Debaters
from tests.support.standin import StandIn
from tests.support.standin.calls import CHAT

OPEN_FILES = 16_384


class LeanStandIn(StandIn):
    """Keeps no log and refuses nothing: the peers know only older models, and send two user turns in a row."""

    def __init__(self, host, median_s, sigma, turns):
        super().__init__(self._respond, host)
        self.debate_calls = self.other_calls = 0
        self.latency_s = 0.0
        self._median_s, self._sigma, self._turns = median_s, sigma, turns
        self._rng = random.Random(0)
        self._debaters = Debaters()

    def routes(self):
        """From one base URL, datatrove asks for /v1/models and for /chat/completions."""
        return [*super().routes(), web.post("/chat/completions", partial(self.handle, CHAT))]

    def admit(self, call):
        return None

    async def _respond(self, call):
        request = "\n".join(text for _, text in call.messages)
        if not TASK.search(request):  # Curator asks each model for its rate limits
            self.other_calls += 1
            return "Hello."
        self.debate_calls += 1
        if self._median_s:
            latency = self._rng.lognormvariate(math.log(self._median_s), self._sigma)
            self.latency_s += latency
            await asyncio.sleep(latency)
        proposes = call.dialect == "anthropic" or call.model == MODELS[0]
        speak = self._debaters.propose if proposes else self._debaters.criticise
        is_last = sum(role == "assistant" for role, _ in call.messages) >= self._turns // 2 - 1
        text = speak(request, is_last)
        return f"<reply>{text}</reply>" if "<reply>" in call.system else text  # the form that DSPy asks for


def main(host, median_s, sigma, turns):
    hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(OPEN_FILES, hard), hard))
    with LeanStandIn(host, float(median_s), float(sigma), int(turns)) as server:
        gc.freeze()
        started = time.process_time()
        print(server.url, flush=True)
        sys.stdin.read()
    tally = {
        "calls": server.debate_calls,
        "other_calls": server.other_calls,
        "latency_s": server.latency_s,
        "peak_in_flight": server.peak_in_flight,
        "server_cpu_s": time.process_time() - started,
    }
    print(json.dumps(tally))


if __name__ == "__main__":
    main(*sys.argv[1:])

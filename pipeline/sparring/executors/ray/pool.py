"""The run's actors: started once, and replaced when they die."""

import asyncio
import math
import os
import time
from typing import Any

import ray

from sparring.engine.session import Job
from sparring.engine.stop import StopSignal
from sparring.executors.ray.worker import Worker
from sparring.records import SparringError

Actor = Any

_WAIT_FOR_ANY_S, _WAIT_FOR_ALL_S, _LOOK_AGAIN_S = 300, 20, 0.1
_FAILED_STARTS_A_WORKER = 2


class WorkerPool:
    """Ray actors, each with a share of a CPU or a GPU."""

    def __init__(self, job: Job, workers: int | None, stop_signal: StopSignal) -> None:
        resources = ray.cluster_resources()
        needs_gpu = resources.get("GPU") and any(seat_config.spec.is_local for seat_config in job.seats.values())
        places = max(1, int(resources.get("GPU" if needs_gpu else "CPU", 1)))
        self.size = workers or places
        claim = {"num_gpus" if needs_gpu else "num_cpus": math.floor(100 / math.ceil(self.size / places)) / 100}
        self._actor_class = ray.remote(Worker).options(max_concurrency=2, scheduling_strategy="SPREAD", **claim)
        self._variables = _variables_of(job)
        self._stop_signal = stop_signal
        self._failed_starts = 0
        self._started: dict[Actor, asyncio.Future[None]] = {}

    async def wait_ready(self, wanted: int) -> list[Actor]:
        """As many as are ready in good time. Those that wait for room on the cluster may join a later round."""
        waiting_since, patience_s = time.monotonic(), _WAIT_FOR_ALL_S if len(self._started) < wanted else 0
        first_ready_at = math.inf
        while True:
            while len(self._started) < wanted:
                self._start_worker()
            ready, now = self._ready(), time.monotonic()
            first_ready_at = min(first_ready_at, now) if ready else math.inf
            if len(ready) >= wanted or now >= first_ready_at + patience_s:
                self._failed_starts = 0
                return ready[:wanted]
            if not ready and now > waiting_since + _WAIT_FOR_ANY_S:
                raise SparringError(f"Ray found no room for a worker in {_WAIT_FOR_ANY_S} s. See `ray status`.")
            await self._stop_signal.sleep(_LOOK_AGAIN_S)

    def stop(self, actor: Actor) -> None:
        self._started.pop(actor).cancel()
        ray.kill(actor)

    def stop_all(self) -> None:
        for actor in list(self._started):
            self.stop(actor)

    def _start_worker(self) -> None:
        actor: Actor = self._actor_class.remote()
        # Not an argument of the constructor, which Ray would store.
        self._started[actor] = asyncio.ensure_future(actor.take_environment.remote(self._variables))

    def _ready(self) -> list[Actor]:
        for actor, started in list(self._started.items()):
            if started.done() and (error := started.exception()):  # perhaps only because its node went away
                self.stop(actor)
                self._failed_starts += 1
                if self._failed_starts > _FAILED_STARTS_A_WORKER * self.size:
                    raise SparringError(
                        f"Ray's workers cannot start ({last_line(error)}). Install sparring on every node."
                    )
        return [actor for actor, started in self._started.items() if started.done()]


def last_line(error: BaseException) -> str:
    return str(error).strip().rpartition("\n")[2]


def _variables_of(job: Job) -> dict[str, str | None]:
    names = [
        name
        for spec in (seat_config.spec for seat_config in job.seats.values())
        for name in (*spec.provider.key_envs, spec.settings.key_env, spec.provider.base_url_env)
    ]
    return {name: os.environ.get(name) for name in names if name}

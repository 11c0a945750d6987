"""What is measured, and the figures that each scenario is run for."""

from collections.abc import Callable
from typing import NamedTuple

from scripts.bench.contenders import CONTENDERS
from scripts.bench.trial import Load

PIPELINES = ("curator", "datatrove", "dspy")


class Scenario(NamedTuple):
    contenders: tuple[str, ...]
    loads: tuple[Load, ...]
    figures: Callable  # takes sparring's sound trials, and everyone's


def _cpu(ours, trials):
    peers = [trial for trial in trials if trial["contender"] in PIPELINES and trial["debates"] == ours[-1]["debates"]]
    if not peers:
        return {}
    best = min(peers, key=lambda trial: trial["cpu_s"])
    return {f"CPU as a share of the fastest peer's ({best['contender']})": ours[-1]["cpu_s"] / best["cpu_s"]}


def _saturation(ours, trials):
    return {
        f"{trial['contender']}: wall over (total latency / slots)": trial["wall_s"]
        * trial["slots"]
        / trial["latency_s"]
        for trial in trials
    }


def _scale(ours, trials):
    if len(ours) < 2:
        return {}
    small, large = ours[0], ours[-1]
    names = {"debates": "debates", "peak_mb": "peak memory", "cpu_s": "CPU", "wall_s": "wall"}
    return {f"growth in {name}": large[key] / small[key] for key, name in names.items()}


def _wide(ours, trials):
    return {"most calls in flight at the server": ours[-1]["peak_in_flight"]}


SCENARIOS = {
    "cpu": Scenario(tuple(CONTENDERS), (Load(5_000, 64),), _cpu),
    "saturation": Scenario(("sparring", "aiohttp"), (Load(5_000, 256, median_s=0.5, sigma=0.8),), _saturation),
    "scale": Scenario(("sparring",), (Load(10_000, 64, turns=2), Load(100_000, 64, turns=2)), _scale),
    # Replies must be slow for 2,000 calls to be open at once.
    "wide": Scenario(("sparring",), (Load(4_000, 2_000, median_s=3, sigma=0.2, open_files=1_024),), _wide),
}


def figures_of(scenario, trials):
    sound = [trial for trial in trials if not trial["problems"]]
    ours = [trial for trial in sound if trial["contender"] == "sparring"]
    return scenario.figures(ours, sound) if ours else {}

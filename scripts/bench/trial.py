"""One contender, once, against a fresh stand-in."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import asdict, dataclass

from scripts.bench.contenders import OUTPUTS, ROOT
from scripts.bench.measure import measure
from scripts.bench.workload import TURNS, write_seeds
from tests.support.standin.server import environment


@dataclass(frozen=True)
class Load:
    debates: int
    slots: int
    median_s: float = 0.0  # of a lognormal latency
    sigma: float = 0.0
    turns: int = TURNS
    open_files: int | None = None  # the contender's soft limit


def run_trial(contender, load, keep):
    """Measure it, and list under `problems` whatever shows that the work was not all done."""
    version, folder = contender.install(), OUTPUTS / "trials" / contender.name
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    write_seeds(folder / "seeds.jsonl", load.debates)
    result = {"contender": contender.name, "version": version, **asdict(load), **_measured(contender, load, folder)}
    problems = _problems(contender, load, result, folder / "out")
    if problems:
        problems.append(f"see {folder / 'log.txt'}")
    elif not keep:
        shutil.rmtree(folder)
    return {**result, "problems": problems}


def _measured(contender, load, folder):
    pace = map(str, (load.median_s, load.sigma, load.turns))
    serve = [sys.executable, "-m", "scripts.bench.server", contender.host, *pace]
    with subprocess.Popen(serve, cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        url = server.stdout.readline().strip()
        if not url:
            raise SystemExit(f"The stand-in could not start on {contender.host}; its error is above.")
        # Built from nothing, so that no real key, proxy or earlier cache reaches a contender.
        env = {"PATH": os.environ["PATH"], "HOME": str(folder), **contender.env(), **environment(url)}
        command = contender.command(folder / "seeds.jsonl", folder / "out", load)
        usage = measure(list(map(str, command)), env, folder / "log.txt", load.open_files)
        tally, _ = server.communicate()
    if server.returncode:
        raise SystemExit(f"The stand-in could not answer {contender.name}; its error is above.")
    return usage | json.loads(tally)


def _problems(contender, load, result, out):
    if result["exit_status"]:
        return [f"exit status {result['exit_status']}"]
    problems, calls, prompts = [], load.debates * load.turns, contender.whole_debates(out, load.turns)
    if result["calls"] != calls:
        problems.append(f"{result['calls']} calls, not {calls}")
    if not len(prompts) == len(set(prompts)) == load.debates:
        problems.append(f"{len(prompts)} whole debates on {len(set(prompts))} seeds, not {load.debates}")
    return problems

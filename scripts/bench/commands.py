"""Times every interface as a whole process, on a small input and on one ten times as large."""

import json
import multiprocessing
import os
import re
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from scripts.bench.cases import CASES, HOSTED, STORED_DEBATES
from scripts.bench.measure import measure
from scripts.bench.speakers import Speakers
from scripts.bench.workload import Debaters, write_seeds
from tests.support.hub_standin import HubStandIn
from tests.support.standin import StandIn

SEEDS = 20_000


def time_all(only, console):
    with TemporaryDirectory() as scratch, _Forgetful(Speakers()) as models, HubStandIn() as hub:
        env = {"PATH": os.environ["PATH"], "HOME": scratch, **models.env, **hub.env}
        folders = [Path(scratch, name) for name in ("small", "large")]
        # Apart, because a child's peak memory starts from its parent's.
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            pool.apply(_write_seed_files, (folders,))
        console.print(
            f"{'':32}{'size':>22}{'wall s':>8}{'CPU s':>8}{'MB':>6}{'x10: wall s':>13}{'CPU s':>8}{'MB':>6}",
            soft_wrap=True,
        )
        trials = []
        for case in (case for case in CASES if re.search(only, case.name)):
            pair = [
                _trial(case, scale, folder, env)
                for scale, folder in zip((1, 10), folders, strict=True)
                if case.small or scale == 1
            ]
            size = f"{case.small:,} {case.unit}" if case.small else ""
            figures = "     ".join(f"{t['wall_s']:8.1f}{t['cpu_s']:8.1f}{t['peak_mb']:6.0f}" for t in pair)
            console.print(f"{case.name:32}{size:>22}{figures}", soft_wrap=True)
            for problem in (problem for trial in pair for problem in trial["problems"]):
                console.print(f"  does not count: {problem}", style="red")
            trials += pair
    return trials


class _Forgetful(StandIn):
    """It keeps no log of calls, which would grow without end."""

    def admit(self, call):
        self.calls.clear()
        return super().admit(call)


def _trial(case, scale, folder, env):
    log = folder / "log.txt"
    if "stored" in case.arguments and not (folder / "stored").exists():
        settings = f"run {HOSTED} task=file task.path=seeds.jsonl task.count={STORED_DEBATES * scale} out=stored"
        measure([sys.executable, "-m", "sparring", *settings.split()], env, log)
    usage = measure([*case.program, *case.arguments.format(n=case.small * scale).split()], env, log)
    for written in ("out", "outputs"):
        shutil.rmtree(folder / written, ignore_errors=True)
    (folder / "out.jsonl").unlink(missing_ok=True)
    failed = usage["exit_status"] != case.exit_status or "Traceback (most" in log.read_text()
    return {"case": case.name, "size": case.small * scale, **usage, "problems": [log.read_text()[-600:]] * failed}


def _write_seed_files(folders):
    import pandas as pd

    for folder, count in zip(folders, (SEEDS // 10, SEEDS), strict=True):
        folder.mkdir()
        write_seeds(folder / "seeds.jsonl", count)
        speak, table = Debaters(), pd.read_json(folder / "seeds.jsonl", lines=True)
        table["response"] = [speak.propose(prompt, place % 2) for place, prompt in enumerate(table["prompt"])]
        table.to_json(folder / "seeds.jsonl", orient="records", lines=True)
        table.to_json(folder / "seeds.json", orient="records")
        table["checks"] = table["checks"].map(json.dumps)
        table.to_csv(folder / "seeds.csv", index=False)
        table.to_parquet(folder / "seeds.parquet")
        table.to_excel(folder / "seeds.xlsx", index=False)
        for name, row in (("options", _with_options), ("maths", _with_a_fraction), ("code", _with_tests)):
            pd.DataFrame(map(row, range(count))).to_json(folder / f"{name}.jsonl", orient="records", lines=True)


def _with_options(n):
    choices = [str(n + 7 - n % 4 + place) for place in range(4)]
    return {"question": f"What is {n} + 7?", "choices": choices, "answer": n % 4, "response": "The answer is (B)."}


def _with_a_fraction(n):
    response = f"Multiply by the root.\n\n$\\boxed{{\\frac{{{n + 1}}}{{\\sqrt{{2}}}}}}$"
    gold = f"\\frac{{{n + 1}\\sqrt{{2}}}}{{2}}"
    return {"problem": f"Rationalise the quotient of {n + 1} and the root of 2.", "answer": gold, "response": response}


def _with_tests(n):
    checks = [{"kind": "python_tests", "tests": [f"assert add({k}) == {k + n}" for k in range(3)]}]
    code = f"```python\ndef add(x):\n    return x + {n}\n```"
    return {"prompt": f"Write add(x), which adds {n} to x.", "checks": checks, "response": code}

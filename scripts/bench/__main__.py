"""Measure sparring, and other pipelines on the same debates, against a loopback stand-in for the providers."""

import argparse
import json
import os
import platform
from dataclasses import replace
from datetime import date

from rich import box
from rich.console import Console
from rich.table import Table

from scripts.bench import commands
from scripts.bench.contenders import CONTENDERS, OUTPUTS
from scripts.bench.scenarios import SCENARIOS, figures_of
from scripts.bench.trial import run_trial

RESULTS = OUTPUTS / "speed.json"
NAMES = (*SCENARIOS, "commands")
COLUMNS = {
    "debates": "debates",
    "calls": "calls",
    "cpu_s": "CPU s",
    "wall_s": "wall s",
    "peak_mb": "peak MB",
    "server_cpu_s": "server CPU s",
}
console = Console(markup=False, highlight=False)


def _arguments():
    parser = argparse.ArgumentParser(prog="python -m scripts.bench", description=__doc__)
    parser.add_argument("scenarios", nargs="*", help=f"any of {', '.join(NAMES)}; all by default")
    parser.add_argument("--contenders", nargs="+", choices=CONTENDERS, help="in place of the scenario's own")
    parser.add_argument("--debates", nargs="+", type=int, help="one size or several, in place of the scenario's own")
    parser.add_argument("--slots", type=int, help="most calls in flight, in place of the scenario's own")
    parser.add_argument("--keep", action="store_true", help="keep each contender's last files in outputs/bench/trials")
    parser.add_argument("--only", default="", help="of the commands, only those whose name matches this pattern")
    arguments = parser.parse_args()
    if unknown := set(arguments.scenarios) - set(NAMES):
        parser.error(f"no scenario is named {', '.join(sorted(unknown))}; choose from {', '.join(NAMES)}")
    return arguments


def _trials(name, arguments):
    scenario = SCENARIOS[name]
    loads = [replace(scenario.loads[0], debates=size) for size in arguments.debates or ()] or scenario.loads
    for load in loads:
        for contender in arguments.contenders or scenario.contenders:
            console.print(f"{name}: {contender}, {load.debates:,} debates", style="dim")
            yield run_trial(CONTENDERS[contender], replace(load, slots=arguments.slots or load.slots), arguments.keep)


def _number(value, places):
    return f"{value:,}" if isinstance(value, int) else f"{value:,.{places}f}"


def _show(name, trials, figures):
    table = Table(name, box=box.SIMPLE_HEAD)
    for heading in COLUMNS.values():
        table.add_column(heading, justify="right")
    for trial in trials:
        table.add_row(trial["contender"], *(_number(trial[key], 1) for key in COLUMNS))
    console.print(table)
    for label, value in figures.items():
        console.print(f"{label}: {_number(value, 2)}")
    for trial in trials:
        if trial["problems"]:
            console.print(f"{trial['contender']} does not count: {'; '.join(trial['problems'])}", style="red")


def _save(name, trials, figures):
    saved = json.loads(RESULTS.read_text()) if RESULTS.exists() else {}
    machine = {"cores": os.cpu_count(), "platform": platform.platform(), "python": platform.python_version()}
    saved[name] = {"date": str(date.today()), "machine": machine, "figures": figures, "trials": trials}
    RESULTS.write_text(json.dumps(saved, indent=2) + "\n")


def main():
    arguments, failed = _arguments(), False
    for name in arguments.scenarios or NAMES:
        if name == "commands":
            trials, figures = commands.time_all(arguments.only, console), {}
        else:
            trials = list(_trials(name, arguments))
            figures = figures_of(SCENARIOS[name], trials)
            _show(name, trials, figures)
        _save(name, trials, figures)
        failed |= any(trial["problems"] for trial in trials)
    console.print(f"Written to {RESULTS}")
    return int(failed)


if __name__ == "__main__":
    raise SystemExit(main())

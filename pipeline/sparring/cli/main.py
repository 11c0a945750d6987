"""`sparring COMMAND key=value ...`: each command is a Hydra app over `conf/COMMAND.yaml` and `cli/COMMAND.py`."""

import importlib
import sys
from collections.abc import Callable

import hydra
from omegaconf import DictConfig

from sparring.api.config import CONFIG_MODULE, for_hydra
from sparring.cli.terminal import EXIT_INTERRUPTED, say, warn
from sparring.records import SparringError

COMMANDS = {
    "run": "Debate seeds and write transcripts and a dataset. The same command again resumes.",
    "plan": "Pilot a few seeds, and project the run's cost, time and rows.",
    "check": "Grade the `response` column of a seed file.",
    "export": "Build a dataset from stored runs, with no model call.",
    "report": "Compare runs, or the jobs of a sweep, in one HTML page.",
    "push": "Upload a dataset to the Hugging Face Hub.",
    "optimize": "Tune the seats' instructions and demonstrations with a DSPy optimiser.",
    "finetune": "Train a student on a dataset, and score it before and after.",
    "ask": "Debate one query, and stream it to the terminal.",
    "view": "Browse runs and try a live debate, in the browser.",
}
_SWEEP_FLAGS = ("-m", "--multirun")


def main() -> None:
    command, *arguments = sys.argv[1:] or ["--help"]
    if command not in COMMANDS:
        sys.exit(_usage(command))
    statuses = []

    # A job returns its status: an exception would hide the later jobs of a sweep.
    @hydra.main(f"pkg://{CONFIG_MODULE}", command, version_base="1.3")
    def job(config: DictConfig) -> None:
        if EXIT_INTERRUPTED not in statuses:
            statuses.append(_status_of(importlib.import_module(f"sparring.cli.{command}").main, config))

    arguments.sort(key=lambda argument: argument not in _SWEEP_FLAGS)  # Hydra refuses a flag between two settings
    sys.argv = [f"sparring {command}", *map(for_hydra, arguments)]
    try:
        job()
    except KeyboardInterrupt:
        warn("Interrupted. Give the same command again to go on.")
        sys.exit(EXIT_INTERRUPTED)
    sys.exit(max(statuses, default=0))


def _status_of(command: Callable[[DictConfig], int], config: DictConfig) -> int:
    try:
        return command(config)
    except (SparringError, OSError) as error:
        warn(str(error), style="red")
        return 1


def _usage(given: str) -> int:
    asked = given in ("-h", "--help")
    if not asked:
        warn(f"There is no command {given!r}.", style="red")
    say("usage: sparring COMMAND [key=value ...]\n")
    for name, purpose in COMMANDS.items():
        say(f"  {name:10}{purpose}")
    say("\n`sparring COMMAND --help` lists a command's settings.")
    return 0 if asked else 2

"""`sparring COMMAND key=value ...`: each command is a Hydra app over `conf/COMMAND.yaml` and `cli/COMMAND.py`."""

import atexit
import gc
import importlib
import os
import re
import sys
from collections.abc import Callable
from functools import partial

import hydra
from hydra.core.global_hydra import GlobalHydra
from hydra.experimental.callback import Callback
from omegaconf import DictConfig

from sparring.api.config import CONFIG_MODULE, config_errors_explained, for_hydra, require_launcher, typed
from sparring.cli.question import split_questions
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
    "playbook": "Distil a run's checked mistakes into lessons for a seat.",
    "finetune": "Train a student on a dataset, and score it before and after.",
    "ask": "Debate one query, and stream it to the terminal.",
    "view": "Browse runs and try a live debate, in the browser.",
}
_SWEEP_FLAGS = ("-m", "--multirun")
_SWEEP_CALLBACK = f"+hydra.callbacks.sweep._target_={__name__}.SweepCallback"
_HELP_FLAGS = {"-h", "--help"}
_SETTING = re.compile(r"~|[^-][^=]*=")


class _IsSweep(BaseException):
    """Not an Exception, which Hydra would turn into a warning before sweeping by itself."""


class SweepCallback(Callback):
    """Takes a sweep from Hydra, whose own sweeper would keep no budget and would stop at the first error."""

    def on_multirun_start(self, config: DictConfig, **_: object) -> None:
        raise _IsSweep(config, GlobalHydra.instance().config_loader())


def main() -> None:
    # Searching the imported libraries for garbage, as they load and again at exit, is a fifth of a short command.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    command, *arguments = sys.argv[1:] or ["--help"]
    if command not in COMMANDS:
        sys.exit(_usage(command))
    given: dict[str, list[str]] = {}
    if command == "ask":  # a question is free text, which Hydra must never see
        given["questions"], arguments = split_questions(arguments)
    if _HELP_FLAGS.intersection(arguments):  # Hydra's own help takes twice as long, to list what it does not show
        say(f"usage: sparring {command} [key=value ...] [-m] [--cfg job]\n\n{COMMANDS[command]}\n")
        say(f"The settings and their current values, which conf/{command}.yaml explains:\n")
        arguments = [*(each for each in arguments if each not in {*_HELP_FLAGS, *_SWEEP_FLAGS}), "--cfg=job"]
    sys.argv = [f"sparring {command}", *_for_hydra(arguments)]
    try:
        sys.exit(_reported(partial(_dispatch, command, partial(_perform, command, given))))
    except KeyboardInterrupt:
        warn("Interrupted. Give the same command again to go on.")
        sys.exit(EXIT_INTERRUPTED)


def _for_hydra(arguments: list[str]) -> list[str]:
    """Settings go first, as Hydra refuses a flag between two of them."""
    sweeping = any(flag in arguments for flag in _SWEEP_FLAGS)
    ordered = sorted(arguments, key=lambda argument: not _SETTING.match(argument))
    return [_SWEEP_CALLBACK, *(for_hydra(argument, sweeping=sweeping) for argument in ordered)]


def _perform(command: str, given: dict[str, list[str]], config: DictConfig) -> int:
    perform: Callable[..., int] = importlib.import_module(f"sparring.cli.{command}").main
    return perform(typed(config, perform.__annotations__["settings"]), **given)


def _dispatch(command: str, perform: Callable[[DictConfig], int]) -> int:
    require_launcher(sys.argv)

    @hydra.main(f"pkg://{CONFIG_MODULE}", command, version_base="1.3")
    def job(config: DictConfig) -> None:
        sys.exit(_reported(partial(perform, config)))

    os.environ["HYDRA_FULL_ERROR"] = "1"  # so that Hydra raises its errors, in place of printing a traceback
    try:
        with config_errors_explained():
            job()
    except _IsSweep as found:
        from sparring.cli import sweep
        from sparring.sweeps.grid import Grid

        return sweep.main(command, perform, Grid(*found.args))
    return 0


def _reported(work: Callable[[], int]) -> int:
    try:
        return work()
    except (SparringError, OSError) as error:
        warn(str(error), style="red")
        return 1


def _usage(given: str) -> int:
    asked = given in _HELP_FLAGS
    if not asked:
        warn(f"There is no command {given!r}.", style="red")
    say("usage: sparring COMMAND [key=value ...]\n")
    for name, purpose in COMMANDS.items():
        say(f"  {name:10}{purpose}")
    say("\n`sparring COMMAND --help` lists a command's settings.")
    return 0 if asked else 2

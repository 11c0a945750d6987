"""Cross-model debates, verified by checkers, written as training data."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sparring.curate.examples import load_trainset, metric
    from sparring.curate.rewards import reward
    from sparring.library import ask, ask_async, check, export, plan, push, run, run_async, sweep
    from sparring.protocols import Debate
    from sparring.records import Outcome, SparringError, Transcript

__all__ = [
    "Debate",
    "Outcome",
    "SparringError",
    "Transcript",
    "ask",
    "ask_async",
    "check",
    "export",
    "load_trainset",
    "metric",
    "plan",
    "push",
    "reward",
    "run",
    "run_async",
    "sweep",
]

_HOMES = {
    "library": ("ask", "ask_async", "check", "export", "plan", "push", "run", "run_async", "sweep"),
    "curate.examples": ("load_trainset", "metric"),
    "curate.rewards": ("reward",),
    "protocols": ("Debate",),
    "records": ("Outcome", "SparringError", "Transcript"),
}


def __getattr__(name: str) -> object:
    """Each name loads on first use, because DSPy takes seconds to import."""
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"sparring.{home}"), name)
    raise AttributeError(f"module 'sparring' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})

"""Cross-model debates, verified by checkers, written as training data."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sparring.api.library import ask, ask_async, run, run_async
    from sparring.curate.examples import load_trainset, metric
    from sparring.curate.rewards import reward
    from sparring.protocols import Debate
    from sparring.records import Outcome, SparringError, Transcript

__all__ = [
    "Debate",
    "Outcome",
    "SparringError",
    "Transcript",
    "ask",
    "ask_async",
    "load_trainset",
    "metric",
    "reward",
    "run",
    "run_async",
]

_HOMES = {
    "api.library": ("ask", "ask_async", "run", "run_async"),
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

"""Cross-model debates, verified by checkers, written as training data."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sparring.curate.examples import load_trainset, metric
    from sparring.curate.rewards import reward

__all__ = ["load_trainset", "metric", "reward"]

_HOMES = {"load_trainset": "curate.examples", "metric": "curate.examples", "reward": "curate.rewards"}


def __getattr__(name: str) -> object:
    """Each name loads on first use, because DSPy takes seconds to import."""
    if name not in _HOMES:
        raise AttributeError(f"module 'sparring' has no attribute {name!r}")
    return getattr(import_module(f"sparring.{_HOMES[name]}"), name)

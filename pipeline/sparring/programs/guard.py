"""Stops a program from calling a model of its own, which neither the budget nor the journal would see."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from dspy.utils.callback import BaseCallback, register_callback, unregister_callback

from sparring.models.dspy_lm import is_ours
from sparring.programs.host import Halt
from sparring.records import SparringError


class OwnModel(SparringError):
    """A program called a model other than its seat's."""


class _Guard(BaseCallback):  # type: ignore[misc]
    """It covers the whole process, because nothing tells which threads a program has started."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.holders = 0
        self.refusal: str | None = None

    def on_lm_start(self, call_id: str, instance: Any, inputs: dict[str, Any]) -> None:
        if not is_ours(instance):
            self.refusal = (
                f"The program calls {instance.model} by itself, which neither the budget nor the journal would "
                "see. Take that model out of it: the seat supplies one."
            )
            raise Halt(OwnModel(self.refusal))


_guard = _Guard()


@contextmanager
def only_our_models() -> Iterator[None]:
    """Raises OwnModel if another model was called meanwhile, whatever the program made of the refusal."""
    with _guard.lock:
        if not _guard.holders:
            _guard.refusal = None
            register_callback(_guard)
        _guard.holders += 1
    try:
        yield
    finally:
        with _guard.lock:
            _guard.holders -= 1
            if not _guard.holders:
                unregister_callback(_guard)
            refusal = _guard.refusal
        if refusal:
            raise OwnModel(refusal) from None

"""DSPy's settings for the length of one turn. They follow a program into the threads that it starts."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import dspy
from dspy import lm15
from dspy.predict import best_of_n, refine
from dspy.utils.callback import BaseCallback

from sparring.models.dspy_lm import dspy_lm
from sparring.models.interface import Reply, Request
from sparring.models.settings import ModelSpec
from sparring.programs.stage import Halt, Scene, Stage
from sparring.records import SparringError, Stop


@dataclass(frozen=True)
class Scope:
    stage: Stage
    scene: Scene


@contextmanager
def scoped(stage: Stage, scene: Scene, spec: ModelSpec) -> Iterator[None]:
    def ask(request: Request) -> Reply:
        reply = stage.ask(request)
        if reply.stop is not Stop.END:  # DSPy would read an answer out of half a reply
            raise lm15.ProviderError(f"the reply stopped as {reply.stop}")
        return reply

    model = dspy_lm(spec, ask)
    with dspy.context(
        sparring=Scope(stage, scene),
        lm=model,
        # DSPy's default adapter is XML, in which <answer> and <finding> would be taken for fields.
        adapter=dspy.ChatAdapter(),
        callbacks=[_OnlyOurModel(model.engine)],
        trace=[],
        disable_history=True,
        allow_tool_async_sync_conversion=True,
        send_stream=None,
    ):
        yield


def current() -> Scope:
    scope: Scope = dspy.settings.sparring
    return scope


def latest_thought() -> str:
    """Why the program is about to use a tool."""
    prediction = dspy.settings.trace[-1][2] if dspy.settings.trace else {}
    return str(prediction.get("next_thought") or prediction.get("reasoning") or "")


class _OnlyOurModel(BaseCallback):  # type: ignore[misc]
    def __init__(self, engine: object) -> None:
        self._engine = engine

    def on_lm_start(self, call_id: str, instance: Any, inputs: dict[str, Any]) -> None:
        if instance.engine is not self._engine:
            raise Halt(
                SparringError(
                    f"The program calls {instance.model} by itself, which neither the budget nor the journal would "
                    "see. Take that model out of it: the seat supplies one."
                )
            )


def _is_outside_a_turn(_: object = None) -> bool:
    return dspy.settings.get("sparring") is None


def _print_outside_a_turn(*values: object) -> None:
    if _is_outside_a_turn():
        print(*values)


# DSPy logs and prints its troubles with the model's raw text in them. In a turn they are in the transcript instead.
for _handler in logging.getLogger("dspy").handlers:
    _handler.addFilter(_is_outside_a_turn)
refine.print = best_of_n.print = _print_outside_a_turn

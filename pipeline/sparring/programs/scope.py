"""DSPy's settings for the length of one turn. They follow a program's modules into the threads that it starts."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Self

import dspy
from dspy import lm15
from dspy.dsp.utils.settings import main_thread_config
from dspy.predict import best_of_n, refine
from dspy.utils.callback import BaseCallback

from sparring.models.dspy_lm import dspy_lm
from sparring.models.interface import Reply, Request
from sparring.models.settings import ModelSpec
from sparring.programs.host import ProgramHost, TurnInput
from sparring.records import Stop
from sparring.records.extras import require


@dataclass(frozen=True)
class Scope:
    """What a program's tools and rewards need to know of the current turn."""

    host: ProgramHost
    turn_input: TurnInput
    tool_seconds: float


@contextmanager
def scoped(module: Any, scope: Scope, spec: ModelSpec, *callbacks: BaseCallback) -> Iterator[None]:
    """`module` is the turn's own copy."""

    def ask(request: Request) -> Reply:
        reply = scope.host.ask(request)
        if reply.stop is not Stop.END:  # DSPy would read an answer out of half a reply
            raise lm15.ProviderError(f"the reply stopped as {reply.stop}")
        return reply

    settings = {
        "sparring": scope,
        "lm": dspy_lm(spec, ask),
        "adapter": _SeatAdapter(),
        "callbacks": [*callbacks],
        "interpreter_factory": lambda: sandbox()(),
        "disable_history": True,
        "allow_tool_async_sync_conversion": True,
        "send_stream": None,
    }
    for _, part in module.named_sub_modules():
        part.callbacks = [*getattr(part, "callbacks", ()), _IntoThreads(settings)]
    with dspy.context(**settings, trace=[]):
        yield


@contextmanager
def default_model_kept() -> Iterator[None]:
    """Undoes a file's `dspy.configure(lm=...)`, or a thread that its program starts could spend unseen on that."""
    model = main_thread_config["lm"]
    try:
        yield
    finally:
        main_thread_config["lm"] = model


def sandbox() -> Any:
    require("dspy_monty_interpreter", "rlm")
    from sparring.programs.sandbox import Sandbox

    return Sandbox


def current() -> Scope:
    scope: Scope = dspy.settings.sparring
    return scope


def latest_thought() -> str:
    """Why the program is about to use a tool."""
    prediction = dspy.settings.trace[-1][2] if dspy.settings.trace else {}
    return str(prediction.get("next_thought") or prediction.get("reasoning") or "")


class _IntoThreads(BaseCallback):  # type: ignore[misc]
    """A plain thread starts without the turn's settings, so a module that is called in one enters them itself."""

    def __init__(self, settings: dict[str, Any]) -> None:
        self._settings = settings
        self._entered: dict[str, ExitStack] = {}

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def on_module_start(self, call_id: str, instance: Any, inputs: dict[str, Any]) -> None:
        if _is_outside_a_turn():
            self._entered.setdefault(call_id, ExitStack()).enter_context(dspy.context(**self._settings, trace=[]))

    def on_module_end(self, call_id: str, outputs: Any, exception: BaseException | None = None) -> None:
        if entered := self._entered.pop(call_id, None):
            entered.close()


class _SeatAdapter(dspy.ChatAdapter):  # type: ignore[misc]
    """DSPy's default format is XML, in which <answer> and <finding> would be taken for fields."""

    def format_system_message(self, signature: Any) -> str:
        return _system_message(_SignatureKey(signature))


class _SignatureKey:
    """DSPy derives a new signature for each call, so equal ones are told by their content."""

    def __init__(self, signature: Any) -> None:
        self.signature = signature
        fields = signature.fields.items()
        self._content = signature.instructions, [(name, field.asdict()) for name, field in fields]

    def __hash__(self) -> int:
        return hash(self._content[0])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _SignatureKey) and self._content == other._content


# Writing the JSON schemas in it anew is a fifth of a tool user's CPU.
@lru_cache(maxsize=64)
def _system_message(key: _SignatureKey) -> str:
    return str(dspy.ChatAdapter().format_system_message(key.signature))


def _is_outside_a_turn(_: object = None) -> bool:
    return dspy.settings.get("sparring") is None


def _print_outside_a_turn(*values: object) -> None:
    if _is_outside_a_turn():
        print(*values)


# DSPy logs and prints its troubles with the model's raw text in them. In a turn they are in the transcript instead.
for _handler in logging.getLogger("dspy").handlers:
    _handler.addFilter(_is_outside_a_turn)
refine.print = best_of_n.print = _print_outside_a_turn

import asyncio
from functools import lru_cache
from typing import Any, NamedTuple

import dspy
import msgspec
from dspy.utils.callback import BaseCallback

from sparring.models.settings import ModelSpec
from sparring.programs.building import Builder, take_over
from sparring.programs.fields import input_names, inputs_of, is_async_only, reply_of, signature_for
from sparring.programs.guard import OwnModel, only_our_models
from sparring.programs.host import Halt, ProgramHost, ProgramOutput, TurnInput
from sparring.programs.scope import Scope, sandbox, scoped
from sparring.programs.settings import ProgramSettings
from sparring.programs.tools import SeatTool, UnknownTools, schemas_of
from sparring.records import SparringError
from sparring.records.digest import digest
from sparring.records.secrets import redacted

_MADE_IN_A_THREAD = (
    "A thread of the program calls a module that is no part of it. Make that module in its __init__, "
    "or use dspy.Parallel."
)


class _Built(NamedTuple):
    module: Any
    inputs: list[str]
    schemas: dict[str, Any]  # of its tools, by name


class Program:
    """A DSPy module in a seat: a fresh copy of it takes each turn."""

    def __init__(self, settings: ProgramSettings) -> None:
        """Raises SparringError for whatever is wrong with it, before any call."""
        self.settings = settings
        self._built = lru_cache(maxsize=64)(self._build)
        with only_our_models():
            self._builder = Builder(settings)
            self.reads_context = "context" in self._built("", self._builder.explores).inputs

    def __reduce__(self) -> tuple[type, tuple[ProgramSettings]]:
        return Program, (self.settings,)

    def identity(self) -> dict[str, Any]:
        return {**msgspec.to_builtins(self.settings), "files": digest(self._builder.sources)[:8]}

    def execute(self, host: ProgramHost, turn_input: TurnInput, spec: ModelSpec) -> ProgramOutput:
        """Blocks, and raises whatever the module raises."""
        try:
            with only_our_models():
                return self._execute(host, turn_input, spec)
        except OwnModel as error:
            raise Halt(error) from None

    def _execute(self, host: ProgramHost, turn_input: TurnInput, spec: ModelSpec) -> ProgramOutput:
        built = self._built(turn_input.request.system, self._builder.explores and turn_input.context is not None)
        module = built.module.deepcopy()
        inputs = inputs_of(
            turn_input, built.inputs, turn_input.seed_system if self._builder.keeps_instructions else None
        )
        late = _LateModules(built.schemas)
        with scoped(module, Scope(host, turn_input, self.settings.max_tool_seconds), spec, late, UnknownTools()):
            try:
                prediction = asyncio.run(module.acall(**inputs)) if is_async_only(module) else module(**inputs)
            except ValueError as error:
                if str(error).startswith("No LM is loaded"):  # DSPy's own advice, to configure one, would not help
                    raise Halt(SparringError(_MADE_IN_A_THREAD)) from None
                raise
        tools = msgspec.json.encode([*late.schemas.values()]).decode() if late.schemas else None
        return ProgramOutput(redacted(reply_of(prediction, turn_input)), tools)

    def _build(self, instruction: str, with_context: bool) -> _Built:
        module = self._builder.build(signature_for(instruction, with_context=with_context))
        schemas: dict[str, Any] = {}
        for _, part in module.named_sub_modules():
            schemas |= _schemas_in(part)
        return _Built(module, input_names(module), schemas)


class _LateModules(BaseCallback):  # type: ignore[misc]
    """Takes over the tools of a module that the program makes during its turn, and adds their schemas."""

    def __init__(self, schemas: dict[str, Any]) -> None:
        self.schemas = dict(schemas)

    def on_module_start(self, call_id: str, instance: Any, inputs: dict[str, Any]) -> None:
        if isinstance(instance, dspy.ReAct | dspy.RLM):
            if not all(isinstance(tool, SeatTool) for tool in instance.tools.values()):
                take_over(instance)
            self.schemas |= _schemas_in(instance)


def _schemas_in(part: Any) -> dict[str, Any]:
    if isinstance(part, dspy.ReAct):
        return {schema["function"]["name"]: schema for schema in schemas_of(part.tools)}
    return {"python": sandbox().schema(part.tools)} if isinstance(part, dspy.RLM) else {}

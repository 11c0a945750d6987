"""Makes a DSPy tool count against the turn's limit and go through the journal."""

import json
from concurrent.futures import wait
from typing import Any

import dspy
import msgspec
from dspy.utils.callback import BaseCallback

from sparring.models.interface import encodable
from sparring.programs.host import in_thread
from sparring.programs.scope import current, latest_thought
from sparring.records import Step
from sparring.records.secrets import redacted, redacted_error

_LONGEST_RESULT = 20_000
_SUBMIT = "submit"  # ReAct's own, with which it ends
_encode = msgspec.json.Encoder(enc_hook=str).encode


class SeatTool(dspy.Tool):  # type: ignore[misc]
    """An error comes back as its message alone: DSPy would send the model a traceback, with this machine's paths."""

    def __call__(self, **arguments: Any) -> Any:
        if self.name == _SUBMIT:
            try:
                return super().__call__(**arguments)
            except Exception as error:
                return _message_of(error)
        given = _encode(arguments).decode()
        step = current().host.use_tool(self.name, given, latest_thought(), lambda: self._in_time(arguments))
        return step.result if step.failed else msgspec.json.decode(step.result)

    async def acall(self, **arguments: Any) -> Any:
        return self(**arguments)

    def _in_time(self, arguments: dict[str, Any]) -> tuple[str, bool]:
        outcome, seconds = in_thread(lambda: self._outcome(arguments)), current().tool_seconds
        if not wait([outcome], seconds).done:
            return f"Error: the tool gave no result within {seconds:g} s.", True
        return outcome.result()

    def _outcome(self, arguments: dict[str, Any]) -> tuple[str, bool]:
        try:
            text = redacted(_encode(super().__call__(**arguments)).decode())
        except (Exception, SystemExit) as error:
            return _message_of(error), True
        if len(text) > _LONGEST_RESULT:
            return f"Error: the result has {len(text):,} characters, and at most {_LONGEST_RESULT:,} fit.", True
        return text, False


class UnknownTools(BaseCallback):  # type: ignore[misc]
    """Notes each call of a tool that is not there as a failed step. ReAct answers those itself, and runs nothing."""

    def on_module_end(self, call_id: str, outputs: Any, exception: BaseException | None = None) -> None:
        trace = dspy.settings.trace
        if not trace or trace[-1][2] is not outputs:
            return
        offered = {tool.name for tool in trace[-1][1].get("tools") or () if isinstance(tool, SeatTool)}
        for call in outputs.tool_calls.tool_calls if _SUBMIT in offered else ():
            if call.name not in offered:
                name, given = encodable(call.name), encodable(json.dumps(call.args, ensure_ascii=False))
                current().host.note(Step("tool", name, given, f"Unknown tool: {name}", latest_thought(), failed=True))


def _message_of(error: BaseException) -> str:
    """A file that could not be opened is left unnamed: the message goes to the provider and into the transcript."""
    cause = error.strerror if isinstance(error, OSError) and error.strerror else error
    return encodable(redacted_error(f"Error: {type(error).__name__}: {cause}")[:_LONGEST_RESULT])


def seated(tools: dict[str, Any]) -> dict[str, SeatTool]:
    return {
        name: SeatTool(tool.func, tool.name, tool.desc, tool.args, tool.arg_types, tool.arg_desc)
        for name, tool in tools.items()
    }


def schemas_of(tools: dict[str, Any]) -> list[dict[str, Any]]:
    """In the form that chat templates take."""
    return [
        function_schema(name, tool.desc or "", tool.args, [arg for arg, s in tool.args.items() if "default" not in s])
        for name, tool in tools.items()
        if name != _SUBMIT
    ]


def function_schema(name: str, description: str, arguments: dict[str, Any], required: list[str]) -> dict[str, Any]:
    parameters = {"type": "object", "properties": arguments, "required": required}
    return {"type": "function", "function": {"name": name, "description": description, "parameters": parameters}}

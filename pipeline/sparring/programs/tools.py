"""Makes a DSPy tool count against the turn's limit and go through the journal."""

from typing import Any

import dspy
import msgspec

from sparring.programs.scope import current, latest_thought

_LONGEST_RESULT = 20_000
_SUBMIT = "submit"  # ReAct's own, with which it ends
_encode = msgspec.json.Encoder(enc_hook=str).encode


class SeatTool(dspy.Tool):  # type: ignore[misc]
    """An error comes back as its message alone: DSPy would send the model a traceback, with this machine's paths."""

    def __call__(self, **arguments: Any) -> Any:
        if self.name == _SUBMIT:
            return self._outcome(arguments)[0]
        given = _encode(arguments).decode()
        step = current().stage.use_tool(self.name, given, latest_thought(), lambda: self._encoded(arguments))
        return step.result if step.failed else msgspec.json.decode(step.result)

    async def acall(self, **arguments: Any) -> Any:
        return self(**arguments)

    def _encoded(self, arguments: dict[str, Any]) -> tuple[str, bool]:
        result, failed = self._outcome(arguments)
        text = result if failed else _encode(result).decode()
        if len(text) > _LONGEST_RESULT:
            return f"Error: the result has {len(text):,} characters, and at most {_LONGEST_RESULT:,} fit.", True
        return text, failed

    def _outcome(self, arguments: dict[str, Any]) -> tuple[Any, bool]:
        try:
            return super().__call__(**arguments), False
        except (Exception, SystemExit) as error:
            return f"Error: {type(error).__name__}: {error}", True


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

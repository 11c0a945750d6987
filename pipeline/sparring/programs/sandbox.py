from datetime import datetime
from typing import Any

import msgspec
from dspy import CodeExecutionError, FinalOutput
from dspy_monty_interpreter import MontyInterpreter

from sparring.programs.scope import current, latest_thought
from sparring.programs.tools import function_schema
from sparring.records import Step

_CPU_SECONDS, _MEMORY_BYTES = 10, 512 << 20
_LONGEST_RESULT = 10_000
_PURPOSE = (
    "Run Python in a session that keeps its variables. The task is in `message`, and its document, if it has one, in "
    "`context`. Print what you want to see, and call SUBMIT(reply) when you have the answer. llm_query(prompt) and "
    "llm_query_batched(prompts) ask a model."
)


class Sandbox(MontyInterpreter):  # type: ignore[misc]
    """Where model-written code runs: Monty, in a process of its own, with no files, network or environment."""

    @staticmethod
    def schema(tools: dict[str, Any]) -> dict[str, Any]:
        """Names whatever the code may call, so that a row teaches no function that its prompt lacks."""
        own = (f"{name}({', '.join(tool.args)}): {tool.desc}" for name, tool in tools.items())
        return function_schema("python", " ".join([_PURPOSE, *own]), {"code": {"type": "string"}}, ["code"])

    def __init__(self) -> None:
        super().__init__(
            resource_limits={"max_feed_duration_secs": _CPU_SECONDS, "max_memory": _MEMORY_BYTES},
            # A resumed turn runs its code again, and must print the same to find its stored replies.
            os_policy={"datetime": datetime(2000, 1, 1), "random_start": {"seed": 0}},
            max_processes=1,
        )

    def execute(self, code: str, variables: dict[str, Any] | None = None) -> Any:
        if any(name.startswith("__dspy") for name in variables or ()):
            raise CodeExecutionError("sub-agents do not run in this sandbox")
        thought = latest_thought()
        try:
            result = super().execute(code, variables)
        except (CodeExecutionError, SyntaxError) as error:
            _note(code, f"Error: {error}", thought, failed=True)
            raise
        _note(code, "Submitted." if isinstance(result, FinalOutput) else str(result or ""), thought, failed=False)
        return result


def _note(code: str, result: str, thought: str, *, failed: bool) -> None:
    if len(result) > _LONGEST_RESULT:  # as RLM shows it to the model
        half = _LONGEST_RESULT // 2
        result = f"{result[:half]}\n... ({len(result) - _LONGEST_RESULT:,} characters omitted) ...\n{result[-half:]}"
    given = msgspec.json.encode({"code": code}).decode()
    current().host.note(Step("tool", "python", given, result, thought, failed))

"""DSPy's chat format. Its default is XML, in which <answer> and <finding> would be taken for fields."""

from functools import lru_cache
from typing import Any

import dspy


class SeatAdapter(dspy.ChatAdapter):  # type: ignore[misc]
    def format_system_message(self, signature: Any) -> str:
        return _system_message(_Alike(signature))


class _Alike:
    """DSPy derives a new signature for each call, so equal ones are told by their content."""

    def __init__(self, signature: Any) -> None:
        self.signature = signature
        fields = signature.fields.items()
        self._content = signature.instructions, [(name, field.asdict()) for name, field in fields]

    def __hash__(self) -> int:
        return hash(self._content[0])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Alike) and self._content == other._content


# Writing the JSON schemas in it anew is a fifth of a tool user's CPU.
@lru_cache(maxsize=64)
def _system_message(alike: _Alike) -> str:
    return str(dspy.ChatAdapter().format_system_message(alike.signature))

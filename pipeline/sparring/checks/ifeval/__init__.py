"""IFEval's 25 instruction types, judged as its reference judges them in strict mode."""

from collections.abc import Iterator
from typing import Any

from sparring.checks.base import Check, Fault, Form, build, kind, suggestion
from sparring.checks.ifeval import content, language, layout  # noqa: F401
from sparring.checks.ifeval.instruction import INSTRUCTIONS, Instruction
from sparring.checks.once import once
from sparring.checks.text import Text
from sparring.records import SparringError


def is_lacking(spec: dict[str, Any]) -> bool:
    """Whether the check names an instruction of another set, such as IFBench, which only a user's checker can judge."""
    name = spec.get("instruction")
    return spec.get("kind") == "ifeval" and isinstance(name, str) and name not in INSTRUCTIONS


@kind
class Ifeval(Check, frozen=True):
    """The whole reply follows one IFEval instruction."""

    instruction: str
    arguments: dict[str, Any] = {}  # noqa: RUF012
    form = Form.WHOLE

    def __post_init__(self) -> None:
        if self.instruction not in INSTRUCTIONS:
            hint = suggestion(self.instruction, list(INSTRUCTIONS))
            raise SparringError(f"There is no IFEval instruction {self.instruction!r}. {hint}")
        _ = self.rule

    @once
    def rule(self) -> Instruction:
        return build(INSTRUCTIONS[self.instruction], self.arguments, f"The instruction {self.instruction}")

    @property
    def name(self) -> str:
        return self.instruction

    @property
    def isolated(self) -> bool:
        return self.rule.isolated

    def warm_up(self) -> None:
        self.rule.warm_up()

    def faults(self, text: Text) -> Iterator[Fault]:
        return self.rule.faults(text)

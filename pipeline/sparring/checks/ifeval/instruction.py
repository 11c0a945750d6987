from collections.abc import Callable, Iterator
from typing import Literal, TypeVar

from sparring.checks.base import Check, Fault
from sparring.checks.findings import amount
from sparring.checks.text import Text

Relation = Literal["less than", "at least"]


class Instruction(Check, frozen=True):
    """One instruction type. Its fields are named as in IFEval's `kwargs`."""

    def problem(self, reply: str) -> str | None:
        raise NotImplementedError

    def faults(self, text: Text) -> Iterator[Fault]:
        if problem := self.problem(text.raw):
            yield Fault(problem)


INSTRUCTIONS: dict[str, type[Instruction]] = {}
InstructionT = TypeVar("InstructionT", bound=Instruction)


def instruction(name: str) -> Callable[[type[InstructionT]], type[InstructionT]]:
    def register(rule: type[InstructionT]) -> type[InstructionT]:
        INSTRUCTIONS[name] = rule
        return rule

    return register


def miscount(found: int, unit: str, relation: Relation | Literal["exactly"], bound: int) -> str | None:
    met = {"less than": found < bound, "at least": found >= bound, "exactly": found == bound}[relation]
    return None if met else f"it has {amount(found, unit)}; it needs {relation} {bound}"

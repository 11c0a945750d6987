"""Comparison with a gold number."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Annotated

from msgspec import Meta

from sparring.checks.base import Fault, Form, kind
from sparring.checks.gold import WRONG, InContext
from sparring.checks.numbers import Quantity, bare_quantity, quantities, stated_quantity
from sparring.checks.once import once
from sparring.checks.text import Text
from sparring.checks.units import Unit, conversions, units_asked, units_in

_NO_NUMBER = Fault("the answer needs to be a single number, in digits", unread=True)
_OTHER_FORM = Fault("the answer needs to be a single number, in the unit and to the precision asked for", unread=True)


@kind
class Number(InContext, frozen=True):
    """The answer is the gold number."""

    tolerance: Annotated[float, Meta(ge=0, le=1e300)] = 0
    form = Form.NUMBER

    def __post_init__(self) -> None:
        _ = self.wanted

    @once
    def wanted(self) -> Quantity:
        if (quantity := bare_quantity(self.gold)) is None:
            raise ValueError("the gold answer is not a number")
        return quantity

    def faults(self, text: Text) -> Iterator[Fault]:
        stated = stated_quantity(text.raw, self.question)
        if stated is None:
            yield _NO_NUMBER
        elif self._is_gold(stated.value):
            if stated.unit and (fault := unit_fault(stated.unit, self.wanted.unit, self.question, self._worked_in)):
                yield fault
        elif not self._is_gold_as_percentage(stated):
            in_words = stated.value == -self.wanted.value and " of " in text.raw  # "a loss of 5" for -5
            yield _OTHER_FORM if in_words or any(map(self._may_be_gold, [stated, *quantities(text.raw)])) else WRONG

    @once
    def _worked_in(self) -> set[Unit]:
        """The units that a worked gold gives its result in."""
        return {found.unit for found in quantities(self.answer) if found.unit and found.value == self.wanted.value}

    def _is_gold(self, value: Fraction) -> bool:
        return value == self.wanted.value or abs(value - self.wanted.value) <= Fraction(str(self.tolerance))

    def _is_gold_as_percentage(self, stated: Quantity) -> bool:
        """62.5% is 5/8, unless the gold may itself be a percentage."""
        if stated.unit is None or stated.unit.measures != "share" or self.wanted.unit:
            return False
        return self._is_gold(stated.size) and stated.unit not in units_in(self.question)

    def _may_be_gold(self, stated: Quantity) -> bool:
        """Whether rounding or a change of unit would explain the difference."""
        wanted = self.wanted
        values = conversions(stated.value, stated.unit) if stated.unit else set()
        if stated.unit is None and ("%" in self.gold or "percent" in self.question):
            values.add(stated.value * 100)
        if stated.step and stated.unit:  # 2.67 hours for 160 minutes
            margins = [(value, value * stated.step / stated.value) for value in values if value]
        else:
            margins = [(value, Fraction(0)) for value in values]
        margins.append((stated.value, stated.step))
        return any(abs(value - wanted.value) <= max(step, wanted.step) / 2 for value, step in margins)


def unit_fault(given: Unit, gold: Unit | None, question: str, also_right: set[Unit]) -> Fault | None:
    """What is amiss with the right digits in this unit."""
    if gold:
        if given.name == gold.name and given.power in (gold.power, 1):
            return None
        return WRONG if given.measures == gold.measures else _OTHER_FORM
    asked = {unit.name for unit in units_asked(question) if unit.measures == given.measures}
    if given.name in asked or given.name in (unit.name for unit in also_right):
        return None
    if asked:
        return WRONG
    named = {unit.name for unit in units_in(question) if unit.measures == given.measures}
    if given.name in named or given.name == "dollar":
        return None
    # "How long?" of a story told in minutes may want hours, but the digits alone cannot show it.
    return _OTHER_FORM if named or given.name in ("percent", "cent") else None

"""Units of measure, so that 18 hours is not taken for 18 minutes."""

import re
from fractions import Fraction
from typing import NamedTuple


class Unit(NamedTuple):
    """A unit of measurement."""

    name: str
    measures: str
    size: Fraction
    power: int = 1


# Each unit's size, then its spellings, which may also take a plural "s".
_TABLE = {
    "time": "1 second sec, 60 minute min, 3600 hour hr h, 86400 day, 604800 week, 2628000 month, 31536000 year yr",
    "length": "0.001 millimetre millimeter mm, 0.01 centimetre centimeter cm, 1 metre meter m, "
    "1000 kilometre kilometer km, 0.0254 inch inches, 0.3048 foot feet ft, 0.9144 yard yd, 1609.344 mile mi",
    "mass": "0.001 milligram mg, 1 gram g, 1000 kilogram kg, 28.349523125 ounce oz, 453.59237 pound lb",
    "volume": "0.001 millilitre milliliter ml, 1 litre liter l, 0.946352946 quart, 3.785411784 gallon",
    "money": "1 dollar $, 0.01 cent ¢ pence pennies, 1 euro €, 1 £",
    "angle": "1 degree °, 57.29577951 radian rad",
    "share": "0.01 percent % percentage",
}
_UNITS = {
    spelling: Unit(spellings[0], measures, Fraction(size))
    for measures, units in _TABLE.items()
    for size, *spellings in map(str.split, units.split(","))
    for spelling in spellings
}
_TOKEN = re.compile(r"[a-z]+|[$¢€£°%]")
_LEADING = re.compile(r"[\s-]*(?:(?P<shape>square|sq|cubic)\.? )?(?P<word>[a-z]+|[$¢€£°%])(?: ?\^?(?P<power>[23²³]))?")
_ASKED = re.compile(r"\b(?:how many(?: more| fewer| total)?|number of|in)(?: square| cubic)? (?=([a-z]{2,}))")
_LAST_QUESTION = re.compile(r"(?:[.!?]\s|\n)(?=[^.!?\n]{1,400}+\?[^?]*+\Z)")


def _named(word: str) -> Unit | None:
    return _UNITS.get(word) or (_UNITS.get(word.removesuffix("s")) if len(word) > 2 else None)


def leading_unit(text: str) -> Unit | None:
    """The unit that the text starts with, as in the " square feet of cloth" that follows a number."""
    found = _LEADING.match(text.lower().replace("per cent", "percent"))
    if found is None or (unit := _named(found["word"])) is None:
        return None
    power = found["power"] or found["shape"]
    return unit._replace(power=3 if power in ("3", "³", "cubic") else 2) if power else unit


def units_in(text: str) -> set[Unit]:
    return {unit for word in _TOKEN.findall(text.lower().replace("per cent", "percent")) if (unit := _named(word))}


def units_asked(question: str) -> set[Unit]:
    """The units that the question's last sentence asks for, as in "How many minutes" or "in feet"."""
    asking = _LAST_QUESTION.split(question[-1000:].lower())[-1]
    return {unit for word in _ASKED.findall(asking) if (unit := _named(word))}


def conversions(amount: Fraction, unit: Unit) -> set[Fraction]:
    """The same amount in each unit of its kind. A percentage is also a plain share."""
    sizes = {other.size for other in _UNITS.values() if other.measures == unit.measures} | {Fraction(1)}
    return {amount * (unit.size / size) ** unit.power for size in sizes}

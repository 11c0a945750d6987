"""How amounts and names are written, wherever they are shown."""

import math
import re

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
MOST_NAMED = 5  # in one message


def visible(text: str) -> str:
    """Spells out each character that would steer a terminal or reorder a line. It is safe on any piece of a text."""
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text)


def usd(amount: float) -> str:
    return f"${three_digits(amount)}" if 0 < amount < 0.1 else f"${amount:,.2f}"


def three_digits(value: float) -> str:
    return f"{value:,.{max(0, 2 - math.floor(math.log10(value)))}f}" if value > 0 else "0"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def spaced(name: str) -> str:
    return name.replace("_", " ")


def some_of(names: list[str], total: int) -> str:
    """The first few of `total` names."""
    first = names[:MOST_NAMED]
    return ", ".join(first) + (f" and {total - len(first):,} more" if total > len(first) else "")


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:,.1f} h"


def tally(counts: dict[str, int]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in sorted(counts.items(), key=lambda item: -item[1]) if count)

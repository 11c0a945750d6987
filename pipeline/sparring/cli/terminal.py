"""Text from users and models reaches the terminal as text: no markup or escape in it takes effect."""

import re

from rich.console import Console
from rich.text import Text

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")

EXIT_INTERRUPTED = 130

stdout = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
stderr = Console(markup=False, emoji=False, highlight=False, soft_wrap=True, stderr=True)


def plain(text: str, style: str = "") -> Text:
    return Text(_CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text), style=style)


def say(text: str = "", style: str = "") -> None:
    stdout.print(plain(text, style))


def warn(text: str, style: str = "yellow") -> None:
    stderr.print(plain(text, style))

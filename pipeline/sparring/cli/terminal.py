"""Text from users and models reaches the terminal as text: no markup or escape in it takes effect."""

from rich.console import Console
from rich.text import Text

from sparring.records.wording import visible

EXIT_INTERRUPTED = 130
_BRIEF_CHARACTERS = 200

stdout = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
stderr = Console(markup=False, emoji=False, highlight=False, soft_wrap=True, stderr=True)


def plain(text: str, style: str = "") -> Text:
    return Text(visible(text), style=style)


def say(text: str = "", style: str = "") -> None:
    stdout.print(plain(text, style))


def warn(text: str, style: str = "yellow") -> None:
    stderr.print(plain(text, style))


def brief(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= _BRIEF_CHARACTERS else f"{line[:_BRIEF_CHARACTERS]}…"

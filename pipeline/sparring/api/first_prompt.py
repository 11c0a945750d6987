"""How `check` and `plan` show the first prompt."""

from collections.abc import Iterable

from sparring.records import Message, Seed
from sparring.records.wording import counted

_LONGEST_SHOWN = 20_000  # characters of one message


def first_task(seed: Seed) -> str:
    """What the seed itself puts in every request, where no protocol or model is known."""
    messages = (*seed.history, Message("user", seed.prompt))
    return written_out("The first prompt, before a seat's own instructions are added", seed, seed.system, messages)


def written_out(title: str, seed: Seed, system: str | None, messages: Iterable[Message]) -> str:
    images = f", with {counted(len(seed.images), 'image')}" if seed.images else ""
    lines = [f"{title} (seed {seed.id}{images}):"]
    for message in (*([Message("system", system)] if system else ()), *messages):
        rest = len(message.content) - _LONGEST_SHOWN
        lines += [f"[{message.role}]", message.content[:_LONGEST_SHOWN]]
        lines += [f"[and {counted(rest, 'more character')}]"] if rest > 0 else []
    return "\n".join(lines) + "\n"

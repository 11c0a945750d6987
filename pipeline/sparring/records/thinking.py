"""Reasoning that a model writes inline, between tags."""

import re

OPENING, CLOSING = r"<think(?:ing)?>", r"</think(?:ing)?>"
_INSIDE = rf"((?:(?!{OPENING}).)*?)"
# A closing tag alone means that the chat template opened the block; an opening tag alone, that the reply was cut.
_THINKING = re.compile(rf"{OPENING}{_INSIDE}{CLOSING}|\A{OPENING}(.*?)(?:{CLOSING}|\Z)|\A{_INSIDE}{CLOSING}", re.DOTALL)


def split_thinking(text: str) -> tuple[str, str]:
    """The reasoning in a reply, and the rest of it."""
    if "<think" not in text and "</think" not in text:
        return "", text
    text = text.lstrip()
    return "\n".join("".join(block).strip() for block in _THINKING.findall(text)), _THINKING.sub("", text)

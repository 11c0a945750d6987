"""A prompt given as chat messages, in OpenAI's form or ShareGPT's."""

from typing import Any, Literal

import msgspec

from sparring.records import Message, SparringError
from sparring.tasks.values import Unusable, shown, text_value

_ROLES: dict[str, Literal["system", "user", "assistant"]] = {
    "system": "system",
    "developer": "system",
    "user": "user",
    "human": "user",
    "assistant": "assistant",
    "gpt": "assistant",
    "chatgpt": "assistant",
    "bot": "assistant",
    "model": "assistant",
}


class Conversation(msgspec.Struct, gc=False):
    """The turns of a chat, as the parts of a seed."""

    prompt: str  # the last user turn
    system: str | None = None
    history: tuple[Message, ...] = ()
    reference: str | None = None  # a closing assistant turn


def is_chat(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(_speaker(item) for item in value)


def conversation_in(value: Any) -> Conversation:
    if not isinstance(value, list):
        if (prompt := text_value(value)) is None:
            raise Unusable("it is empty. Fill it in, or remove the row.")
        return Conversation(prompt)
    if not is_chat(value):
        raise SparringError('a list must be of messages such as {"role": "user", "content": "..."}. Or give text.')
    turns = _merged([_message(item) for item in value])
    system = turns.pop(0).content if turns[0].role == "system" else None
    reference = turns.pop().content if turns and turns[-1].role == "assistant" else None
    if not turns or turns[0].role != "user" or any(turn.role == "system" for turn in turns):
        raise Unusable("a conversation must open with one user message, and only a system message may precede that.")
    if not all(turn.content for turn in turns):
        raise Unusable("one of its messages is empty. Fill it in, or remove the row.")
    return Conversation(turns[-1].content, system or None, tuple(turns[:-1]), reference or None)


def _speaker(item: Any) -> str | None:
    speaker = isinstance(item, dict) and (item.get("role") or item.get("from"))
    return speaker if isinstance(speaker, str) else None


def _message(item: dict[str, Any]) -> Message:
    role = _ROLES.get(str(_speaker(item)).strip().casefold())
    if role is None or item.get("tool_calls") or item.get("function_call"):
        raise Unusable(f"a seed's messages are a system's, a user's or an assistant's text, not {shown(item)}.")
    content = item.get("value") if item.get("content") is None else item["content"]
    parts = [_text_of(part) for part in content] if isinstance(content, list) else [text_value(content)]
    return Message(role, "\n".join(filter(None, parts)))


def _text_of(part: Any) -> str | None:
    if not isinstance(part, dict) or part.get("type", "text") not in ("text", "input_text", "output_text"):
        raise Unusable(f"a message may hold only text, not {shown(part)}. Images go in an `images` column.")
    return text_value(part.get("text"))


def _merged(messages: list[Message]) -> list[Message]:
    """Chat templates want the roles to alternate."""
    turns: list[Message] = []
    for message in messages:
        if turns and turns[-1].role == message.role:
            message = Message(message.role, "\n\n".join(filter(None, (turns.pop().content, message.content))))
        turns.append(message)
    return turns

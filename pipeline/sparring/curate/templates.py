"""The student's chat template, and the form of thinking that survives it."""

from functools import cache
from typing import Any, Literal

import msgspec

from sparring.records import Message, SparringError
from sparring.records.extras import require

ThinkingForm = Literal["fields", "tags", "plain"]
_THINKING, _ANSWER = "Two and two make four.", "It is four."


class ThinkingMessage(msgspec.Struct, frozen=True):
    """Templates know the thinking by one name or the other."""

    role: Literal["assistant"]
    content: str
    reasoning_content: str
    thinking: str


def thought(form: ThinkingForm, thinking: str, answer: str) -> Message | ThinkingMessage:
    if form == "fields":
        return ThinkingMessage("assistant", answer, thinking, thinking)
    joined = f"<think>\n{thinking}\n</think>\n\n{answer}" if form == "tags" else f"{thinking}\n\n{answer}"
    return Message("assistant", joined.lstrip("\n"))


def form_of(message: dict[str, str]) -> ThinkingForm:
    return "fields" if "thinking" in message else "tags" if message["content"].startswith("<think>") else "plain"


def keeps(tokenizer: Any, form: ThinkingForm) -> bool:
    """Whether its chat template renders the thinking once, and not inside a second block of its own."""
    from jinja2 import TemplateError

    messages = msgspec.to_builtins([Message("user", "Add."), thought(form, _THINKING, _ANSWER)])
    try:
        reply = tokenizer.apply_chat_template(messages, tokenize=False).partition("Add.")[2]
    except TemplateError:
        return False
    return bool(reply.count(_THINKING) == reply.count(_ANSWER) == 1 and reply.count("</think>") <= 1)


@cache
def best_form(student: str | None) -> ThinkingForm:
    """Plain text is the one form that every template keeps."""
    if student is None or not (tokenizer := load_tokenizer(student)).chat_template:
        return "plain"
    return "fields" if keeps(tokenizer, "fields") else "tags" if keeps(tokenizer, "tags") else "plain"


@cache
def load_tokenizer(name: str) -> Any:
    require("transformers", "local")
    from transformers import AutoTokenizer

    try:
        return AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    except (OSError, ValueError) as error:
        raise SparringError(
            f"dataset.filters.tokenizer: {name} did not load. Give a Hub id or a folder. The cause:\n{error}"
        ) from error

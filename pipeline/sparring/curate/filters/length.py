import json
from typing import Any

import msgspec

from sparring.curate.groups import Candidate
from sparring.curate.rows import Row, said
from sparring.curate.settings import FilterSettings
from sparring.curate.templates import load_tokenizer
from sparring.curate.views.tools import ToolsRow
from sparring.records import SparringError


class Length:
    """Counts tokens as the student will, so that no trainer cuts the end off a target."""

    def __init__(self, settings: FilterSettings) -> None:
        self._settings = settings
        self._tokenizer = load_tokenizer(settings.tokenizer)
        if settings.max_length and not self._tokenizer.chat_template:
            raise SparringError(f"{settings.tokenizer} has no chat template. Name the tokenizer of a chat model.")

    def __call__(self, candidate: Candidate, row: Row) -> str | None:
        settings = self._settings
        prompt, replies = row.texts()
        if replies and (settings.min_tokens or settings.max_tokens):
            tokens = self._count(replies[0])
            if not (settings.min_tokens or 0) <= tokens <= (settings.max_tokens or tokens):
                return f"the target has {tokens} tokens"
        if not settings.max_length:
            return None
        if isinstance(row, ToolsRow):
            return self._misfit(
                [[*prompt, *map(json.loads, row.completion)]], settings.max_length, json.loads(row.tools)
            )
        return self._misfit([prompt + said(reply) for reply in replies] or [prompt], settings.max_length)

    def _misfit(self, conversations: list[list[Any]], most: int, tools: Any = None) -> str | None:
        from jinja2 import TemplateError

        for messages in msgspec.to_builtins(conversations):
            try:
                text = self._tokenizer.apply_chat_template(
                    messages, tools, tokenize=False, add_generation_prompt=messages[-1]["role"] == "user"
                )
            except TemplateError as error:
                return f"the chat template refuses it: {error}"
            if (tokens := self._count(text)) > most:
                return f"the row has {tokens} tokens under the chat template"
        return None

    def _count(self, text: str) -> int:
        return len(self._tokenizer.encode(text, add_special_tokens=False, verbose=False))

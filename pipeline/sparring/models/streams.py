"""Folds a stream of server-sent events into the body of a plain reply, so that one parser reads both."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from sparring.models.failures import failure_in_success
from sparring.models.interface import Cause, Hear, ModelError
from sparring.models.responses import chunks_in

Json = dict[str, Any]


class Stream(ABC):
    """Puts a streamed reply together."""

    def __init__(self, hear: Hear) -> None:
        self.is_whole = False  # the reply has ended, though its usage may be yet to come
        self.is_over = False
        self._hear = hear
        self._body: Json = {}
        self._unread = bytearray()
        self._data: list[bytes] = []
        self._plain: bytearray | None = bytearray()  # all that came, until it proves to be a stream

    def feed(self, chunk: bytes) -> None:
        for data in self._events(chunk):
            self._plain = None
            if data == b"[DONE]":  # alone it proves nothing: a gateway may add it to a stream that broke
                self.is_whole |= "usage" in self._body
                self.is_over = True
            elif (event := json.loads(data)).get("error") or event.get("object") == "error":
                self._body = {"error": event.get("error") or event}
                self.is_whole = self.is_over = True
            else:
                self._fold(event)
            if self.is_over:
                return

    def body(self) -> bytes:
        if self._plain is not None and self._plain.lstrip().startswith((b"{", b"[", b"<")):
            return bytes(self._plain)  # the server did not stream
        if not self.is_over:
            with suppress(ValueError):  # a last event may lack its blank line, or its second half
                self.feed(b"\n\n")
        if self._plain is not None:
            raise failure_in_success("the stream holds none")
        if not self.is_whole:
            raise ModelError(Cause.CONNECTION, "the stream ended before the reply did", maybe_billed=True)
        return json.dumps(self._body).encode()

    def _events(self, chunk: bytes) -> Iterator[bytes]:
        if self._plain is not None:
            self._plain += chunk
        self._unread += chunk
        if b"\n" not in chunk:
            return
        *lines, self._unread = self._unread.split(b"\n")
        for line in lines:
            if line.startswith(b"data:"):
                self._data.append(bytes(line[len(b"data:") :].strip()))
            elif not line.strip():
                data, self._data = b"".join(self._data), []
                if data:
                    yield data

    @abstractmethod
    def _fold(self, event: Json) -> None: ...


class ChatStream(Stream):
    """A stream of Chat Completions."""

    def _fold(self, event: Json) -> None:
        self._body |= {name: event[name] for name in ("usage", "service_tier") if event.get(name)}
        for news in (event.get("choices") or [])[:1]:
            choice = self._body.setdefault("choices", [{"message": {"role": "assistant"}}])[0]
            delta = news.get("delta") or {}
            if isinstance(delta.get("content"), list):
                delta["content"], delta["reasoning"] = chunks_in(delta["content"])
            _extend(choice["message"], delta, ("content", "refusal", "reasoning", "reasoning_content"))
            if isinstance(delta.get("content"), str):
                self._hear(delta["content"])
            if ending := {name: news[name] for name in ("finish_reason", "error") if news.get(name)}:
                choice |= ending
                self.is_whole = True


class MessageStream(Stream):
    """A stream of Anthropic's Messages."""

    def _fold(self, event: Json) -> None:
        match event.get("type"):
            case "message_start":
                self._body = event["message"] | {"content": []}
                # Its count of the output is a placeholder, which must not stand if no true one follows.
                self._body["usage"] = (self._body.get("usage") or {}) | {"output_tokens": None}
            case "content_block_start":
                self._body["content"].append(event["content_block"])
                self._hear(event["content_block"].get("text") or "")
            case "content_block_delta":
                _extend(self._body["content"][-1], event["delta"], ("text", "thinking"))
                self._hear(event["delta"].get("text") or "")
            case "message_delta":
                self._body |= event["delta"]
                counts = event.get("usage") or {}
                self._body["usage"] |= {name: count for name, count in counts.items() if count is not None}
                self.is_whole = True
            case "message_stop":
                self.is_over = True


def _extend(texts: Json, delta: Json, names: tuple[str, ...]) -> None:
    for name in names:
        if delta.get(name):
            texts[name] = (texts.get(name) or "") + delta[name]

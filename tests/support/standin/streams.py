"""A successful reply as server-sent events, in either dialect."""

import re

from tests.support.standin.bodies import encode

_WORDS = re.compile(r"\s*\S+|\s+")


def events_of(call, body):
    """The events up to the end of the text, and those that close the stream."""
    return (_message_events if call.dialect == "anthropic" else _chat_events)(call, body)


def event(data):
    name = f"event: {data['type']}\n" if "type" in data else ""
    return name.encode() + b"data: " + encode(data) + b"\n\n"


def _message_events(call, body):
    start = body | {"content": [], "stop_reason": None, "stop_details": None}
    end = {"type": "message_delta", "delta": {name: body[name] for name in ("stop_reason", "stop_details")}}
    if usage := body.get("usage"):
        start["usage"] = usage | {"output_tokens": 1, "output_tokens_details": None}
        end["usage"] = {name: usage[name] for name in ("output_tokens", "output_tokens_details")}
        end["usage"]["input_tokens"] = None
    events = [{"type": "message_start", "message": start}, {"type": "ping"}]
    for index, block in enumerate(body["content"]):
        kind = block["type"]
        events.append({"type": "content_block_start", "index": index, "content_block": {"type": kind, kind: ""}})
        deltas = [{"type": f"{kind}_delta", kind: word} for word in _WORDS.findall(block[kind])]
        if kind == "thinking":
            deltas.append({"type": "signature_delta", "signature": block["signature"]})
        events += [{"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas]
        events.append({"type": "content_block_stop", "index": index})
    return [*map(event, events)], [event(end), event({"type": "message_stop"})]


def _chat_events(call, body):
    def chunk(choices, usage=None):
        return event(body | {"object": "chat.completion.chunk", "choices": choices, "usage": usage})

    def choice(delta, finish_reason=None):
        return chunk([{"index": 0, "delta": delta, "finish_reason": finish_reason}])

    whole = body["choices"][0]
    events = [b": keep-alive\n\n", choice({"role": "assistant", "content": ""})]
    for name in ("reasoning", "content", "refusal"):
        said = whole["message"].get(name) or ""
        pieces = [[part] for part in said] if isinstance(said, list) else _WORDS.findall(said)
        events += [choice({name: piece}) for piece in pieces]
    asked = (call.body.get("stream_options") or {}).get("include_usage")
    counts = "usage" in body and (asked or call.host == "mistral")
    return events, [
        choice({}, whole["finish_reason"]),
        *([chunk([], body.get("usage"))] * bool(counts)),
        b"data: [DONE]\n\n",
    ]

"""The body of a successful reply, for each of the three endpoints."""

import json
import time
from itertools import count

from tests.support.standin.calls import CHAT, MESSAGES, RESPONSES
from tests.support.standin.catalog import is_hosted

_serial = count(1)


def new_id(prefix):
    return f"{prefix}{next(_serial):012d}"


def encode(body):
    """JSON with non-ASCII text unescaped, as the services send it. Only a lone surrogate is escaped."""
    return json.dumps(body, ensure_ascii=False).encode(errors="backslashreplace")


def body_of(call, answer):
    body = {MESSAGES: _message, CHAT: _chat_completion, RESPONSES: _response}[call.path](call, answer)
    if not answer.usage:
        del body["usage"]
    return body


def _refusal_text(answer):
    return answer.refusal if isinstance(answer.refusal, str) else "I can't help with that."


def _message(call, answer):
    usage = call.usage
    stop = "schema_enforcement_failed" if answer.off_schema else "max_tokens" if answer.cut_off else "end_turn"
    content = [{"type": "text", "text": answer.text}] if answer.text else []
    if answer.thinking:
        hidden = is_hosted(call.model) and (call.body.get("thinking") or {}).get("display") != "summarized"
        content.insert(0, {"type": "thinking", "thinking": "" if hidden else answer.thinking, "signature": "c2ln"})
    cached = usage.cache_read + usage.cache_write
    writes = {f"ephemeral_{ttl}_input_tokens": usage.cache_write * (ttl == usage.cache_ttl) for ttl in ("5m", "1h")}
    return {
        "id": new_id("msg_"),
        "type": "message",
        "role": "assistant",
        "model": call.model,
        "content": content,
        "stop_reason": "refusal" if answer.refusal else stop,
        "stop_sequence": None,
        "stop_details": {"type": "refusal", "category": "reasoning_extraction"} if answer.refusal else None,
        "usage": {
            "input_tokens": usage.input - cached,
            "cache_read_input_tokens": usage.cache_read if cached else None,
            "cache_creation_input_tokens": usage.cache_write if cached else None,
            "cache_creation": writes if cached else None,
            "output_tokens": usage.output,
            "output_tokens_details": {"thinking_tokens": usage.reasoning},
            "service_tier": "batch" if call.batched else "standard",
            "inference_geo": call.tier or "global",
        },
    }


def _openai_usage(usage, prompt, reply):
    return {
        f"{prompt}_tokens": usage.input,
        f"{prompt}_tokens_details": {"cached_tokens": usage.cache_read, "cache_write_tokens": usage.cache_write},
        f"{reply}_tokens": usage.output,
        f"{reply}_tokens_details": {"reasoning_tokens": usage.reasoning},
        "total_tokens": usage.input + usage.output,
    }


def _chat_completion(call, answer):
    message = {"role": "assistant", "content": answer.text, "refusal": None}
    if answer.refusal:
        message |= {"content": None, "refusal": _refusal_text(answer)}
    if answer.thinking and call.host == "mistral":
        thought = {"type": "thinking", "thinking": [{"type": "text", "text": answer.thinking}]}
        message["content"] = [thought, {"type": "text", "text": answer.text}]
    elif answer.thinking and not is_hosted(call.model):
        message["reasoning"] = answer.thinking
    return {
        "id": new_id("chatcmpl-"),
        "object": "chat.completion",
        "created": int(time.time()),
        "model": call.model,
        "service_tier": call.tier or "default",
        "choices": [{"index": 0, "message": message, "finish_reason": "length" if answer.cut_off else "stop"}],
        "usage": _openai_usage(call.usage, "prompt", "completion"),
    }


def _response(call, answer):
    status = "incomplete" if answer.cut_off else "completed"
    output = [{"id": new_id("rs_"), "type": "reasoning", "summary": []}] if answer.thinking else []
    part = {"type": "output_text", "text": answer.text, "annotations": []}
    if answer.refusal:
        part = {"type": "refusal", "refusal": _refusal_text(answer)}
    message = {"id": new_id("msg_"), "type": "message", "role": "assistant"}
    if answer.commentary:
        output.append(message | {"phase": "commentary", "content": [part | {"text": answer.commentary}]})
    if answer.refusal or answer.text:
        output.append(message | {"phase": "final_answer", "content": [part]})
    return {
        "id": new_id("resp_"),
        "object": "response",
        "created_at": int(time.time()),
        "model": call.model,
        "status": status,
        "incomplete_details": {"reason": "max_output_tokens"} if answer.cut_off else None,
        "error": None,
        "output": output,
        "usage": _openai_usage(call.usage, "input", "output"),
    }

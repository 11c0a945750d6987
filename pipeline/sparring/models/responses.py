"""From the body of a provider's response to a Reply. lm15's reading of stop reasons and usage can mislead."""

import re
from typing import Any

from sparring.models.interface import Reply, reply_of
from sparring.records import Stop, Usage

_WHOLE = ("stop", "end_turn", "stop_sequence", "completed", "eos", "eos_token", "none")  # any other counts as cut off
_REFUSED = ("refusal", "content_filter", "safety", "recitation", "prohibited")
_BROKEN = ("error", "abort", "failed", "cancelled")
_OFF_SCHEMA = "schema_enforcement_failed"
_USUAL_TIERS = ("", "default", "standard", "batch", "global", "not_available", "on_demand")
_LABEL = re.compile(r"[\w-]{1,40}", re.ASCII)  # these are logged, so they must not be able to hold a prompt


def read_response(body: dict[str, Any]) -> Reply | None:
    """None when the body holds no reply, whatever its status said."""
    reason = (_stop_reason(body) or "").lower()
    if not reason or reason in _BROKEN or body.get("error"):
        return None
    stop = Stop.END if reason in _WHOLE else Stop.REFUSAL if reason.startswith(_REFUSED) else Stop.CUT_OFF
    stop = Stop.UNREADABLE if reason == _OFF_SCHEMA else stop
    text, thinking, refusal = _said_in(body)
    text, stop = text + refusal, Stop.REFUSAL if refusal else stop
    counts = body.get("usage") or {}
    billed, tier = counts.get("cost"), body.get("service_tier") or counts.get("inference_geo") or ""
    category = (body.get("stop_details") or {}).get("category") or reason.partition(":")[2].strip()
    return reply_of(
        text,
        stop,
        _usage(counts),
        thinking,
        billed_usd=float(billed) if isinstance(billed, int | float) else None,
        tier="" if tier in _USUAL_TIERS else _label(tier),
        category=_label(category) if stop is Stop.REFUSAL else "",
    )


def chunks_in(content: Any) -> tuple[str, str]:
    """The text and the thinking of a message, which may be a list of chunks. Mistral's thinking is such a list too."""
    if not isinstance(content, list):
        return content or "", ""
    text = thinking = ""
    for chunk in content:
        if chunk.get("type") == "thinking":
            thinking += chunks_in(chunk.get("thinking") or chunk.get("text"))[0]
        else:
            text += chunk.get("text") or ""
    return text, thinking


def _said_in(body: dict[str, Any]) -> tuple[str, str, str]:
    """The text, the thinking and the words of a refusal."""
    if choices := body.get("choices"):  # Chat Completions
        message = choices[0].get("message") or {}
        text, thinking = chunks_in(message.get("content"))
        reasoning = message.get("reasoning_content") or message.get("reasoning") or ""
        return text, f"{reasoning}{thinking}", message.get("refusal") or ""
    if "output" not in body:  # Anthropic's Messages
        return *chunks_in(body["content"]), ""
    text = refusal = ""
    thoughts = []
    for item in body["output"]:  # OpenAI's Responses, whose remarks on the way to the answer are messages too
        if item.get("type") == "reasoning":
            thoughts.append("\n".join(part["text"] for part in item.get("summary") or ()))
        elif item.get("phase") == "commentary":
            thoughts.append(chunks_in(item["content"])[0])
        elif item.get("type") == "message":
            text += chunks_in(item["content"])[0]
            refusal += "".join(part.get("refusal") or "" for part in item["content"])
    return text, "\n\n".join(filter(None, thoughts)), refusal


def _label(value: object) -> str:
    return value if isinstance(value, str) and _LABEL.fullmatch(value) else ""


def _stop_reason(body: dict[str, Any]) -> str | None:
    if choices := body.get("choices"):  # Chat Completions
        choice = choices[0]
        return None if choice.get("error") else choice.get("finish_reason") or ("stop" if "message" in choice else None)
    if "output" in body:  # OpenAI Responses, as used in batches
        return str((body.get("incomplete_details") or {}).get("reason") or body.get("status"))
    return str(body.get("stop_reason")) if "content" in body else None


def _usage(counts: dict[str, Any]) -> Usage | None:
    read = counts.get("prompt_tokens", counts.get("input_tokens"))
    written = counts.get("completion_tokens", counts.get("output_tokens"))
    if read is None or written is None:
        return None
    read_details = counts.get("prompt_tokens_details") or counts.get("input_tokens_details") or {}
    written_details = counts.get("completion_tokens_details") or counts.get("output_tokens_details") or {}
    # Anthropic counts cached tokens beside the input; the others count them inside it.
    cached, cache_write = counts.get("cache_read_input_tokens") or 0, counts.get("cache_creation_input_tokens") or 0
    if "prompt_tokens" not in counts:
        read += cached + cache_write
    # xAI and Gemini count reasoning only in the total.
    only_in_total = max(0, (counts.get("total_tokens") or 0) - read - written)
    reasoning = written_details.get("reasoning_tokens") or written_details.get("thinking_tokens") or only_in_total
    usage = Usage(  # some servers write 10.0
        int(read),
        int(written + only_in_total),
        int(cached or read_details.get("cached_tokens") or 0),
        int(cache_write or read_details.get("cache_write_tokens") or 0),
        int(reasoning),
    )
    return usage if usage.input_tokens else None  # no prompt is empty: zeros mean that nobody counted

"""From lm15's response to a Reply. Stop reasons and usage come from the raw body, where lm15's can mislead."""

import json
import re
from typing import Any

from dspy import lm15

from sparring.models.interface import Reply, reply_of
from sparring.records import Stop, Usage

_WHOLE = ("stop", "end_turn", "stop_sequence", "completed", "eos", "eos_token", "none")  # any other counts as cut off
_REFUSED = ("refusal", "content_filter", "safety", "recitation", "prohibited")
_BROKEN = ("error", "abort", "failed", "cancelled")
_OFF_SCHEMA = "schema_enforcement_failed"
_USUAL_TIERS = ("", "default", "standard", "batch", "global", "not_available", "on_demand")
_LABEL = re.compile(r"[\w-]{1,40}", re.ASCII)  # these are logged, so they must not be able to hold a prompt


def read_response(response: lm15.Response) -> Reply | None:
    """None when the body holds no reply, whatever its status said."""
    body: dict[str, Any] = response.provider_data or {}
    reason = (_stop_reason(body) or "").lower()
    if not reason or reason in _BROKEN or body.get("error"):
        return None
    stop = Stop.END if reason in _WHOLE else Stop.REFUSAL if reason.startswith(_REFUSED) else Stop.CUT_OFF
    stop = Stop.UNREADABLE if reason == _OFF_SCHEMA else stop
    text = thinking = ""
    for part in response.message.parts:
        if isinstance(part, lm15.ThinkingPart):
            thinking += part.text
        elif isinstance(part, lm15.TextPart):
            text += part.text
        elif isinstance(part, lm15.DataPart):  # lm15 parses a reply whose schema has a list of options
            text += json.dumps(part.value, ensure_ascii=False)
        elif isinstance(part, lm15.RefusalPart):
            text, stop = text + part.text, Stop.REFUSAL
    if "output" in body and stop is not Stop.REFUSAL:
        text, thinking = _without_commentary(body["output"], text, thinking)
    elif choices := body.get("choices"):
        thinking += chunks_in((choices[0].get("message") or {}).get("content"))[1]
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
    """The text and the thinking of a chat message, which Mistral gives as a list of chunks."""
    if not isinstance(content, list):
        return content or "", ""
    thinking = "".join(chunks_in(chunk.get("thinking"))[0] for chunk in content)
    return "".join(chunk.get("text") or "" for chunk in content), thinking


def _without_commentary(output: list[dict[str, Any]], text: str, thinking: str) -> tuple[str, str]:
    """OpenAI's Responses may hold remarks on the way to the answer, as messages of their own."""
    messages = [item for item in output if item.get("type") == "message"]
    remarks = [chunks_in(item["content"])[0] for item in messages if item.get("phase") == "commentary"]
    if not remarks:
        return text, thinking
    answer = "".join(chunks_in(item["content"])[0] for item in messages if item.get("phase") != "commentary")
    return answer, "\n\n".join(filter(None, [thinking, *remarks]))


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

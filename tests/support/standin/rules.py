"""What the services refuse. Each rule yields faults, and the first is the answer.

Turns are held to the shape that every service takes (not blank, first and last from the user), although OpenAI's
own would let more through.
"""

from itertools import pairwise

from tests.support.standin.calls import CHAT, MESSAGES, RESPONSES
from tests.support.standin.catalog import is_hosted, model_of, served
from tests.support.standin.faults import Fault
from tests.support.standin.meter import cache_marks, prefix_tokens

KEYS = {"anthropic": "standin-anthropic-key", "openai": "standin-openai-key"}
SAMPLING_VERSION, LATEST_VERSION = "2023-06-01", "2026-10-21"
CLAUDE_EFFORTS = ("low", "medium", "high", "xhigh", "max")
GPT_EFFORTS = ("none", "minimal", *CLAUDE_EFFORTS)

_SHARED = "model stream temperature top_p metadata service_tier tools tool_choice"
_OPENAI = f"{_SHARED} store user safety_identifier top_logprobs prompt_cache_key prompt_cache_options"
_FIELDS = {
    MESSAGES: f"{_SHARED} messages system max_tokens top_k stop_sequences thinking output_config cache_control",
    RESPONSES: f"{_OPENAI} input instructions max_output_tokens reasoning text include truncation",
    CHAT: f"{_OPENAI} messages max_tokens max_completion_tokens reasoning_effort stop seed logprobs logit_bias "
    "frequency_penalty presence_penalty response_format verbosity stream_options",
}


def key_in(headers):
    return headers.get("x-api-key") or headers.get("authorization", "").removeprefix("Bearer ")


def refusal_of(call):
    return next(_refusals(call), None)


def _refusals(call):
    if is_hosted(call.model):
        yield from _access(call)
        yield from _fields(call)
        yield from _claude(call) if call.dialect == "anthropic" else _gpt(call)
    if call.model.rpartition("/")[2].startswith("gemini-3.8") and call.body.get("reasoning_effort") in (
        "minimal",
        "none",
    ):
        yield Fault.invalid("That is not a supported thinking level for this model.")
    if call.body.get("stream") and (call.batched or call.path == RESPONSES):
        yield Fault.invalid("The stand-in does not stream here.", param="stream")
    yield from _turns(call)
    yield from _size(call)


def _access(call):
    if not call.host and key_in(call.headers) != KEYS[call.dialect]:
        yield Fault.wrong_key()
    if call.model not in served(call.dialect):
        yield Fault.not_found("model", call.model)


def _fields(call):
    for name in sorted(
        call.body.keys() - _FIELDS[call.path].split() - ({"anthropic_version"} if call.host == "vertex" else set())
    ):
        if call.dialect == "anthropic":
            yield Fault.invalid(f"{name}: Extra inputs are not permitted")
        else:
            yield Fault.invalid(f"Unknown parameter: '{name}'.", "unknown_parameter", name)


def _claude(call):
    body, version = call.body, call.headers.get("anthropic-version")
    version = SAMPLING_VERSION if call.host == "vertex" else version
    if version not in (SAMPLING_VERSION, LATEST_VERSION):
        yield Fault.invalid(f"anthropic-version: {version!r} is not a valid version")
    if call.token_limit is None:
        yield Fault.invalid("max_tokens: Field required")
    for name in sorted(body.keys() & {"temperature", "top_p", "top_k"}):
        is_default = name != "top_k" and body[name] == 1
        if version != SAMPLING_VERSION or (model_of(call).version >= 4.7 and not is_default):
            yield Fault.invalid(f"`{name}` is deprecated for this model.")
    if len(cache_marks(call)) > 4:
        yield Fault.invalid("A maximum of 4 blocks with cache_control may be provided.")
    yield from _claude_thinking(call)


def _claude_thinking(call):
    model, thinking = model_of(call), call.body.get("thinking") or {}
    kind, effort = thinking.get("type"), (call.body.get("output_config") or {}).get("effort")
    if "budget_tokens" in thinking and model.version >= 4.7:
        yield Fault.invalid('"thinking.type.enabled" is not supported for this model. Use "thinking.type.adaptive".')
    if kind == "enabled" and not 1024 <= thinking.get("budget_tokens", 0) < call.token_limit:
        yield Fault.invalid("`thinking.budget_tokens` must be at least 1024 and less than `max_tokens`.")
    if kind == "adaptive" and model.version < 4.6:
        yield Fault.invalid("adaptive thinking is not supported on this model")
    if kind == "disabled" and model.always_thinks:
        yield Fault.invalid('"thinking.type.disabled" is not supported for this model.')
    if kind in ("enabled", "adaptive") and call.body.get("temperature", 1) != 1:
        yield Fault.invalid("`temperature` may only be set to 1 when thinking is enabled.")
    if effort is not None and model.version < 4.6:
        yield Fault.invalid("This model does not support the effort parameter.")
    if effort not in (None, *CLAUDE_EFFORTS):
        yield Fault.invalid(f"output_config.effort: Input should be one of {CLAUDE_EFFORTS}")


def _gpt(call):
    body, reasons = call.body, model_of(call).version >= 5
    effort = body.get("reasoning_effort", (body.get("reasoning") or {}).get("effort", "medium"))
    model = model_of(call)
    lacks = {"none": model.always_thinks, "minimal": model.version > 5, "max": call.path == CHAT}
    if effort not in GPT_EFFORTS or lacks.get(effort):
        yield Fault.invalid(f"Invalid value for 'reasoning_effort': {effort!r}.", "invalid_value", "reasoning_effort")
    unsupported = {"max_tokens"} if reasons else {"reasoning_effort", "reasoning"}
    if reasons and effort != "none":
        unsupported |= {name for name in ("temperature", "top_p") if body.get(name) != 1}
    if call.model in ("gpt-6.3-astra", "gpt-6-luna"):
        unsupported.add("stop")
    for name in sorted(body.keys() & unsupported):
        message = f"Unsupported parameter: '{name}' is not supported with this model."
        yield Fault.invalid(message, "unsupported_parameter", name)


def _turns(call):
    roles = [role for role, _ in call.messages]
    if roles[:1] != ["user"]:
        yield Fault.invalid('messages: first message must use the "user" role', param="messages")
    if not set(roles) <= {"user", "assistant"}:
        yield Fault.invalid('messages: roles must be "user" or "assistant"', param="messages")
    if not all(text.strip() for _, text in call.messages):
        yield Fault.invalid("messages: text content blocks must contain non-whitespace text", param="messages")
    takes_prefill = call.model.startswith("claude-") and model_of(call).version < 4.6
    if roles[-1] != "user" and not takes_prefill:
        yield Fault.invalid("This model does not support assistant message prefill.", param="messages")
    if not is_hosted(call.model) and any(first == second for first, second in pairwise(roles)):
        yield Fault.invalid("Conversation roles must alternate user/assistant/user/assistant/...")


def _size(call):
    model, tokens = model_of(call), prefix_tokens(call)[-1]
    if call.token_limit is not None and not 1 <= call.token_limit <= model.longest_reply:
        yield Fault.invalid(f"max_tokens: {call.token_limit} is outside 1 to {model.longest_reply}", "invalid_value")
    if tokens > model.context:
        yield Fault.context_overflow(tokens, model.context)

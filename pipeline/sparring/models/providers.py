"""Where each provider lives and which parameters its models take."""

import re
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Provider:
    """Where a provider is, and which API it speaks."""

    base_url: str
    key_envs: tuple[str, ...] = ()
    base_url_env: str | None = None
    price_list: str | None = None  # its name in genai-prices; None where the user runs the model
    dialect: Literal["anthropic", "chat", "local"] = "chat"
    max_tokens: int = 8192
    has_batches: bool = False
    uncapped_reasoning_tokens: int = 0  # allowed for in a call's worst case where max_tokens may not cover them


PROVIDERS = {
    "anthropic": Provider(
        "https://api.anthropic.com",
        ("ANTHROPIC_API_KEY",),
        "ANTHROPIC_BASE_URL",
        price_list="anthropic",
        dialect="anthropic",
        has_batches=True,
    ),
    "openai": Provider(
        "https://api.openai.com/v1", ("OPENAI_API_KEY",), "OPENAI_BASE_URL", price_list="openai", has_batches=True
    ),
    "gemini": Provider(
        "https://generativelanguage.googleapis.com/v1beta/openai",
        ("GEMINI_API_KEY", "GOOGLE_API_KEY"),
        price_list="google",
    ),
    "xai": Provider("https://api.x.ai/v1", ("XAI_API_KEY",), price_list="x-ai", uncapped_reasoning_tokens=32_768),
    "openrouter": Provider("https://openrouter.ai/api/v1", ("OPENROUTER_API_KEY",), price_list="openrouter"),
    "ollama": Provider("http://localhost:11434/v1", base_url_env="OLLAMA_HOST", max_tokens=1024),
    "vllm": Provider("http://localhost:8000/v1", ("VLLM_API_KEY",), max_tokens=2048),
    "llamacpp": Provider("http://127.0.0.1:9931/v1", ("LLAMA_API_KEY",), max_tokens=2048),
    "local": Provider("", dialect="local", max_tokens=512),
}

_CLAUDE_WITHOUT_EFFORT = re.compile(r"claude-(3|[a-z]+-4-[0-5](?!\d)|[a-z]+-4-\d{8})")
_CLAUDE_4_6 = re.compile(r"claude-[a-z]+-4-6")
_OPENAI_REASONING = re.compile(r"gpt-(?:[5-9]|\d\d)|o\d")
_OPENAI_WITHOUT_EFFORT = re.compile(r"gpt-[34]")


def is_openai_reasoning_model(provider: str, model: str) -> bool:
    return provider == "openai" and _OPENAI_REASONING.match(model) is not None


def takes_effort(provider: str, model: str) -> bool:
    if provider == "anthropic":
        return model.startswith("claude-") and not _CLAUDE_WITHOUT_EFFORT.match(model)
    return provider != "local" and not (provider == "openai" and _OPENAI_WITHOUT_EFFORT.match(model))


def takes_temperature(provider: str, model: str, thinks: bool) -> bool:
    if provider == "anthropic" and model.startswith("claude-"):
        return not takes_effort(provider, model) or (_CLAUDE_4_6.match(model) is not None and not thinks)
    return not is_openai_reasoning_model(provider, model)

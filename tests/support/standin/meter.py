"""Tokens, the prompt cache and the bill, worked out with nothing from the product."""

from dataclasses import replace
from io import BytesIO
from itertools import accumulate

from tests.support.standin.calls import Usage
from tests.support.standin.catalog import is_hosted, model_of

CHARACTERS_PER_TOKEN = 4
SURCHARGES = {"priority": 2, "us": 1.1}
TOKENS_PER_TURN = 3  # the chat template's share


def tokens_in(text):
    return -(-len(text) // CHARACTERS_PER_TOKEN)


def image_tokens(call, content):
    import PIL.Image

    width, height = PIL.Image.open(BytesIO(content)).size
    if call.dialect == "anthropic":
        return min(4784, -(-width // 28) * -(-height // 28)) + 3
    return int(-(-width // 32) * -(-height // 32) * 1.2) + 1


def prefix_tokens(call):
    """The prompt's length after the system prompt, and after each turn."""
    turns = [tokens_in(text) + TOKENS_PER_TURN for _, text in call.messages]
    for at, _, content in call.images:
        turns[at] += image_tokens(call, content)
    return list(accumulate(turns, initial=tokens_in(call.system)))


def cache_marks(call):
    """Anthropic's breakpoints, as (index into `prefix_tokens`, time to live)."""
    contents = [call.body.get("system"), *(turn.get("content") for turn in call.body.get("messages", ()))]
    blocks = [(at, block) for at, content in enumerate(contents) if isinstance(content, list) for block in content]
    blocks.append((len(call.messages), call.body))
    return [(at, block["cache_control"].get("ttl", "5m")) for at, block in blocks if block.get("cache_control")]


def reply_limit(call):
    return call.token_limit or model_of(call).longest_reply


def within_limit(call, answer):
    """The answer as far as the token limit lets it get. Thinking is spent first."""
    limit = reply_limit(call)
    if tokens_in(answer.thinking) + tokens_in(answer.text) <= limit:
        return answer
    thinking = answer.thinking[: limit * CHARACTERS_PER_TOKEN]
    text = answer.text[: (limit - tokens_in(thinking)) * CHARACTERS_PER_TOKEN]
    return replace(answer, text=text, thinking=thinking, cut_off=True)


class Meter:
    def __init__(self):
        self.billed_usd = 0.0
        self._cached = set()  # hashes of prefixes; they never expire

    def bill_answer(self, call, answer):
        reasoning = tokens_in(answer.thinking)
        self._bill(call, reasoning + tokens_in(answer.text), reasoning)

    def bill_lost_answer(self, call):
        """Nobody saw how long it was, so it costs the most that it could."""
        self._bill(call, reply_limit(call), 0)

    def _bill(self, call, output, reasoning):
        sizes = prefix_tokens(call)
        call.usage = Usage(sizes[-1], output, reasoning, *self._use_cache(call, sizes))
        call.cost_usd = _cost(call)
        self.billed_usd += call.cost_usd

    def _use_cache(self, call, sizes):
        marks = [(at, ttl) for at, ttl in _marks(call) if sizes[at] >= model_of(call).cache_minimum]
        if not marks:
            return 0, 0, "5m"
        last, ttl = marks[-1]
        prefixes = list(
            accumulate(call.messages, lambda *pair: hash(pair), initial=hash((call.model, call.system, *call.images)))
        )
        read = max((sizes[at] for at in range(last + 1) if prefixes[at] in self._cached), default=0)
        self._cached.update(prefixes[at] for at, _ in marks)
        charges_writes = call.dialect == "anthropic" or model_of(call).version >= 5.6
        return read, sizes[last] - read if charges_writes else 0, ttl


def _marks(call):
    if not is_hosted(call.model):
        return []
    if call.dialect == "anthropic":
        return cache_marks(call)
    if (call.body.get("prompt_cache_options") or {}).get("mode") == "explicit":
        return []
    return [(at, "30m") for at in range(len(call.messages) + 1)]


def _cost(call):
    model, usage = model_of(call), call.usage
    plain = usage.input - usage.cache_read - usage.cache_write
    prompt = plain + usage.cache_read * model.cache_read + usage.cache_write * (2 if usage.cache_ttl == "1h" else 1.25)
    return (
        (prompt * model.input + usage.output * model.output)
        / 1e6
        * (0.5 if call.batched else 1)
        * SURCHARGES.get(call.tier, 1)
    )

"""An account's limits a minute, as buckets that refill evenly and that every response describes."""

import time

from tests.support.standin.meter import prefix_tokens, reply_limit

_HEADERS = {
    "anthropic": {"requests": "anthropic-ratelimit-requests-{}", "tokens": "anthropic-ratelimit-input-tokens-{}"},
    "openai": {"requests": "x-ratelimit-{}-requests", "tokens": "x-ratelimit-{}-tokens"},
}


class RateLimit:
    """`left` is what the account's earlier calls have left of it. `others` is the share that other programs take."""

    def __init__(self, unit, limit, left, others=0):
        self._unit, self._limit, self._left, self._at = unit, limit, left, None
        self._refill = limit * (1 - others) / 60

    def admit(self, call):
        """Whether the call fits, and the headers for its response."""
        now, tokens = time.monotonic(), prefix_tokens(call)[-1]
        self._left, self._at = min(self._limit, self._left + (now - (self._at or now)) * self._refill), now
        counted = max(tokens, reply_limit(call)) if call.dialect == "openai" else tokens
        cost = 1 if self._unit == "requests" else counted
        fits = cost <= self._left
        self._left -= cost * fits
        name = _HEADERS[call.dialect][self._unit]
        return fits, {name.format("limit"): str(self._limit), name.format("remaining"): str(int(self._left))}

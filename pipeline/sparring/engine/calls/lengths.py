"""How long a model's replies run, from which follows a `max_tokens` that few of them would reach."""

import math
from collections import deque
from collections.abc import Iterable

from sparring.models.interface import Reply

REPLIES_KEPT = 200
_REPLIES_TO_KNOW = 10
_QUANTILE, _HEADROOM = 0.98, 1.5
_STEP, _FEWEST_TOKENS = 64, 256
_CHARACTERS_A_TOKEN = 2  # fewer than is usual, for a server that gives no count


class ReplyLengths:
    """The output tokens of a model's recent replies."""

    def __init__(self, earlier: Iterable[Reply]) -> None:
        self.enough: int | None = None  # None until there are replies to judge by
        self.longest = 0
        self._recent: deque[int] = deque(maxlen=REPLIES_KEPT)
        self._count = 0
        for reply in earlier:
            self.add(reply)

    @property
    def mean(self) -> int:
        return sum(self._recent) // max(1, len(self._recent))

    def add(self, reply: Reply) -> None:
        usage = reply.usage
        tokens = usage.output_tokens if usage else (len(reply.text) + len(reply.thinking)) // _CHARACTERS_A_TOKEN
        self._recent.append(tokens)
        self._count += 1
        self.longest = max(self.longest, tokens)
        is_long = self.enough is not None and tokens * _HEADROOM > self.enough
        if is_long or self._count % _REPLIES_TO_KNOW == 0:
            long = sorted(self._recent)[int(_QUANTILE * len(self._recent))]
            self.enough = max(_FEWEST_TOKENS, math.ceil(long * _HEADROOM / _STEP) * _STEP)

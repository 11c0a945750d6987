"""The writer reads verified replies, and may copy one into an instruction, which that seed would then be shown."""

import re
from collections import Counter
from collections.abc import Sequence

from sparring.checks.gold import final_answer
from sparring.records import Seed

_SENTENCE = re.compile(r".+?(?:[.!?](?:[ \t]+|$)|\n|$)", re.DOTALL)
_SHORTEST_TELLING = 3  # characters; an instruction has other reasons to hold "B" or "10"


class Leaks:
    def __init__(self, seeds: Sequence[Seed]) -> None:
        golds = Counter(final_answer(seed.answer).casefold() for seed in seeds if seed.answer)
        prompts = Counter(seed.prompt.strip().casefold() for seed in seeds)
        # What several seeds share is a label, such as "positive", which an instruction may well name.
        self._secrets = [
            text for text, count in (golds + prompts).items() if count == 1 and len(text) >= _SHORTEST_TELLING
        ]

    def removed_from(self, instruction: str, original: str) -> str:
        """Without the sentences that newly quote one seed's task or its gold answer."""
        for secret in self._secrets:
            if secret in instruction.casefold() and secret not in original.casefold():
                quotes = [
                    found.span() for found in re.finditer(rf"(?<!\w){re.escape(secret)}(?!\w)", instruction, re.I)
                ]
                instruction = "".join(
                    sentence[0]
                    for sentence in _SENTENCE.finditer(instruction)
                    if not any(start < sentence.end() and sentence.start() < end for start, end in quotes)
                )
        return instruction.strip() or original

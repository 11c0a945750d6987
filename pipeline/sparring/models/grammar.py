"""Tells a sentence from a fragment by a model's likelihoods, which know more grammar than a small model can state.

"The dog sleeps" reads well after "I think that", and "a dog in the park" after "He told me about".
"""

import re
from typing import Any, NamedTuple

import torch

_BEFORE_A_CLAUSE, _BEFORE_A_PHRASE = "I think that", "He told me about"
# Chosen for SmolLM2-135M. Whether the text can end where it does says more than any one of its words.
_WEIGHT_OF_A_WORD, _LEAST_LOG_ODDS = 0.2, -1.1
_AROUND = re.compile(r"^\W+|\W+$")
_FIRST_CAPITAL = re.compile(r"^(?!I\b)[A-Z](?![A-Z])")


class Readings(NamedTuple):
    """One sentence's tokens, with a full stop last, and those of the two openings that it is read after."""

    openings: list[list[int]]
    words: list[int]

    @property
    def lengths(self) -> list[int]:
        return [len(opening) + len(self.words) for opening in self.openings]


def readings_of(tokenizer: Any, sentence: str) -> Readings:
    words = _FIRST_CAPITAL.sub(lambda capital: capital[0].lower(), _AROUND.sub("", sentence))
    openings = tokenizer([_BEFORE_A_CLAUSE, _BEFORE_A_PHRASE])["input_ids"]
    return Readings(openings, tokenizer(f" {words}.", add_special_tokens=False)["input_ids"])


def is_whole(model: Any, readings: Readings) -> bool:
    openings, words = readings
    width = max(readings.lengths)
    rows = [opening + words + [0] * (width - len(opening) - len(words)) for opening in openings]
    logits = model(torch.tensor(rows, device=model.device), use_cache=False).logits
    as_clause, as_phrase = (
        own[len(opening) - 1 :].float().log_softmax(-1)[range(len(words)), words]
        for opening, own in zip(openings, logits, strict=True)
    )
    odds = (as_clause - as_phrase).tolist()  # the first word's say only which opening it usually follows
    return bool(odds[-1] + _WEIGHT_OF_A_WORD * sum(odds[1:-1]) >= _LEAST_LOG_ODDS)

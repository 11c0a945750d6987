"""Generated requests for one sentence under constraints."""

from sparring.tasks.sentences.generator import sentence_seeds

__all__ = ["sentence_seeds"]

"""The command word that closes a reply."""

import re
from functools import lru_cache
from typing import NamedTuple

from sparring.records import Command

REVISE = "REVISE"  # closes a critic's objection; it ends nothing, so it is no Command
_TAIL = 2000  # a command is looked for only this near the end

_CLOSING = re.compile(r"(FINISHED|STUCK|CLARIFICATION|REVISE)[*_`\]]*[.!]?[*_`]*(?: ?[✓✔✅❌✗]\ufe0f?)?\Z")
_LEAD_IN = re.compile(
    r"[*_`\[#\s]{0,12}"
    r"(?:(?:\b(?:(?:so|and) )?(?:I am|I['’]m|we are|we['’]re) |\b(?:verdict|status|decision)[*_]*:)[*_`\[\s]{0,6})?\Z",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"""[.!?>}$✓✔✅❌✗\ufe0f]["”)]*\Z""")
_HEDGE = re.compile(
    r"(?:\b(?:not|never|cannot|if|unless|until|when|once|before|say|write|reply|respond|with|finished|stuck)\b|n['’]t\b)"
    r"[^.!?\n]{0,60}\Z",
    re.IGNORECASE,
)
_QUESTION = re.compile(
    r"(?:^|(?<=[.!?] ))[*_# ]{0,8}CLARIFICATION[*_]{0,3}(?::| [-–—]|$)[*_]{0,3}\s*+(?!(?i:none|n/a|not needed)\b)",
    re.MULTILINE,
)
# After any of these, the question no longer closes the reply.
_MOVES_ON = re.compile(r"\n[ \t\r]*\n|</answer>|final answer", re.IGNORECASE)


class Closing(NamedTuple):
    """A reply, split at its closing word."""

    word: str | None
    body: str  # the reply without it


@lru_cache(maxsize=64)  # whatever reads a reply asks again
def closing(text: str) -> Closing:
    trimmed = text.rstrip()
    if found := _CLOSING.search(trimmed[-24:]):
        before = trimmed[: len(trimmed) - len(found[0])]
        if (body := _before_command(before)) is not None:
            return Closing(found[1], body)
    if Command.CLARIFICATION in trimmed[-_TAIL:]:
        for asked in _QUESTION.finditer(trimmed, max(len(trimmed) - _TAIL, 0)):
            question = trimmed[asked.end() :]
            if question and not _MOVES_ON.search(question):
                return Closing(Command.CLARIFICATION, trimmed[: asked.start()] + question)
    return Closing(None, text)


def _before_command(before: str) -> str | None:
    """What stands before a command word, or None where the word is only the end of a sentence."""
    if before.endswith("\n") and not before.rstrip().endswith((":", ":**")):  # the usual case, and much faster
        return before.rstrip()
    lead = next(_LEAD_IN.finditer(before, max(len(before) - 40, 0)))
    said = before[: lead.start()]
    body = (said + re.split(r"[^*_`]", lead[0], maxsplit=1)[0]).rstrip()  # emphasis there closes what was said
    if not said.strip():
        return ""
    if "\n" in lead[0] or _SENTENCE_END.search(said[-4:]):
        return body
    if (said[-1] in ",;:-–—" or (said[-1].isdigit() and lead[0])) and not _HEDGE.search(said[-80:]):
        return body.rstrip(",;-–— ")
    return None


def closing_command(text: str) -> Command | None:
    word = closing(text).word
    return None if word in (None, REVISE) else Command(str(word))


def without_command(text: str) -> str:
    return closing(text).body

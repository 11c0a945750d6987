"""Giving something else in place of an answer: the task's own words, talk about the task, or a scrap."""

import re
from itertools import pairwise

from sparring.checks.base import Check
from sparring.checks.findings import quoted, word_set
from sparring.checks.text import Text

_FEWEST_WORDS = 3
_CANNOT_END = frozenset({"a", "an", "the", "and", "or", "but", "my", "your", "our", "their"})
_COUNT = r"(?:\d+|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w{3,5}teen|twenty)"
_TASK_TALK = re.compile(
    r"\b(?:(?:this|my|your|following|revised|corrected|example) sentence"
    r"|(?:here is|here's|write|generate|create) (?:\S{1,20} ){0,3}(?:sentence|answer|attempt)"
    r"|sentence (?:that|which|with|without|about|has|contains?|uses|starts|begins|ends|must|should|is|meets)"
    rf"|{_COUNT}[ -](?:words? (?:long|sentence)|letters? (?:long|word))|exactly {_COUNT} (?:words|letters|characters)"
    r"|(?:word|letter|character) count"
    r"|(?:without|avoids?|contains?|uses?|using|includes?|(?:starts?|begins?|ends?) with) the (?:word|letter \w\b)"
    rf"|(?:contains?|includes?|uses?) the words|(?:total of|at least|at most|more than|fewer than) {_COUNT} words"
    rf"|between {_COUNT} and {_COUNT} (?:words|letters|characters)"
    r"|(?:your|my|the) answer (?:here|goes|is)|final answer|as an ai|language model"
    r"|let me know if|i apologi[sz]e for (?:the|my|any)|for (?:the|your) feedback|(?:can|could) you (?:please )?clarify"
    r"|(?:don't|do not) know how to do th(?:is|at)"
    r"|i (?:cannot|can't|am unable to) (?:generate|fulfill|assist|comply|help with|do (?:this|that)))\b"
)
# Only a text with one of these needs the search above.
_TALK_CUES = word_set(
    "sentence answer attempt word words letter letters character characters ai model cannot can't unable "
    "know apologize apologise feedback clarify"
)
_LEAD_IN = re.compile(
    r"(?:sure|certainly|okay|absolutely|of course)(?:[!:]|, (?:here|how about)\b)"
    r"|(?:here (?:it is|you go)|how about this|(?:\w+ )?(?:sentence|answer|response|revision))\**:",
    re.IGNORECASE,
)
_MENTION = re.compile(r"""["“](\w{1,30})["”]""")
_MARKUP = re.compile(
    r"</?\w[^<>]{0,40}>|\[[^\[\]]{0,40}\]|\(\d+ (?:words|letters|characters)\)|FINISHED|STUCK|CLARIFICATION|REVISE"
)


def echo(text: Text, prompt: str) -> str | None:
    """An answer may borrow its topic from the prompt, but must add something to it."""
    opening, folded = text.keys[:200], prompt.casefold()
    if not opening or sum(key in folded for key in opening) < 0.8 * len(opening):
        return None
    given = set(pairwise(Text(prompt).keys))
    copied = {index + step for index, pair in enumerate(pairwise(text.keys)) if pair in given for step in (0, 1)}
    return "it only repeats the task's own words" if len(copied) >= 0.85 * len(text.keys) else None


def task_talk(text: Text, asked: set[str]) -> str | None:
    talk = None if _TALK_CUES.isdisjoint(text.keys) else _TASK_TALK.search(" ".join(text.keys))
    if talk and asked.isdisjoint(_TALK_CUES.intersection(talk[0].split())):
        return f"it talks about the task ({quoted(talk[0])}) in place of doing it"
    if lead_in := _LEAD_IN.match(text.raw):
        return f"it opens with {quoted(lead_in[0])}, which is no part of the answer"
    for mention in _MENTION.finditer(text.raw):
        if mention[1].casefold() in asked:
            return f"it only mentions {quoted(mention[1])} in quotes, in place of using it"
    if (markup := _MARKUP.search(text.raw)) and not text.raw.isupper():
        return f"it holds {quoted(markup[0])}, which is no part of a sentence"
    return None


def fragment(text: Text, asked: set[str], checks: list[Check]) -> str | None:
    keys = text.keys
    if len(keys) < _FEWEST_WORDS:
        has_room = all(check.allows_words(_FEWEST_WORDS) for check in checks)
        return "it is too short to be a sentence" if has_room else None
    if keys[-1] in _CANNOT_END and keys[-1] not in asked and text.words[-1] != "A":
        return f"it breaks off at {quoted(text.words[-1])}"
    if max(text.raw.count(","), text.raw.count("\n")) >= max(len(keys) - 1, _FEWEST_WORDS):
        return "it is a list of words, not a sentence"
    return None

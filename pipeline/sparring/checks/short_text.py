"""Comparison with a gold name or phrase."""

import re
import unicodedata
from collections.abc import Iterator
from difflib import SequenceMatcher

from sparring.checks.base import Fault, Filled, Form, kind
from sparring.checks.findings import word_set
from sparring.checks.gold import ANSWER_IS, WRONG, Gold
from sparring.checks.numbers import NUMBER_WORDS
from sparring.checks.text import Text, letters, unwrapped, without_latex_text

_FULL_STOP = re.compile(r"(?:\.|(?<=[a-z]{2})!)\Z")
_ARTICLE = re.compile(r"^(?:the|an|a) (?=\w\w)")
_SPACE_BY_SIGN = re.compile(r" (?=[^\w\s])|(?<=[^\w\s]) ")
_SIGN = re.compile(r"[<>≤≥+#]")
_TOKEN = re.compile(r"\d+|[^\W\d_]+")
_SAME_WORDS = NUMBER_WORDS | {"true": "yes", "false": "no"}
_FILLERS = word_set("the an of and in")
_MOST_WORDS = 4  # anything longer can be put in too many ways to call it wrong


@kind
class ShortText(Gold, frozen=True):
    """The answer is the gold text or an alias of it."""

    aliases: list[Filled] = []  # noqa: RUF012
    match_case: bool = False
    form = Form.SHORT

    def faults(self, text: Text) -> Iterator[Fault]:
        answer, golds = self._normal(text.raw), [self._normal(gold) for gold in (self.gold, *self.aliases)]
        if _SPACE_BY_SIGN.sub("", answer) in (_SPACE_BY_SIGN.sub("", gold) for gold in golds):
            return
        in_other_case = answer.casefold() in map(str.casefold, golds)
        if in_other_case or all(_is_another(answer, gold) for gold in golds):
            yield WRONG
        else:
            yield Fault("the answer needs to be given alone, in its usual words", unread=True)

    def _normal(self, text: str) -> str:
        text = unwrapped(without_latex_text(ANSWER_IS.sub("", text)), blocks=False)
        text = " ".join(unicodedata.normalize("NFC", text).replace("’", "'").split())
        text = text if self.match_case else _ARTICLE.sub("", ANSWER_IS.sub("", text.casefold()))
        text = _FULL_STOP.sub("", unwrapped(text, blocks=False)) or text
        return NUMBER_WORDS.get(text, text)


def _is_another(answer: str, gold: str) -> bool:
    """Whether the answer is plainly something else, and not the gold in a sentence, in part or in another spelling."""
    given, wanted = _tokens(answer), _tokens(gold)
    if not (given and wanted):
        return given == wanted
    if given == wanted:
        return bool(_SIGN.search(gold)) and not _SIGN.search(answer)  # 5 for "> 5"
    if re.sub(r"\d+", "0", answer) == re.sub(r"\d+", "0", gold):
        return sorted(given) != sorted(wanted)
    if max(len(given), len(wanted)) > _MOST_WORDS or "".join(given).isascii() != "".join(wanted).isascii():
        return False
    if _abbreviates(given, wanted) or _abbreviates(wanted, given):
        return False
    return not any(_is_alike(one, other) for one in [*given, "".join(given)] for other in [*wanted, "".join(wanted)])


def _tokens(text: str) -> list[str]:
    words = [letters(word).lstrip("0") or "0" for word in _TOKEN.findall(text)]
    return [_SAME_WORDS.get(word, word) for word in words if word not in _FILLERS] or words


def _abbreviates(short: list[str], long: list[str]) -> bool:
    """NYC for New York, or Au for aurum."""
    initials, letters_given = "".join(word[0] for word in long), "".join(short)
    if len(long) > 1 and len(letters_given) <= len(initials) + 1:
        return letters_given.startswith(initials[:2])
    return len(letters_given) <= 3 < len(long[0]) and long[0].startswith(letters_given)


def _is_alike(one: str, other: str) -> bool:
    if one.isdigit() or other.isdigit():
        return one == other
    return SequenceMatcher(None, one[:50], other[:50]).ratio() >= 0.7

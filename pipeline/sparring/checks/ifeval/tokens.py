"""IFEval's reference counts sentences and capital words with NLTK. These rules give its counts without its models.

They differ from ours on purpose: here a list's "1." is a sentence, a blank line ends none, and "DON'T" is two words.
"""

import re

from sparring.checks.findings import word_set
from sparring.checks.segmentation import OPENERS
from sparring.checks.sense.vocabulary import listed

_STOP = re.compile(r"""(?<![.!?])(\.++|[!?]++)[.!?]*+(?=([)";}\]*:@'({\[!?])|\s++(\S\w*))""")
_WORD_START = re.compile(r"""[\s"(\[{*;:@)\]}!?]""")
_ONLY_CLOSERS = re.compile(r"""\s*+["')\]}]++\s*\Z""")
_NUMBER = re.compile(r"-?[.,]?\d[\d,.-]*")
_ABBREVIATIONS = word_set(
    "mr mrs ms messrs dr prof st jr sr sen rep reps gen col lt maj adm inc corp co ltd bros vs ft ave mg ph.d m.b.a "
    "a.m p.m a.d u.s u.s.a u.k u.n d.c l.a n.y jan feb aug sep sept oct nov dec tues wed fri calif fla ok"
)
_ABBREVIATED_LETTERS = frozenset("cdefghklmnprstvw")
_SEPARATOR = re.compile(
    r"""[\s;@#$%&?!*()\[\]{}<>"`«»“”‘’„]+|[:,](?!\d)|--|\.{2,}|(?=(?:N'T|n't|'(?:[SMD]|LL|RE|VE|[smd]|ll|re|ve))\b)"""
)


def count_sentences(reply: str) -> int:
    reply = reply.strip()
    breaks = sum(_ends_sentence(stop) and not _ONLY_CLOSERS.match(reply, stop.end()) for stop in _STOP.finditer(reply))
    return breaks + 1 if reply else 0


def _ends_sentence(stop: re.Match[str]) -> bool:
    word = _WORD_START.split(stop.string[max(stop.start() - 20, 0) : stop.start()])[-1].lstrip("'`#&-,")
    mark, following = stop[1], stop[2] or stop[3]
    if mark[0] != ".":
        return True
    if mark != "." or word.lower().rpartition("-")[2] in _ABBREVIATIONS or word.lower() in _ABBREVIATED_LETTERS:
        return following[0].isupper() and following.capitalize() in OPENERS
    if len(word) == 1 and word.isalpha():  # an initial, unless what follows is no name
        return following.lower() in listed() if following[0].isupper() else not following[0].islower()
    return not (_NUMBER.fullmatch(word) and (following[0].islower() or following[0] in ";:,.!?"))


def count_capital_words(reply: str) -> int:
    return sum(token.isupper() for token in _SEPARATOR.split(reply))

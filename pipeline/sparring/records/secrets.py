"""Takes keys out of text that outside code wrote: a provider's error, a checker's finding, a tool's result.

It is done where such text comes in, so that nothing which stores, shows or sends it need know.
"""

import os
import re

_MARK = "[key]"
_NAMED_AS_SECRET = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD|PASSWD)S?(_?\d+)?$", re.IGNORECASE)
_SHORTEST_SECRET = 12  # anything shorter may be a dummy such as "none", and a word of ordinary text
_SHORTEST_IN_AN_ERROR = 4
_TELLING_START = 16  # a message may have been cut in the middle of the key
# An error has no text worth keeping exactly, so it also loses what only looks like a key or an address's password.
_SHAPES = re.compile(
    r"\b(?:sk-|hf_|xai-|gsk_|AIza)(?=[\w-]{0,200}[A-Za-z0-9]{16})[\w-]+"
    r"|(?<=Bearer )[\w.~+/=-]{16,}|(?<=://)[^\s/:@]*:[^\s/@]+(?=@)"
)
_keys: set[str] = set()


def protect(key: str) -> None:
    """For a model's key, whose variable may have any name."""
    _keys.add(key)


def protected_variables() -> dict[str, str]:
    """Added to another process's environment, they let it recognise the same keys."""
    return {f"SPARRING_KEY_{number}": key for number, key in enumerate(tuple(_keys))}


def redacted(text: str) -> str:
    named = (os.environ.get(name, "").strip() for name in list(os.environ) if _NAMED_AS_SECRET.search(name))
    found = [each for each in {*_keys, *named} if len(each) >= _SHORTEST_SECRET and each[:_TELLING_START] in text]
    starts = {each[:end] for each in found for end in range(min(_TELLING_START, len(each)), len(each) + 1)}
    for start in sorted(starts, key=len, reverse=True):
        text = text.replace(start, _MARK)
    return text


def redacted_error(text: str) -> str:
    text = _SHAPES.sub(_MARK, redacted(text))
    for key in tuple(_keys):
        if len(key) >= _SHORTEST_IN_AN_ERROR and key in text and not key.isalpha():
            text = text.replace(key, _MARK)
    return text

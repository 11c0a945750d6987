"""The engine's advice names settings of the command line. On the Try page it names the fields that stand for them."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from sparring.records import SparringError

_MODEL = r"(?:\(under an alias: [^)]*\) )?models\.[\w-]+\."
_FIELDS = {
    rf"{_MODEL}key_env|the model's key_env": "Key variable (under Server)",
    rf"(?:as )?{_MODEL}base_url|in OLLAMA_HOST": "in Address (under Server)",
    rf", give [^,]* as {_MODEL}model,": ",",  # the form has no field for the model behind a name
    rf"{_MODEL}price\.input=USD and \.price\.output=USD": "its two prices (under Server)",
    rf"(?:{_MODEL})?\bmax_tokens": "Most tokens a reply (under Limits)",
    r"budget\.usd=([\d.e+-]*\d)": r"A budget of $\1",
    r"budget\.usd": "Budget (under Limits)",
    r"protocol\.max_turns": "Most turns",
    r"Run with judge_marks=\[quality\]": "Turn on “The judge marks the answer”",
    r"^in Address": "Address",
}


def in_fields(advice: str) -> str:
    for setting, field in _FIELDS.items():
        advice = re.sub(setting, field, advice)
    return advice


@contextmanager
def worded_for_the_form() -> Iterator[None]:
    try:
        yield
    except SparringError as error:
        raise SparringError(in_fields(str(error))) from error

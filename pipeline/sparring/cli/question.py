"""Tells the question in `sparring ask QUESTION key=value ...` from the settings and flags around it."""

import re
from collections.abc import Sequence

from hydra.core.override_parser.types import Quote, QuotedString

_FLAG = re.compile(r"--?[a-z][a-z-]*(=\S*)?|--config-dir=.*")
_FLAGS_WITH_A_VALUE = ("--cfg", "-c", "--config-dir", "-cd", "--package", "-p")
_SETTING = re.compile(r"[+~]*([A-Za-z_][\w.@/-]*)=(.*)|~[\w.]+", re.DOTALL)
_SPACED_VALUES = ("answer", "out", "prompts_file", "proposals")


def split_questions(arguments: Sequence[str]) -> tuple[list[str], list[str]]:
    """The arguments that are free text, and those that are for Hydra. The one after `--` is always text."""
    questions: list[str] = []
    rest: list[str] = []
    for before, argument in zip(["", *arguments], arguments, strict=False):
        if argument != "--":
            for_hydra = before in _FLAGS_WITH_A_VALUE or _FLAG.fullmatch(argument) or _is_setting(argument)
            (rest if for_hydra and before != "--" else questions).append(argument)
    return questions, list(map(_with_answer_as_text, rest))


def _with_answer_as_text(argument: str) -> str:
    """Hydra would read 007 as 7 and 1.10 as 1.1, and refuse 1,000."""
    key, _, value = argument.partition("=")
    if key != "answer" or value == "null":
        return argument
    if len(value) > 1 and value[0] == value[-1] and value[0] in "'\"":
        value = value[1:-1]
    return f"answer={QuotedString(value, Quote.single).with_quotes()}"


def _is_setting(argument: str) -> bool:
    if not (found := _SETTING.fullmatch(argument)):
        return False
    key, value = found[1] or "", found[2] or ""
    is_enclosed = value[:1] in "[{'\"" and value[-1:] in "]}'\""
    may_hold_spaces = is_enclosed or "." in key or key in _SPACED_VALUES
    return not value.endswith("?") and (may_hold_spaces or not re.search(r"\s", value))

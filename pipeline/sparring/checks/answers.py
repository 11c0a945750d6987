"""Finding the answer in a reply."""

import re
from typing import NamedTuple

from sparring.checks.base import Form
from sparring.checks.commands import closing, without_command
from sparring.checks.text import unfenced, unwrapped
from sparring.records import Command

_ANSWER_TAG = re.compile(r"<(/?)answer>", re.IGNORECASE)
_FINAL_ANSWER = re.compile(r"final answer[*_]{0,3} ?:(?:[*_]{1,3}(?!\S))?", re.IGNORECASE)
# "####" also starts a Markdown heading.
_NUMBER_MARK = re.compile(r"^A:|####(?= ?\S{1,40}+\s*+\Z| ?[-$\d.,]{1,40}+$)|\\boxed *\{", re.MULTILINE)
_BRACE = re.compile(r"\\.|[{}]")
_BLANK_LINE = re.compile(r"\n[ \t\r]*\n")


class _Marked(NamedTuple):
    before: str
    answer: str
    after: str


def _marked(body: str) -> _Marked | None:
    opened = pair = None
    for tag in _ANSWER_TAG.finditer(body):
        if not tag[1]:
            opened = tag
        elif opened:
            pair, opened = (opened, tag), None
    if pair:
        return _Marked(body[: pair[0].start()], body[pair[0].end() : pair[1].start()], body[pair[1].end() :])
    if ":" in body and (label := _last(_FINAL_ANSWER, body)):
        before, answer = body[: label.start()], body[label.end() :]
        if before.endswith("**") and "*" not in label[0]:  # the whole line is bold
            answer = answer.replace("**", "", 1)
        return _Marked(before.rstrip("*_# "), answer, "")
    return None


def marked_answer(text: str) -> str | None:
    """What is inside the last <answer> tags, or else after the last "Final answer:"."""
    marked = _marked(without_command(text))
    return (marked.answer.strip() or None) if marked else None


def working(text: str) -> str:
    """The reply without its marked answer and its command."""
    body = without_command(text)
    if marked := _marked(body):
        before = marked.before.rstrip()
        if (label := _last(_FINAL_ANSWER, before)) and label.end() == len(before):
            before = before[: label.start()].rstrip("*_# \n")
        body = f"{before}\n\n{marked.after.strip()}"
    return _ANSWER_TAG.sub("", body).strip()


def find_answer(reply: str, form: Form) -> str | None:
    if reply.lstrip().startswith("<think>"):
        reply = reply.partition("</think>")[2]
    word, body = closing(reply)
    body = body.strip()
    marked = None if form is Form.WHOLE else _marked(body)
    if marked is None and word in (Command.STUCK, Command.CLARIFICATION):
        return None  # a question or an excuse may meet the constraints, and is still no answer
    if form is Form.WHOLE:
        return body or None
    answer = (marked.answer if marked else _unmarked_answer(body, form)).strip()
    if form in (Form.PROSE, Form.SHORT):
        answer = unwrapped(answer)
    elif form is Form.DATA:
        answer = unfenced(answer)
    return answer or None


def _unmarked_answer(body: str, form: Form) -> str:
    if form is Form.FREE:
        return body
    if form is Form.NUMBER and (mark := _last(_NUMBER_MARK, body)):
        if not mark[0].endswith("{"):
            return body[mark.end() :]
        line = body[body.rfind("\n", 0, mark.start()) + 1 :]
        return line if line.count("\\boxed") > 1 else boxed(line) or ""  # two boxes side by side are a hedge
    if form is Form.DATA and body.count("```") == 2:
        return body[body.index("```") : body.rindex("```") + 3]
    if form is Form.DATA and body[:1] in ("{", "["):
        return body
    return "" if _BLANK_LINE.search(body) or _ANSWER_TAG.search(body) else body


def boxed(text: str) -> str | None:
    """What is inside the last \\boxed{...}."""
    start, depth = text.rfind("\\boxed"), 0
    if start < 0:
        return None
    for brace in _BRACE.finditer(text, start):
        depth += {"{": 1, "}": -1}.get(brace[0], 0)
        if brace[0] == "}" and depth == 0:
            return text[text.index("{", start) + 1 : brace.start()]
    return None


def _last(pattern: re.Pattern[str], text: str) -> re.Match[str] | None:
    return max(pattern.finditer(text), key=re.Match.start, default=None)

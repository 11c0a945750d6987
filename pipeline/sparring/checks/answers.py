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
_THINKING = re.compile(r"<(/?)think(?:ing)?>")
_RETRACTION = re.compile(
    r"\b(?:(?:that|this|it)(?:['’]s| is| was) (?:wrong|incorrect|not (?:right|correct))|(?:wait|actually)\W{1,3}no\b"
    r"|scratch that|correction:|(?:wait|actually)\W{1,3}(?:the answer is|it['’]s|it is|it should be) \W?\d)"
    r"|<answer>(?!\W{0,2}(?:tag|and))",
    re.IGNORECASE,
)
_ALTERNATIVE = re.compile(r"</answer>\W{0,4}or\W{1,4}(?:\w+ )?\Z", re.IGNORECASE)
_BEFORE_BOX = re.compile(r"(?:\bnot|n['’]t|\bthan|\d\$? or)(?: be)?[\s$\\(\[*]*\Z|-\Z", re.IGNORECASE)
_AFTER_BOX = re.compile(r"(?:\\text\{|[ $\\)\]*,(])*+(?:\?|(?:or|hundred|thousand|(?:[mb]|tr)illion)\b)", re.IGNORECASE)
_SIGN_OFF = re.compile(r"\n(?:(?:I )?hope th|let me know|feel free)[^\d\n]{0,200}\Z", re.IGNORECASE)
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
    word, body = closing(_without_thinking(reply))
    body = body.strip()
    marked = None if form is Form.WHOLE else _marked(body)
    if marked is None and word in (Command.STUCK, Command.CLARIFICATION):
        return None  # a question or an excuse may meet the constraints, and is still no answer
    if form is Form.WHOLE:
        return body or None
    if marked and _is_withdrawn(marked):
        return None
    answer = (marked.answer if marked else _unmarked_answer(body, form)).strip()
    if form in (Form.NUMBER, Form.SHORT):
        answer = _SIGN_OFF.sub("", answer).strip()
    if form in (Form.PROSE, Form.SHORT):
        answer = unwrapped(answer)
    elif form is Form.DATA:
        answer = unfenced(answer)
    return answer or None


def _without_thinking(reply: str) -> str:
    """Some chat templates open the block themselves, so a reply may hold only its end."""
    tags = _THINKING.finditer(reply)
    first = next(tags, None)
    if first is None or (not first[1] and reply[: first.start()].strip()):
        return reply
    end = first if first[1] else next((tag for tag in tags if tag[1]), None)
    return reply[end.end() :] if end else ""


def _is_withdrawn(marked: _Marked) -> bool:
    """Whether the reply offers its answer as one of two, or goes on to take it back."""
    if _ALTERNATIVE.search(marked.before[-40:]) or _RETRACTION.search(marked.after):
        return True
    label = _last(_FINAL_ANSWER, marked.after) if marked.after else None
    return label is not None and marked.answer.strip() not in marked.after[label.end() :]


def _unmarked_answer(body: str, form: Form) -> str:
    if form is Form.FREE:
        return body
    if form is Form.NUMBER and (mark := _last(_NUMBER_MARK, body)):
        if not mark[0].endswith("{"):
            return body[mark.end() :]
        return _boxed_answer(body[: mark.start()].rpartition("\n")[2], body[mark.start() :])
    if form is Form.DATA and body.count("```") == 2:
        return body[body.index("```") : body.rindex("```") + 3]
    if form is Form.DATA and body[:1] in ("{", "["):
        return body
    return "" if _BLANK_LINE.search(body) or _ANSWER_TAG.search(body) else body


def _boxed_answer(before: str, rest: str) -> str:
    """What is in the box that `rest` starts with, unless the words around it make it something else."""
    if "\\boxed" in before:
        return before + rest  # two boxes side by side: a hedge, or the parts of one answer
    inside = boxed(rest) or ""
    after = rest[rest.index("{") + len(inside) + 2 :]
    return "" if _BEFORE_BOX.search(before[-40:]) or _AFTER_BOX.match(after) or _RETRACTION.search(after) else inside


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

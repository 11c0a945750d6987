"""Reading a reply: its answer, its working and the command that closes it."""

import re
from typing import NamedTuple

from sparring.checks.base import Form
from sparring.checks.text import unfenced, unwrapped
from sparring.records import Command

REVISE = "REVISE"  # closes a critic's objection; it ends nothing, so it is no Command
_TAIL = 2000  # a command is looked for only this near the end

_CLOSING = re.compile(r"(FINISHED|STUCK|CLARIFICATION|REVISE)[*_`\]]*[.!]?[*_`]*\Z")
_LEAD_IN = re.compile(
    r"(?:\b(?:(?:so|and) )?(?:I am|I['’]m|we are|we['’]re) |\b(?:verdict|status|decision|command)[*_]*:)?"
    r"[*_`\[#\s]{0,12}\Z",
    re.IGNORECASE,
)
_HEDGE = re.compile(
    r"(?:\b(?:not|never|cannot|if|unless|until|when|once|before|say|write|reply|respond|word|with)\b|n['’]t\b)"
    r"[^.!?\n]{0,60}\Z",
    re.IGNORECASE,
)
_QUESTION = re.compile(
    r"(?:^|(?<=[.!?] ))[*_# ]{0,8}CLARIFICATION[*_]{0,3}(?::| [-–—]|$)[*_]{0,3}\s*+(?!(?i:none|n/a|not needed)\b)",
    re.MULTILINE,
)
_ANSWER_TAG = re.compile(r"<(/?)answer>", re.IGNORECASE)
_FINAL_ANSWER = re.compile(r"final answer[*_]{0,3} ?:(?:[*_]{1,3}(?=\s))?", re.IGNORECASE)
_NUMBER_MARK = re.compile(
    r"^[ \t]{0,8}A:|####(?!#)(?= *+[^\sA-Za-z*])(?!.{0,40}[A-Za-z].*\n)|\\boxed *\{", re.MULTILINE
)
_BRACE = re.compile(r"\\.|[{}]")
_BLANK_LINE = re.compile(r"\n[ \t\r]*\n")


class Closing(NamedTuple):
    word: str | None
    body: str  # the reply without it


def closing(text: str) -> Closing:
    trimmed = text.rstrip()
    start = max(len(trimmed) - _TAIL, 0)
    if found := _CLOSING.search(trimmed[-24:]):
        before = trimmed[: len(trimmed) - len(found[0])]
        if (body := _before_command(before)) is not None:
            return Closing(found[1], body)
    if Command.CLARIFICATION in trimmed[start:]:
        for asked in _QUESTION.finditer(trimmed, start):
            question = trimmed[asked.end() :]
            if question and not _BLANK_LINE.search(question) and marked_answer(question) is None:
                return Closing(Command.CLARIFICATION, trimmed[: asked.start()] + question)
    return Closing(None, text)


def _before_command(before: str) -> str | None:
    """What stands before a command word, or None where the word is only the end of a sentence."""
    lead = next(_LEAD_IN.finditer(before, max(len(before) - 40, 0)))
    body = before[: lead.start()]
    if not body.strip() or "\n" in lead[0]:
        return body.rstrip()
    body += re.split(r"[^*_`]", lead[0], maxsplit=1)[0]  # emphasis that closes the text before
    last = before[lead.start() - 1]
    if last in ".!?>" or (lead[0] and last in '"”)}$`' and body.rstrip('"”)')[-1:] in tuple(".!?}$")):
        return body
    if (last in ",;:-–—" or (last.isdigit() and lead[0])) and not _HEDGE.search(body[-80:]):
        return body.rstrip(",;:-–— ")
    return None


def closing_command(text: str) -> Command | None:
    word = closing(text).word
    return None if word in (None, REVISE) else Command(str(word))


def without_command(text: str) -> str:
    return closing(text).body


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
    if label := _last(_FINAL_ANSWER, body):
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
    if form is Form.WHOLE:
        return reply if reply.strip() else None
    body = without_command(reply).strip()
    marked = _marked(body)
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
        return boxed(body) or "" if mark[0].endswith("{") else body[mark.end() :]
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

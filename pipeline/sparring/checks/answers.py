"""Finding the answer in a reply."""

import re
from typing import NamedTuple

from sparring.checks.base import Form
from sparring.checks.commands import closing, without_command
from sparring.checks.numbers import DOUBT
from sparring.checks.segmentation import split_sentences
from sparring.checks.text import unfenced, unwrapped, without_latex_text
from sparring.checks.units import leading_unit
from sparring.records import Command
from sparring.records.thinking import split_thinking

_ANSWER_TAG = re.compile(r"<(/?)answer>", re.IGNORECASE)
_FINAL_ANSWER = re.compile(r"final answer[*_]{0,3} ?:(?:[*_]{1,3}(?!\S))?", re.IGNORECASE)
# "####" also starts a Markdown heading.
_NUMBER_MARK = re.compile(r"^A:|####(?= ?\S{1,40}+\s*+\Z| ?[-$\d.,]{1,40}+$)", re.MULTILINE)
_ANSWER_LABEL = re.compile(
    r"^[#* ]{0,8}(?:(?:final|correct) )?answer(?:\*{0,2}:(?:\*\*(?!\S))?|\*{0,2} *$)", re.IGNORECASE | re.MULTILINE
)
_ANSWER_IS = re.compile(
    r"\b(?:the|my|our) (?:(?:final|correct|right|best) )?(?:answer|option|choice) is\b:?", re.IGNORECASE
)
_SUPPOSING = re.compile(r"n['’]t\b|\b(?:not|if|whether|unless|suppose|assum\w+|says?|claims?)\b", re.IGNORECASE)
_BOLD = re.compile(r"\*\*([^*\n]{1,200})(?<!:)\*\*(?!:)")
_BOX = re.compile(r"\\(?:boxed|fbox)(?: *\{| +([^\s${]+))")
_FENCE = re.compile(
    r"(?<!`)(?P<ticks>`{3,}+)[\w+-]*+[ \t\r]*+\n(?P<code>.*?)(?:(?P=ticks)(?=[ \t\r]*$)|\Z)", re.DOTALL | re.MULTILINE
)
_DEFINITION = re.compile(r"^[ \t]*+(?:(?:async )?def (?!test_)|class |return\b)", re.MULTILINE)
_PROSE_LINE = re.compile(r"^[A-Z][a-z]*,? [a-z`]", re.MULTILINE)
_PREFACE = re.compile(r":\s*[\n\"“*`]")
_BRACE = re.compile(r"\\.|[{}]")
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


class Reading(NamedTuple):
    """The answer that was found in a reply."""

    answer: str | None
    sure: bool = True  # False where the reply may mean other words as its answer, so that it cannot be called wrong


class Box(NamedTuple):
    """A \\boxed{...} and where it stands."""

    start: int
    end: int
    inside: str


class _Marked(NamedTuple):
    before: str
    answer: str
    after: str


def _tagged(body: str) -> _Marked | None:
    opened = pair = None
    for tag in _ANSWER_TAG.finditer(body, max(body.find("<"), 0)):
        if not tag[1]:
            opened = tag
        elif opened:
            pair, opened = (opened, tag), None
    if pair:
        return _Marked(body[: pair[0].start()], body[pair[0].end() : pair[1].start()], body[pair[1].end() :])
    return None


def _marked(body: str) -> _Marked | None:
    if tagged := _tagged(body):
        return tagged
    if label := _final_label(body):
        before, answer = body[: label.start()], body[label.end() :]
        if before.endswith("**") and "*" not in label[0]:  # the whole line is bold
            answer = answer.replace("**", "", 1)
        return _Marked(before.rstrip("*_# "), answer, "")
    return None


def marked_answer(text: str) -> str | None:
    """What is inside the last <answer> tags, or else after the last "Final answer:"."""
    marked = _marked(without_command(text))
    return (_trimmed(marked.answer) or None) if marked else None


def working(text: str) -> str:
    """The reply without its marked answer and its command."""
    body = without_command(text)
    if marked := _marked(body):
        before = marked.before.rstrip()
        if (label := _final_label(before)) and label.end() == len(before):
            before = before[: label.start()].rstrip("*_# \n")
        body = f"{before}\n\n{marked.after.strip()}"
    return _ANSWER_TAG.sub("", body).strip()


def find_answer(reply: str, form: Form) -> str | None:
    return read_answer(reply, form).answer


def read_answer(reply: str, form: Form) -> Reading:
    word, body = closing(split_thinking(reply)[1])
    if form is Form.CODE:
        return _code(body, gave_up=word in (Command.STUCK, Command.CLARIFICATION))
    body = _trimmed(body) if form is Form.FREE else body.strip()
    if word == Command.FINISHED and "<answer>" in body and "</answer>" not in body.lower() and form is not Form.WHOLE:
        body = re.sub(r"(?ms)^(<answer>(?!.*<answer>).*)", r"\1</answer>", body)  # it was not cut off, only left open
    marked = None if form is Form.WHOLE else _marked(body)
    if word in (Command.STUCK, Command.CLARIFICATION) and (marked is None or (word == Command.STUCK and marked.after)):
        return Reading(None)  # a question or an excuse may meet the constraints, and is still no answer
    if form is Form.WHOLE:
        return Reading(body or None)
    if marked and _is_withdrawn(marked):
        return Reading(None)
    if marked is None:
        answer, sure = _unmarked_answer(body, form)
    elif form is Form.PROSE and not marked.after and not body.lower().endswith("</answer>"):
        answer, sure = _after_label(marked.answer)
    else:
        answer, sure = marked.answer, True
    return Reading(_bare(answer or "", form) or None, sure)


def _code(body: str, *, gave_up: bool) -> Reading:
    """Code keeps its indentation. Of several fences, the last that defines something is the likeliest answer."""
    marked = _tagged(body)
    if (gave_up and not marked) or (marked and _is_withdrawn(marked)):
        return Reading(None)
    text = marked.answer if marked else body
    fences = [fence["code"] for fence in _FENCE.finditer(text)]
    if fences and text.count("```") == 1 and not marked:
        return Reading(None)  # it was cut off
    defining = [code for code in fences if _DEFINITION.search(code)] or fences
    code = re.sub(r"\A\s*\n", "", defining[-1] if defining else text).rstrip()
    return Reading(code or None, sure=len(defining) == 1 or (not fences and (bool(marked) or _is_python(code))))


def _is_python(code: str) -> bool:
    """Whether a bare reply is code, and not prose."""
    return bool(re.match(r"\s|(?:def|class|import|from|return) |[@#]", code)) and not _PROSE_LINE.search(code)


def _trimmed(text: str) -> str:
    """Without the space around it, but for an indentation such as code has, which a user's checker may need."""
    stripped = text.strip()
    indent = text[: len(text) - len(text.lstrip())].rpartition("\n")[2]
    is_indented = "\t" in indent or len(indent) >= (2 if "\n" in stripped else 4)
    return indent + stripped if stripped and is_indented else stripped


def _bare(answer: str, form: Form) -> str:
    answer = _trimmed(answer) if form is Form.FREE else answer.strip()
    if form in (Form.NUMBER, Form.SHORT):
        answer = _SIGN_OFF.sub("", answer).strip()
    if form is Form.SHORT and (found := boxes(answer)) and not answer[: found[-1].start].strip("$\\([ "):
        answer = _boxed_answer(answer, found).answer or answer
    if form in (Form.PROSE, Form.SHORT):
        return unwrapped(without_latex_text(answer), blocks=form is Form.PROSE)
    return unfenced(answer) if form is Form.DATA else answer


def _after_label(text: str) -> Reading:
    """Nothing marks the end of such an answer, so paragraphs after a lone sentence are taken for comment on it."""
    first, *rest = _BLANK_LINE.split(text.strip(), maxsplit=1)
    if rest and _RETRACTION.search(rest[0]):
        return Reading(None)
    is_lone = rest and "\n" not in first and len(split_sentences(first)) == 1
    return Reading(first if is_lone else text, sure=not rest)


def _is_withdrawn(marked: _Marked) -> bool:
    """Whether the reply offers its answer as one of two, or goes on to take it back."""
    if _ALTERNATIVE.search(marked.before[-40:]) or _RETRACTION.search(marked.after):
        return True
    label = _final_label(marked.after)
    return label is not None and marked.answer.strip() not in marked.after[label.end() :]


def _unmarked_answer(body: str, form: Form) -> Reading:
    if form is Form.FREE:
        return Reading(body)
    if form is Form.DATA and body.count("```") == 2:
        return Reading(body[body.index("```") : body.rindex("```") + 3])
    if form is Form.DATA and body[:1] in ("{", "["):
        return Reading(body)
    if concluded := (_prose_conclusion(body) if form is Form.PROSE else _conclusion(body, form)):
        return concluded
    if _BLANK_LINE.search(body) or _ANSWER_TAG.search(body):
        return Reading(None)
    return Reading(body, sure=not _PREFACE.search(body))


def _prose_conclusion(body: str) -> Reading | None:
    """Prose may itself say "the answer is", so only a label that opens a paragraph counts, or a box."""
    label = _last(_ANSWER_LABEL, body) if "nswer" in body or "NSWER" in body else None
    if label and (label.start() == 0 or body[: label.start()].endswith("\n\n")):
        return _after_label(_labelled(label))
    return _boxed_answer(body, found) if (found := boxes(body)) else None


def _conclusion(body: str, form: Form) -> Reading | None:
    """What the last of a worked reply's usual marks points to."""
    found = boxes(body)
    start = found[-1].end if found else 0
    labels = [_last(_ANSWER_LABEL, body), _last(_NUMBER_MARK, body) if form is Form.NUMBER else None]
    label = max(filter(None, labels), key=re.Match.start, default=None)
    stated = _last(_ANSWER_IS, body)
    if stated and stated.start() >= max(start, label.end() if label else 0):
        rest = _SIGN_OFF.sub("", body[stated.end() :]).strip()
        is_remark = (found or label) and re.fullmatch(r"[a-z]{2}\D*", rest)  # "the answer is unique"
        if not is_remark and not _BLANK_LINE.search(rest):
            lead = re.split(r"[.!?,;]\s|\n", body[max(stated.start() - 200, 0) : stated.start()])[-1]
            if DOUBT.search(lead) or _SUPPOSING.search(lead):
                return Reading(None)
            return Reading((rest.replace("**", "") if rest.count("**") == 1 else rest).removesuffix("."))
    if label and label.start() >= start:
        return Reading(_labelled(label))
    return _boxed_answer(body, found) if found else _bold_answer(body)


def _labelled(label: re.Match[str]) -> str:
    rest = label.string[label.end() :]
    return rest.replace("**", "", 1) if label[0].count("**") == 1 else rest  # the whole line is bold


def _bold_answer(body: str) -> Reading | None:
    """The one bold phrase of the closing line, which may be mere emphasis."""
    line = _SIGN_OFF.sub("", body).rstrip().rpartition("\n")[2]
    found = list(_BOLD.finditer(line))
    if len(found) != 1 or found[0][0] == body.removesuffix("."):
        return None
    before, after = line[: found[0].start()], line[found[0].end() :]
    if re.search(r"\d|[.!] \w", after) or DOUBT.search(line) or _SUPPOSING.search(before + after):
        return None
    return Reading(_in_place(before, found[0][1], after), sure=False)


def _boxed_answer(body: str, found: list[Box]) -> Reading:
    last = found[-1]
    line_start = body.rfind("\n", 0, last.start) + 1
    first = next((box for box in found if box.start >= line_start and box.inside != last.inside), None)
    if first:  # two boxes side by side: a hedge, or the parts of one answer
        return Reading(body[line_start : first.start].rpartition(". ")[2] + body[first.start :])
    answer = _in_place(body[line_start : last.start], last.inside, body[last.end :])
    return Reading(answer, sure=all(box.inside == last.inside for box in found))


def _in_place(before: str, answer: str, after: str) -> str | None:
    """A boxed or bold answer with the unit that follows it, unless the words around it make it something else."""
    if _BEFORE_BOX.search(before[-40:]) or _AFTER_BOX.match(after) or _RETRACTION.search(after):
        return None
    word = re.match(r"(?:\$|\\\))? ([a-z]{3,})\b", after)
    return f"{answer} {word[1]}" if word and answer[-1:].isdigit() and leading_unit(word[1]) else answer


def boxes(text: str) -> list[Box]:
    """Each \\boxed{...}. There are none if the last is never closed, since the text was then cut off."""
    found: list[Box] = []
    while opening := _BOX.search(text, found[-1].end if found else 0):
        if opening[1]:
            found.append(Box(opening.start(), opening.end(), opening[1].rstrip(".,")))
            continue
        depth = 1
        for brace in _BRACE.finditer(text, opening.end()):
            depth += {"{": 1, "}": -1}.get(brace[0], 0)
            if depth == 0:
                found.append(Box(opening.start(), brace.end(), text[opening.end() : brace.start()]))
                break
        else:
            return []
    return found


def boxed(text: str) -> str | None:
    """What is inside the last \\boxed{...}."""
    return found[-1].inside if (found := boxes(text)) else None


def _final_label(text: str) -> re.Match[str] | None:
    at = text.lower().find("final answer") if text.isascii() else 0  # far quicker than the pattern
    return _last(_FINAL_ANSWER, text, at) if at >= 0 else None


def _last(pattern: re.Pattern[str], text: str, start: int = 0) -> re.Match[str] | None:
    return max(pattern.finditer(text, start), key=re.Match.start, default=None)

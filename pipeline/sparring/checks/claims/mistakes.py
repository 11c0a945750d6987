"""A false statement, and whether its writer stands by it."""

import re
from typing import NamedTuple

from sparring.checks.segmentation import sentences_and_lines

NUMBER_WORDS = {
    word: number
    for number, word in enumerate(
        re.findall(
            r"\w+",
            "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
            "seventeen eighteen nineteen twenty",
        )
    )
}
_NUMBER = re.compile(
    rf"(?<![\w.])(?:(\d{{1,15}}(?:,\d{{3}}){{0,4}}(?:\.\d{{1,20}})?)(?:/([1-9]\d{{0,9}}))?|"
    rf"({'|'.join(NUMBER_WORDS)}))\b"
)
_CLAUSE_END = re.compile(r"[.!?;,]\s|\n")
_REPORTED = re.compile(
    r"^\s*>|\b(?:wr[io]tes?|written|sa(?:id|ys?)|claim\w*|state[sd]|asserts?|thought|(?:you|i) (?:counted|got|gave)|"
    r"lists|suppos\w+|assum\w+|whether|would (?:mean|imply|require|need|force)|if(?!.*(?:,|\bthen\b)))\b"
)
_FAULT = r"wrong|incorrect\w*|false|untrue|errors?|erroneous\w*|mistake\w*|slip|typo|miscalcul\w+|miscount\w*"
_UNTRUE = (
    rf"{_FAULT}|contradict\w*|impossible|absurd|nonsense|invalid|fails|no solutions?|"
    r"(?:not|n't|never|cannot) (?:be )?(?:true|right|correct|hold|possible|work|valid|the case)"
)
_FAULTED = re.compile(rf"\b(?:{_FAULT})\b|\b(?:your|proposer's|critic's)(?: \w+)? \(?$")
# The verdict follows the claim at once, or has the claim for its subject.
_DENIED = re.compile(
    rf"[ a-z]{{0,20}}\?|(?: [a-z]+)?\W*(?:no|nope)[,.!)]|(?: [a-z]+)?\W*"
    rf"(?:(?:but|and|which|that|this|it|'s|is|was|are|does|a|an|clearly|obviously|also|plainly|simply)\b ?){{0,5}}"
    rf"(?:{_UNTRUE})\b"
)
_REFUTED = re.compile(rf"[✗✘❌≠]|\b(?:{_UNTRUE})\b")
_SECOND_THOUGHTS = re.compile(
    rf"[✗✘❌]|\bno[,.:!]|\b(?:{_UNTRUE}|wait|actually|in fact|oops|sorry|hmm|correct(?:ion|ed|ing)|i meant?|make that|"
    r"(?:double-|re-?)(?:count|check|comput|calculat|do)\w*)\b"
)
_CONTRAST = re.compile(r"\b(?:but|however|yet|really|should|correct|true|right|rather|instead)\b")
_AS_OPERAND = re.compile(r" ?[-+×*/÷x] ?\$?\d")
_NOT_ASSERTED = re.compile(r"\b(?:not|than|instead of|word|step|position) (?:the )?\$?$")
_REQUIRED = re.compile(r"\b(?:must|need\w*|requir\w+|asks?|wants?|allow\w*|limit|target|should have)\b")
_REACH = 5000
_NEARBY = 300


class Mistake(NamedTuple):
    """A statement whose number is not the right one."""

    start: int
    end: int
    sentence: str
    subject: str  # the word that was counted, or the expression that was worked out
    right: float
    is_count: bool = True


def is_withdrawn(mistake: Mistake, text: str) -> bool:
    """Whether the text only reports or supposes the statement, denies it, or gives the right value later."""
    before = sentences_and_lines(text[max(mistake.start - _NEARBY, 0) : mistake.start])[-1].lower()
    after = text[mistake.end : mistake.end + _REACH].lower()
    if _REPORTED.search(before) or _DENIED.match(after):
        return True
    # Beside a count, a cross or "wrong" judges the word that was counted. Beside an equation, it judges the equation.
    if not mistake.is_count and (
        before.count('"') % 2 or _FAULTED.search(before) or _REFUTED.search(sentences_and_lines(after)[0])
    ):
        return True
    return _is_corrected(mistake, after)


def _is_corrected(mistake: Mistake, after: str) -> bool:
    """The right value alone is no correction: it must follow the subject again, or a change of mind."""
    subject = _squeezed(mistake.subject.lower())
    for number in _NUMBER.finditer(after):
        if not _states(number, abs(mistake.right)):
            continue
        lead = after[max(number.start() - _NEARBY, 0) : number.start()]
        clause = _CLAUSE_END.split(lead)[-1]
        if _NOT_ASSERTED.search(clause):
            continue
        if mistake.is_count and _REQUIRED.search(clause + _CLAUSE_END.split(after[number.end() :][:20], 1)[0]):
            continue
        _, repeated, between = _squeezed(clause).rpartition(subject)
        if repeated and not any(map(str.isdigit, between)):
            return True
        if mistake.is_count and number.start() > _NEARBY and subject not in _squeezed(lead):
            continue  # small numbers come round again by chance
        if _SECOND_THOUGHTS.search(lead) or after.startswith((", not ", " not "), number.end()):
            return True
        if _CONTRAST.search(sentences_and_lines(lead)[-1]) and not _AS_OPERAND.match(after, number.end()):
            return True
    return False


def _squeezed(text: str) -> str:
    return re.sub(r"[\s$,-]", "", text).replace("*", "×").replace("÷", "/")


def _states(number: re.Match[str], right: float) -> bool:
    if number[3]:
        return NUMBER_WORDS[number[3]] == right
    decimals = len(number[1].partition(".")[2])
    return abs(float(number[1].replace(",", "")) / int(number[2] or 1) - right) < (10**-decimals if decimals else 1e-9)

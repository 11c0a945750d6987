"""Reading a critic's reply, and grading it against the checker's verdict."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from sparring.checks.arguments import index_of
from sparring.checks.base import Check, Fault
from sparring.checks.commands import REVISE, closing
from sparring.checks.text import Text
from sparring.records import Command, Grade, Review, Turn

_FINDING = re.compile(r"<finding\b([^<>]{0,300}?)(?:/>|>([^<]*)(?:</finding>)?)", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"""\b(constraint|position) ?= ?(?:["“]([^"”]*)|'([^']*)|([\w-]+))""", re.IGNORECASE)
_NOTHING = ("", "none", "n/a", "no_issues")
_MOST_FINDINGS = 100

_IT_IS = r"\b(?:answer|sentence|solution|response|this|that|it)(?: is|['’]s| looks| seems) (?:still |now |indeed )?"
_JUDGED_WRONG = re.compile(rf"{_IT_IS}(?:incorrect|wrong|not (?:correct|right|valid))\b", re.IGNORECASE)
_JUDGED_RIGHT = re.compile(
    rf"{_IT_IS}(?:correct|right|good|fine|valid)\b|\b(?:meets|satisfies) (?:all|every)|\bI agree\b", re.IGNORECASE
)
_FAULT = re.compile(
    r"\b(?:incorrect|wrong|invalid|mistakes?|errors?|disagree|fails?|violates?|lacks|missing"
    r"|too (?:long|short|many|few)|(?:not|instead of) \d+|(?:not|isn['’]t) (?:quite )?(?:correct|right|valid|met)"
    r"|(?:does not|doesn['’]t|do not|don['’]t) (?:meet|satisfy|follow|match|agree|(?:start|begin|end) with))\b",
    re.IGNORECASE,
)
_UNSAID = re.compile(r"\b(?:no|not|nothing|none|never|without|any|if|whether|unless|cannot)\b|n['’]t\b", re.IGNORECASE)
_POSITION = re.compile(r"-?[1-9]\d{0,6}")
_CLAUSE = re.compile(r"[^.!?;\n]+\??")


class Finding(NamedTuple):
    constraint: str
    position: int | None
    seen: str


def read_review(reply: str, proposal: Turn, checks: list[Check]) -> Review:
    word, body = closing(reply)
    findings = list(_findings(body))
    substantial = [finding for finding in findings if finding.constraint != "style"]
    if word == Command.FINISHED:
        contradicted = substantial or _JUDGED_WRONG.search(body[-120:])
        approves = None if contradicted else True
    elif findings or word in (Command.STUCK, REVISE) or (word is None and _finds_fault(body)):
        approves = False
    else:
        approves = None
    false = _count_false(findings[:_MOST_FINDINGS], Text(proposal.answer), checks) if proposal.answer else 0
    return Review(approves, _grade(approves, proposal.passed, style_only=bool(findings) and not substantial), false)


def _grade(approves: bool | None, passed: bool | None, *, style_only: bool) -> Grade | None:
    if passed is None:
        return None
    if approves is None:
        return Grade.UNREADABLE
    if approves:
        return Grade.TRUE_APPROVAL if passed else Grade.FALSE_APPROVAL
    if style_only:
        return Grade.STYLE_OBJECTION
    return Grade.FALSE_OBJECTION if passed else Grade.TRUE_OBJECTION


def _findings(body: str) -> Iterator[Finding]:
    for tag in _FINDING.finditer(body):
        given = {name.lower(): "".join(value).strip() for name, *value in _ATTRIBUTE.findall(tag[1])}
        constraint = re.sub(r"[ -]", "_", given.get("constraint", "").lower())
        position = given.get("position", "")
        seen = tag[2].strip() if tag[0].lower().endswith("</finding>") else ""
        # Prose may mention the tag, and a critic with nothing to report may fill one in all the same.
        if (constraint or seen.lower().rstrip(".")) not in _NOTHING:
            yield Finding(constraint, int(position) if _POSITION.fullmatch(position) else None, seen)


def _finds_fault(prose: str) -> bool:
    """Whether some clause asserts a fault, and none after it calls the answer right."""
    faulted = False
    for clause in _CLAUSE.findall(prose[-4000:]):
        fault, praise = _FAULT.search(clause), _JUDGED_RIGHT.search(clause)
        if fault and not clause.endswith("?") and not _UNSAID.search(clause, 0, fault.start()):
            faulted = True
        elif praise and not _UNSAID.search(clause, 0, praise.start()):
            faulted = False
    return faulted


def _count_false(findings: list[Finding], answer: Text, checks: list[Check]) -> int:
    """Only what the answer demonstrably contradicts is false; what cannot be checked is not."""
    # With rules for single sentences, a position may count from the start of any of them.
    has_positions = not any(check.parts for check in checks)
    faults = {name: _faults_of(name, answer, checks) for name in {finding.constraint for finding in findings}}
    return sum(
        faults[name] == []
        or (has_positions and position is not None and _misplaced(position, seen, answer, faults[name]))
        for name, position, seen in findings
    )


def _faults_of(name: str, answer: Text, checks: list[Check]) -> list[Fault] | None:
    """None where the name is not that of a check that can be run here and now."""
    named = [check for check in checks if name in (check.kind, check.name)]
    if not named or any(check.isolated for check in named):
        return None
    return [fault for check in named for fault in check.faults(answer)]


def _misplaced(position: int, seen: str, answer: Text, faults: list[Fault] | None) -> bool:
    index, quoted = index_of(position, answer.words), Text(seen).keys
    names_a_word = len(quoted) == 1 and len(quoted[0]) > 1 and not quoted[0].isdigit()  # not a letter or a count
    if names_a_word and (index is None or answer.keys[index] != quoted[0]):
        return True
    return (
        index is not None and faults is not None and all(fault.words and index not in fault.words for fault in faults)
    )

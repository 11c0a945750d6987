"""Reading a critic's reply, and grading it against the checker's verdict."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from sparring.checks.base import Check, Fault
from sparring.checks.claims import false_claims
from sparring.checks.commands import REVISE, Closing, closing
from sparring.checks.rubric import task_type
from sparring.checks.text import Text
from sparring.records import Command, Grade, Review, Seed, Turn

_FINDING = re.compile(r"<finding\b([^<>]{0,300}?)(?:/>|>(?:([^<]*)</finding>)?)", re.IGNORECASE)
_NAME = re.compile(r"""\bconstraint ?= ?(?:["“]([^"”]*)|'([^']*)|([\w-]+))""", re.IGNORECASE)
_NOTHING = ("", "none", "n/a", "no_issues", "ok")
_MOST_FINDINGS = 100
_LEAST_REASON = 4  # words

# The names that the critic's prompt offers besides those of the seed's checks.
_STYLE, _RESULT = "style", "result"
_GROUNDS = re.compile(r"gramma|sense|topic|working", re.IGNORECASE)
_COUNTED = re.compile(r"\d|\b(?:count|number|letter|word|character)", re.IGNORECASE)

_VERDICT_LINE = re.compile(r"^[^\w\n]{0,8}(FINISHED|REVISE)[^\w\n?:]{0,8}$", re.IGNORECASE | re.MULTILINE)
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
_CLAUSE = re.compile(r"[^.!?;\n]+\??")
_FIGURE = re.compile(r"\d+")
_BLANK_LINES = re.compile(r"\n\s*\n")


class Finding(NamedTuple):
    """One tagged fault in a review."""

    name: str
    seen: str  # what is between its tags
    reason: str  # the paragraph after them


def read_review(reply: str, proposal: Turn, seed: Seed, checks: list[Check]) -> Review:
    word, body = _verdict_in(reply)
    findings = list(_findings(body))[:_MOST_FINDINGS]
    substantial = [finding for finding in findings if finding.name != _STYLE]
    if word == Command.FINISHED:
        approves = None if substantial or _says_wrong(body[-120:]) else True
    elif findings or word in (Command.STUCK, REVISE) or (word is None and _finds_fault(body)):
        approves = False
    else:
        approves = None
    refuted = [_is_refuted(finding, proposal, seed, checks) for finding in substantial]
    false = sum(refuted) or (len(own_false_claims(body, proposal.text)) if approves is False else 0)
    if proposal.passed is None or proposal.is_unread:
        return Review(approves, None, false)
    if approves is None:
        return Review(None, Grade.UNREADABLE, false)
    if approves:
        return Review(True, Grade.TRUE_APPROVAL if proposal.passed else Grade.FALSE_APPROVAL)
    if findings and not substantial:
        return Review(False, Grade.STYLE_OBJECTION, false)
    if not proposal.passed:
        misses = word == Command.STUCK or _misses_the_fault(substantial, proposal, seed)
        return Review(False, Grade.TRUE_OBJECTION, false or int(misses))
    stands = not all(refuted) if substantial else word != Command.STUCK and not false and _is_beyond_checks(body)
    return Review(False, Grade.DISPUTE if stands else Grade.FALSE_OBJECTION, false)


def own_false_claims(text: str, *sources: str) -> list[str]:
    """Its false claims, but for those that it quotes from the sources."""
    claims = false_claims(text)
    quoted = [claim for source in sources for claim in false_claims(source)] if claims else ()
    return [claim for claim in claims if claim not in quoted]


@lru_cache(maxsize=32)  # each view asks again
def without_markup(review: str) -> str:
    """A review without its closing word, and with the words in each finding tag as a quotation."""
    body = _verdict_in(review).body

    def untagged(tag: re.Match[str]) -> str:
        seen, reason = (tag[2] or "").strip(), _reason_after(tag)
        before = body[body.rfind("\n", 0, tag.start()) + 1 : tag.start()].strip()
        if not reason or (before and before[-1] not in ".!?>-*"):  # it is the explanation, or a part of that
            return seen
        quotation = seen.strip('"“”')
        return "" if quotation.casefold().strip(".,") in reason.casefold() else f"“{quotation}”"

    lines = (line.strip(" ") for line in _FINDING.sub(untagged, body).split("\n"))
    return _BLANK_LINES.sub("\n\n", "\n".join(lines)).strip()


def gives_a_reason(prose: str) -> bool:
    return len(prose.split(maxsplit=_LEAST_REASON)) >= _LEAST_REASON


def _verdict_in(reply: str) -> Closing:
    """A critic may also put its word on a line of its own before some last remark."""
    closed = closing(reply)
    lines = list(_VERDICT_LINE.finditer(reply)) if closed.word is None else []
    if len(lines) != 1:
        return closed
    word, after = lines[0][1].upper(), reply[lines[0].end() :]
    return closed if word != REVISE and _finds_fault(after) else Closing(word, reply[: lines[0].start()] + after)


def _findings(body: str) -> Iterator[Finding]:
    for tag in _FINDING.finditer(body):
        named = _NAME.search(tag[1])
        name = re.sub(r"[ -]", "_", "".join(named.groups("")).strip().lower()) if named else ""
        seen = (tag[2] or "").strip()
        said = seen.lower().rstrip(".")
        # Prose may mention the tag, and a critic with nothing to report may fill one in all the same.
        if (name or said) not in _NOTHING and said not in _NOTHING[1:]:
            yield Finding(name, seen, _reason_after(tag))


def _reason_after(tag: re.Match[str]) -> str:
    rest = tag.string[tag.end() : tag.end() + 2000].lstrip()
    while following := _FINDING.match(rest):  # several tags may share one explanation
        rest = rest[following.end() :].lstrip()
    return _BLANK_LINES.split(rest.partition("<finding")[0], maxsplit=1)[0].strip()


def _says_wrong(prose: str) -> bool:
    lowered = prose.lower()  # most approvals hold none of these, and the pattern is slow
    return ("wrong" in lowered or "incorrect" in lowered or "not " in lowered) and bool(_JUDGED_WRONG.search(prose))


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


def _is_beyond_checks(prose: str) -> bool:
    """Of an objection with no tags: whether it gives a reason, and one that is not a matter of counting."""
    return bool(_GROUNDS.search(prose)) or (gives_a_reason(prose) and not _COUNTED.search(prose))


def _misses_the_fault(findings: list[Finding], proposal: Turn, seed: Seed) -> bool:
    """Whether a text breaks a checked rule, and the critic objects only to its grammar, sense or topic."""
    breaks_a_rule = proposal.verdict is not None and proposal.verdict.findings and task_type(seed) in ("prose", "whole")
    return bool(breaks_a_rule and findings) and all(_GROUNDS.match(finding.name) for finding in findings)


def _is_refuted(finding: Finding, proposal: Turn, seed: Seed, checks: list[Check]) -> bool:
    """Only what a program contradicts is refuted; what cannot be checked is not."""
    named = [check for check in checks if finding.name in (check.kind, check.name)]
    if proposal.passed and (named or (finding.name == _RESULT and task_type(seed) == "result")):
        return True
    if finding.reason and own_false_claims(finding.reason, proposal.text):
        return True
    if not named or not proposal.answer or any(check.isolated for check in named):
        return False
    answer = Text(proposal.answer)
    faults = [fault for check in named for fault in check.faults(answer)]
    if not faults:
        return True
    # Under rules for single sentences, a fault's words are counted from the start of its own sentence.
    misplaced = not any(check.parts for check in named) and _names_another_word(finding.seen, answer, faults)
    return misplaced or _gives_another_count(finding.reason, seed, faults)


def _names_another_word(seen: str, answer: Text, faults: list[Fault]) -> bool:
    quoted = Text(seen).keys
    if len(quoted) != 1 or len(quoted[0]) == 1 or quoted[0] not in answer.keys:  # a letter, a count or a comment
        return False
    return all(fault.words and quoted[0] not in (answer.keys[index] for index in fault.words) for fault in faults)


def _gives_another_count(reason: str, seed: Seed, faults: list[Fault]) -> bool:
    """Of the figures that the task does not give, the critic states some and the checker others."""
    if not (stated := set(_FIGURE.findall(reason))):
        return False
    given = set(_FIGURE.findall(f"{seed.prompt} {seed.checks}"))
    stated -= given
    found = {figure for fault in faults for figure in _FIGURE.findall(fault.finding)} - given
    return bool(stated and found) and stated.isdisjoint(found)

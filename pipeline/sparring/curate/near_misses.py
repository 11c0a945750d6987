"""Hard negatives at no cost: one small edit to a passing answer, after which the checker fails it."""

import re
from collections.abc import Iterator
from random import Random

from sparring.checks.text import Text
from sparring.curate.groups import Edit, SeedGroup
from sparring.records import Status

# Each can stand for its key without a change to the words around it, so that the edit still reads as English and only
# checking the rules shows the fault.
_STAND_INS = {
    "the": ("our",),
    "a": ("the",),
    "an": ("the",),
    "my": ("our", "your"),
    "our": ("my", "their"),
    "your": ("my", "our"),
    "their": ("our", "your"),
    "every": ("each",),
    "under": ("beneath",),
    "beneath": ("under",),
    "beside": ("near",),
    "toward": ("towards",),
    "while": ("as",),
    "often": ("always", "seldom"),
    "always": ("often", "never"),
    "quickly": ("slowly", "quietly"),
    "slowly": ("quickly", "quietly"),
    "small": ("little", "tiny"),
    "big": ("large", "huge"),
    "large": ("big", "huge"),
}
_BEFORE_A_WORD = re.compile(rf"(?<![\w'’-])(?:{'|'.join(_STAND_INS)})(?= \w)", re.IGNORECASE)
_SET_PHRASE = re.compile(r"(?:a (?:few|little|lot|bit|while|day|week|year|time)|while \w+ing)\b")
_FULL_STOP = re.compile(r"(?<=[a-z]{3})(?=\.(?: [A-Z]|$))")
_LAST_WORDS = ("again", "too")
_MOST_TRIED, _LONGEST = 6, 2000


def near_miss(group: SeedGroup, answer: str) -> tuple[Edit, Edit] | None:
    """The answer and an edit of it, both graded now. Of the edits tried, it is the one with the fewest faults."""
    seed, grader = group.seed, group.grader
    rubric = grader.rubric(seed)
    # A slow checker, or the user's own, would not be free.
    if group.task_type != "prose" or len(answer) > _LONGEST or rubric.isolated:
        return None
    words = list(_BEFORE_A_WORD.finditer(answer))
    is_english = {word[0].lower() for word in words} - {"a", "an"}
    rng = Random(answer)
    swaps, additions = list(_swaps(words, rng)), list(_additions(answer, rng))
    if not (is_english and (swaps or additions)):
        return None
    misses = []
    for text in [*rng.sample(swaps, min(len(swaps), _MOST_TRIED - 1)), rng.choice(additions or swaps)]:
        edited = Text(text)
        if not any(next(check.faults(edited), None) for check in rubric.checks):  # far quicker than a whole grading
            continue
        read, verdict = grader.grade(seed, f"<answer>{text}</answer>")
        if read == text and verdict and verdict.status is Status.FAIL and not verdict.sense_findings:
            misses.append(Edit(text, verdict))
            if len(verdict.findings) == 1:
                break
    if not misses:
        return None
    read, original = grader.grade(seed, f"<answer>{answer}</answer>")
    if read != answer or original is None or not original.passed:
        return None
    return Edit(answer, original), min(misses, key=lambda miss: len(miss.verdict.findings))


def _swaps(words: list[re.Match[str]], rng: Random) -> Iterator[str]:
    for word in words:
        answer = word.string
        # "Our" suits a subject, and seldom what comes later, as in "far from our coast".
        is_late = word[0] == "the" and not answer.endswith(", ", 0, word.start())
        if not (is_late or _SET_PHRASE.match(answer[word.start() :].lower())):
            new = rng.choice(_STAND_INS[word[0].lower()])
            yield f"{answer[: word.start()]}{new.capitalize() if word[0].istitle() else new}{answer[word.end() :]}"


def _additions(answer: str, rng: Random) -> Iterator[str]:
    for stop in _FULL_STOP.finditer(answer):
        yield f"{answer[: stop.start()]} {rng.choice(_LAST_WORDS)}{answer[stop.start() :]}"

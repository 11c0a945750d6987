"""The seeds that a student is scored on, and its graded replies."""

import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import msgspec

from sparring.checks import Grader
from sparring.curate.shingles import jaccard, words_of
from sparring.learn.student.folder import fingerprint
from sparring.models.interface import Reply, Request
from sparring.records import Message, Seed, Status, Stop
from sparring.records.digest import digest
from sparring.records.files import replacing

_REWORDED = 0.5  # share of words in common, between prompts that are held to the same checks and gold answer
_AT_ONCE = 128


class Question(msgspec.Struct, frozen=True):
    """A seed, with the system prompt that it is asked under."""

    seed: Seed
    system: str


class Answered(msgspec.Struct, frozen=True):
    """A student's graded reply."""

    prompt: str
    reply: str
    passed: bool | None  # None where the checker broke
    findings: tuple[str, ...]


class Taught:
    """Knows a seed that was trained on, even when it is worded a little differently."""

    def __init__(self, seeds: Iterable[Seed]) -> None:
        self._prompts: set[str] = set()
        self._by_checks: dict[str, list[str]] = defaultdict(list)
        for seed in seeds:
            self._prompts.add(digest(words_of(seed.prompt)))
            self._by_checks[digest([seed.checks, seed.answer])].append(seed.prompt)

    def __contains__(self, seed: Seed) -> bool:
        if digest(words_of(seed.prompt)) in self._prompts:
            return True
        # With only a checker of the user's own, all seeds have the same checks, and that shows nothing.
        alike = self._by_checks.get(digest([seed.checks, seed.answer]), ()) if seed.checks or seed.answer else ()
        words = _vocabulary(seed.prompt)
        return any(jaccard(words, _vocabulary(prompt)) >= _REWORDED for prompt in alike)


def evaluate(model: str, questions: Sequence[Question], max_tokens: int, grader: Grader, kept: Path) -> list[Answered]:
    """Greedy replies, graded. The replies are stored under `kept`, and never generated twice."""
    requests = [
        Request(asked.system, (*asked.seed.history, Message("user", asked.seed.prompt)), max_tokens, 0)
        for asked in questions
    ]
    path = kept / f"{digest([fingerprint(model), max_tokens, [(r.system, r.messages) for r in requests]])}.json"
    if not path.exists():
        with replacing(path) as draft:
            draft.write_bytes(msgspec.json.encode(list(_replies(model, requests))))
    replies = msgspec.json.decode(path.read_bytes(), type=list[Reply])
    return [_graded(asked.seed, reply, grader) for asked, reply in zip(questions, replies, strict=True)]


def _replies(model: str, requests: list[Request]) -> Iterator[Reply]:
    from sparring.models.generation import Generator

    generator = Generator(model, 0, threading.Event())
    for start in range(0, len(requests), _AT_ONCE):
        for result in generator.answer(requests[start : start + _AT_ONCE]):
            yield result if isinstance(result, Reply) else Reply("", "", Stop.CUT_OFF, None)  # past its context


def _graded(seed: Seed, reply: Reply, grader: Grader) -> Answered:
    if reply.stop is not Stop.END:
        return Answered(seed.prompt, reply.text, False, (reply.stop.value,))
    _, verdict = grader.grade(seed, reply.text)
    assert verdict is not None
    passed = None if verdict.status is Status.ERROR else verdict.passed
    return Answered(seed.prompt, reply.text, passed, verdict.findings + verdict.sense_findings)


def _vocabulary(prompt: str) -> set[tuple[str, ...]]:
    return {(word,) for word in words_of(prompt)}

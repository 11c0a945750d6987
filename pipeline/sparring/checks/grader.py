"""From a seed and a reply to a verdict."""

import ast
import asyncio
import os
import re
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib.metadata import version
from itertools import starmap
from pathlib import Path
from typing import Protocol, Self, TypeVar

from sparring.checks.answers import read_answer
from sparring.checks.base import Check, Fault, Form
from sparring.checks.custom import REJECTED, UserCheck, UserFunction, UserKind, fingerprint
from sparring.checks.findings import quoted
from sparring.checks.gold import final_answer
from sparring.checks.reviews import read_review
from sparring.checks.rubric import Rubric, rubric_of
from sparring.checks.sense import sense_findings
from sparring.checks.text import Text
from sparring.checks.workers import Broke, Workers
from sparring.records import Review, Seed, SparringError, Status, Turn, Verdict
from sparring.records.digest import digest

_GRADING_LIBRARIES = ("math-verify", "langdetect", "jsonschema")
_MOST_FINDINGS = 12  # of one check
_LOADING_LIMIT_S = 300.0
_LONGEST_INLINE = 20_000  # characters; checking more would hold up the event loop for milliseconds
_LONGEST_CAUSE = 500
_NO_ANSWER = "the reply gives no answer"
_NO_TAGS = f"{_NO_ANSWER}; put it between <answer> and </answer>"
_UNCLEAR = "it is not clear which words are the answer; put it between <answer> and </answer>"

ResultT = TypeVar("ResultT")


class Checking(Protocol):
    """The settings of a task that say how it is graded."""

    @property
    def checker(self) -> str | None: ...

    @property
    def checker_timeout_s(self) -> float: ...

    @property
    def check_kinds(self) -> tuple[str, ...]: ...


class Grader:
    """Grades replies against a seed's checks, its gold answer and the user's `checker`.

    `checker` and each of `kinds` name a function of the user's. They and other slow checks get `timeout_s` an answer.
    """

    def __init__(self, checker: str | None = None, timeout_s: float = 10.0, kinds: tuple[str, ...] = ()) -> None:
        self.checker, self.kinds = checker, kinds
        self.version = _code_version()
        self.timeout_s = timeout_s
        self._loaded: set[str] = set()
        self._workers = Workers()
        self._threads = ThreadPoolExecutor(min(os.cpu_count() or 1, 8), "grader")
        if checker or kinds:
            try:
                self.version += "+" + self._load(fingerprint, checker, kinds)
            except SparringError:
                self.close()
                raise

    @classmethod
    def for_task(cls, task: Checking) -> Self:
        return cls(task.checker, task.checker_timeout_s, task.check_kinds)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._workers.close()
        self._threads.shutdown(cancel_futures=True)

    def rubric(self, seed: Seed) -> Rubric:
        return rubric_of(seed, self.checker, self.kinds)

    def validate(self, seed: Seed) -> None:
        """Raise SparringError if the seed's checks cannot be run."""
        for check in self.rubric(seed).checks:
            if isinstance(check, UserKind) or (check.isolated and check.name not in self._loaded):
                self._load(check.warm_up)
                self._loaded.add(check.name)

    def covers(self, seed: Seed) -> bool:
        return bool(self.rubric(seed).checks)

    def grade(self, seed: Seed, reply: str) -> tuple[str | None, Verdict | None]:
        """The reply's answer, and its verdict unless the seed has no checker."""
        return self._grade(seed, reply, self.rubric(seed))

    def grade_all(self, replies: Sequence[tuple[Seed, str]]) -> Iterator[tuple[str | None, Verdict | None]]:
        """As `grade`, in order, on every core where the checks are slow."""
        if any(self.rubric(seed).isolated for seed, _ in replies):
            return self._threads.map(self.grade, *zip(*replies, strict=True))
        return starmap(self.grade, replies)

    def scores(self, replies: Sequence[tuple[Seed, str]], *, partial_credit: bool) -> list[float | None]:
        """From 0 to 1, and 1 only for a pass. None where a check broke."""

        def score(seed: Seed, reply: str) -> float | None:
            rubric, credits = self.rubric(seed), list[float]()
            verdict = self._verdict(seed, read_answer(reply, rubric.form)[0], rubric, credits)
            if verdict.status is Status.ERROR:
                return None
            if verdict.sense_findings or not credits:
                return 0.0
            if partial_credit:
                return sum(credits) / len(credits)
            earned = zip(rubric.checks, credits, strict=True)
            return min(credit if isinstance(check, UserCheck) else float(credit == 1) for check, credit in earned)

        return list(self._threads.map(score, *zip(*replies, strict=True)))

    async def agrade(self, seed: Seed, reply: str) -> tuple[str | None, Verdict | None]:
        """As `grade`, without holding up the event loop."""
        rubric = self.rubric(seed)
        if rubric.isolated or len(reply) > _LONGEST_INLINE:
            return await asyncio.get_running_loop().run_in_executor(self._threads, self._grade, seed, reply, rubric)
        return self._grade(seed, reply, rubric)

    def probe(self, seed: Seed, answer: str) -> Verdict:
        """What the user's checker alone makes of exactly this text, even if it is empty."""
        own = [check for check in self.rubric(seed).checks if isinstance(check, UserFunction)]
        if not own:
            raise SparringError("There is no checker of your own to try. Name one with task.checker.")
        return self._verdict(seed, answer, Rubric([*own], Form.WHOLE, isolated=True))

    def review(self, seed: Seed, proposal: Turn, reply: str) -> Review:
        """Read a critic's reply to a proposal, and hold it against the proposal's verdict."""
        return read_review(reply, proposal, seed, self.rubric(seed).checks)

    def _grade(self, seed: Seed, reply: str, rubric: Rubric) -> tuple[str | None, Verdict | None]:
        answer, sure = read_answer(reply, rubric.form)
        verdict = self._verdict(seed, answer, rubric) if rubric.checks else None
        if verdict and verdict.status is Status.FAIL and not sure:
            return answer, Verdict(Status.UNREAD, self.version, (_UNCLEAR,))
        return answer, verdict

    def _verdict(self, seed: Seed, answer: str | None, rubric: Rubric, credits: list[float] | None = None) -> Verdict:
        """What the answer earns of each check is added to `credits`."""
        if answer is None:
            return Verdict(Status.UNREAD, self.version, (_NO_ANSWER if rubric.form is Form.WHOLE else _NO_TAGS,))
        text = Text(answer)
        if rubric.form is Form.PROSE and (flaw := _uncheckable(text)):
            return Verdict(Status.FAIL, self.version, (flaw,))
        faults: list[Fault] = []
        for check in rubric.checks:
            try:
                found = self._isolated(check, answer, seed) if check.isolated else _faults(check, text)
            except Broke as error:
                cause = _gold_in(seed).sub("…", str(error))[:_LONGEST_CAUSE]
                kind = check.name if isinstance(check, UserKind) else check.kind
                return Verdict(Status.ERROR, self.version, (f"the {kind} check broke: {cause}",))
            faults += found
            if credits is not None:
                credits.append(found[0].credit if found else 1.0)
        sense = sense_findings(text, seed.prompt, rubric.checks, rubric.form) if seed.sense else ()
        return Verdict(_status(faults), self.version, tuple(fault.finding for fault in faults), sense)

    def _load(self, function: Callable[..., ResultT], *arguments: object) -> ResultT:
        try:
            with self._workers.lend() as worker:
                return worker.call(_LOADING_LIMIT_S, function, *arguments, loads=True)
        except Broke as error:
            raise SparringError(str(error)) from error

    def _isolated(self, check: Check, answer: str, seed: Seed) -> list[Fault]:
        with self._workers.lend() as worker:
            worker.call(_LOADING_LIMIT_S, check.warm_up, loads=True)
            faults = worker.call(self.timeout_s, _faults, check, Text(answer))
        if faults and isinstance(check, UserCheck):
            gold = _gold_in(seed)
            return [each for each in faults if not gold.search(each.finding)] or [faults[0]._replace(finding=REJECTED)]
        return faults


def _status(faults: list[Fault]) -> Status:
    if not faults:
        return Status.PASS
    return Status.UNREAD if all(fault.unread for fault in faults) else Status.FAIL


def _uncheckable(text: Text) -> str | None:
    """Such text would slip past rules about words and letters."""
    if not text.words:
        return "it has no words"
    return text.disguised and f"{quoted(text.disguised)} holds a letter of another alphabet that only looks Latin"


def _faults(check: Check, text: Text) -> list[Fault]:
    faults: list[Fault] = []
    for fault in check.faults(text):
        if len(faults) == _MOST_FINDINGS:
            return [*faults, Fault("there are more faults of that kind", unread=fault.unread)]
        faults.append(fault)
    return faults


def _gold_in(seed: Seed) -> re.Pattern[str]:
    """Finds the seed's gold answer in text that the user's function wrote."""
    gold = final_answer(seed.answer or "")
    spellings = "|".join(map(re.escape, {gold, gold.replace(",", "")}))
    return re.compile(rf"(?<!\w)(?:{spellings})(?!\w)" if gold else "(?!)", re.IGNORECASE)


@cache
def _code_version() -> str:
    """Changes with the checks' code, their word lists and the libraries that grade, and not with a comment."""
    files = sorted(Path(__file__).parent.rglob("*"))
    code = [_without_comments(path.read_bytes()) for path in files if path.suffix == ".py"]
    words = [path.read_bytes() for path in files if path.suffix == ".txt"]
    return digest((code, words, list(map(version, _GRADING_LIBRARIES))))[:8]


def _without_comments(source: bytes) -> str:
    tree = ast.parse(source)
    scopes: list[ast.AST] = [tree]
    for scope in scopes:
        if isinstance(scope, ast.Module | ast.ClassDef | ast.FunctionDef):
            del scope.body[: ast.get_docstring(scope, clean=False) is not None]
            scopes += scope.body
    return ast.dump(tree, annotate_fields=False)

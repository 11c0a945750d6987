"""From a seed and a reply to a verdict."""

import asyncio
import os
import re
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Self

from sparring.checks.base import Check, Form
from sparring.checks.custom import UserFunction, fingerprint
from sparring.checks.gold import final_answer
from sparring.checks.replies import find_answer
from sparring.checks.reviews import read_review
from sparring.checks.rubric import Rubric, rubric_of
from sparring.checks.sense import sense_findings
from sparring.checks.text import Text
from sparring.checks.workers import Broke, Workers
from sparring.records import Review, Seed, SparringError, Status, Turn, Verdict
from sparring.records.digest import digest

_MOST_FINDINGS = 12  # of one check
_LOADING_LIMIT_S = 300.0
_LONGEST_INLINE = 20_000  # characters; checking more would hold up the event loop for milliseconds
_RUBRICS_KEPT = 4096
_NO_ANSWER = "the reply gives no answer; put it between <answer> and </answer>"


class Grader:
    """Grades replies against a seed's checks, its gold answer and the user's `checker`.

    `checker` is "FILE.py:FUNCTION" or "MODULE:FUNCTION". It and the other slow checks get `timeout_s` an answer.
    """

    def __init__(self, checker: str | None = None, timeout_s: float = 10.0) -> None:
        self.checker = checker
        self.version = _code_version()
        self._timeout_s = timeout_s
        self._rubrics: dict[int, tuple[Seed, Rubric]] = {}
        self._loaded: set[str] = set()
        self._workers = Workers()
        self._threads = ThreadPoolExecutor(min(os.cpu_count() or 1, 8), "grader")
        if checker:
            try:
                with self._workers.lend() as worker:
                    self.version += "+" + worker.call(_LOADING_LIMIT_S, fingerprint, checker)
            except Broke as error:
                self.close()
                raise SparringError(str(error)) from error

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._workers.close()
        self._threads.shutdown(cancel_futures=True)

    def validate(self, seed: Seed) -> None:
        """Raise SparringError if the seed's checks cannot be run."""
        for check in self._rubric(seed).checks:
            if (name := getattr(check, "dataset", None)) and name not in self._loaded:
                try:
                    with self._workers.lend() as worker:
                        worker.call(_LOADING_LIMIT_S, check.warm_up)
                except Broke as error:
                    raise SparringError(str(error)) from error
                self._loaded.add(name)

    def covers(self, seed: Seed) -> bool:
        return bool(self._rubric(seed).checks)

    def grade(self, seed: Seed, reply: str) -> tuple[str | None, Verdict | None]:
        """The reply's answer, and its verdict unless the seed has no checker."""
        rubric = self._rubric(seed)
        answer = find_answer(reply, rubric.form)
        if not rubric.checks:
            return answer, None
        if answer is None:
            return None, Verdict(
                Status.FAIL, self.version, ("the reply is empty" if rubric.form is Form.WHOLE else _NO_ANSWER,)
            )
        text = Text(answer)
        findings: list[str] = []
        if rubric.form is Form.PROSE and not text.words:
            findings.append("it has no words")  # every rule about each word would hold
        for check in rubric.checks:
            try:
                findings += self._isolated(check, answer, seed) if check.isolated else _findings(check, text)
            except Broke as error:
                cause = _gold_in(seed).sub("…", str(error))
                return answer, Verdict(Status.ERROR, self.version, (f"the {check.kind} check broke: {cause}",))
        sense = sense_findings(text, seed.prompt, rubric.checks, rubric.form) if seed.sense else ()
        return answer, Verdict(Status.FAIL if findings else Status.PASS, self.version, tuple(findings), sense)

    async def agrade(self, seed: Seed, reply: str) -> tuple[str | None, Verdict | None]:
        """As `grade`, without holding up the event loop."""
        if self._rubric(seed).isolated or len(reply) > _LONGEST_INLINE:
            return await asyncio.get_running_loop().run_in_executor(self._threads, self.grade, seed, reply)
        return self.grade(seed, reply)

    def review(self, seed: Seed, proposal: Turn, reply: str) -> Review:
        """Read a critic's reply to a proposal, and hold it against the proposal's verdict."""
        return read_review(reply, proposal, self._rubric(seed).checks)

    def _rubric(self, seed: Seed) -> Rubric:
        # Holding the seed keeps its id() its own. Hashing its content would cost as much as parsing it.
        kept = self._rubrics.get(id(seed))
        if kept is None:
            if len(self._rubrics) >= _RUBRICS_KEPT:
                self._rubrics.clear()
            kept = self._rubrics[id(seed)] = seed, rubric_of(seed, self.checker)
        return kept[1]

    def _isolated(self, check: Check, answer: str, seed: Seed) -> list[str]:
        with self._workers.lend() as worker:
            worker.call(_LOADING_LIMIT_S, check.warm_up)
            findings = worker.call(self._timeout_s, _findings, check, Text(answer))
        if findings and isinstance(check, UserFunction):
            gold = _gold_in(seed)
            return [finding for finding in findings if not gold.search(finding)] or ["the checker rejected it"]
        return findings


def _findings(check: Check, text: Text) -> list[str]:
    findings = [fault.finding for fault in islice(check.faults(text), _MOST_FINDINGS + 1)]
    if len(findings) > _MOST_FINDINGS:
        findings[-1] = "there are more faults of that kind"
    return findings


def _gold_in(seed: Seed) -> re.Pattern[str]:
    """Finds the seed's gold answer in text that the user's function wrote."""
    gold = final_answer(seed.answer or "")
    spellings = "|".join(map(re.escape, {gold, gold.replace(",", "")}))
    return re.compile(rf"(?<!\w)(?:{spellings})(?!\w)" if gold else "(?!)", re.IGNORECASE)


@cache
def _code_version() -> str:
    return digest(
        [path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*")) if path.suffix in (".py", ".txt")]
    )[:8]

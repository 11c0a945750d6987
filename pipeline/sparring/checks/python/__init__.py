"""Running an answer's Python code against a seed's tests."""

import ast
import marshal
import secrets
import signal
import warnings
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from types import CodeType
from typing import Annotated, NamedTuple

from msgspec import Meta

from sparring.checks.base import Check, Fault, Filled, Form, kind
from sparring.checks.findings import HIDDEN_TEST
from sparring.checks.python import sandbox
from sparring.checks.text import Text
from sparring.records import SparringError

_LONGEST_ANSWER = 200_000
_LONGEST_SHOWN = 300
_OUT_OF_TIME = (128 + signal.SIGXCPU, 128 + signal.SIGKILL)
_HOW = {
    "EqualsEverything": "gets an object that matches any value, which is no result",
    "SystemExit": "exits the program",
    "MemoryError": "runs out of memory",
}


class _Report(NamedTuple):
    outcome: str  # "ok", "assert" or the class of an error
    line: str  # of the test
    detail: str


@kind
class PythonTests(Check, frozen=True):
    """The answer's code passes the seed's tests."""

    tests: Annotated[list[Filled], Meta(min_length=1)]  # run in order, after the answer
    setup: str = ""  # run before the answer. It may end in the start of a function, whose body the answer gives
    entry_point: str = ""
    cpu_s: Annotated[int, Meta(ge=1, le=3600)] = 5
    question: str = ""  # the seed's prompt; a test that is not in it is never quoted
    form = Form.CODE

    def __post_init__(self) -> None:
        _parsed(self._setup, "`setup`")
        for number, test in enumerate(self.tests, 1):
            _parsed(test, f"test {number}")

    @property
    def isolated(self) -> bool:
        return True

    def warm_up(self) -> None:
        sandbox.require_sandbox()

    def faults(self, text: Text) -> Iterator[Fault]:
        if len(text.raw) > _LONGEST_ANSWER:
            yield Fault(f"the code is longer than {_LONGEST_ANSWER:,} characters, so it was not run", unread=True)
            return
        reports, status = self._run(text.raw)
        if reports and reports[0].outcome != "ok":
            yield _fault("the code does not load: it", reports[0], quoting=True)
            return
        credit = sum(report.outcome == "ok" for report in reports[1:]) / len(self.tests)
        yield from (fault._replace(credit=credit) for fault in self._failed_tests(reports, status))

    def _failed_tests(self, reports: list[_Report], status: int) -> Iterator[Fault]:
        quoting = True  # until a hidden test has run: its data could then be in anything that the answer says
        for number, (test, report) in enumerate(zip(self.tests, reports[1:], strict=False), 1):
            quoting = quoting and self._is_shown(test)
            if report.outcome != "ok":
                place = f", at its line {report.line}," if "\n" in test.strip() and report.line != "0" else ""
                yield _fault(f"{self._title(number)}{place or ','}", report, quoting=quoting)
        if len(reports) <= len(self.tests):
            how = f"uses up its {self.cpu_s} s of processor time" if status in _OUT_OF_TIME else "ends the program"
            yield Fault(f"the code {how} {f'in {self._title(len(reports))}' if reports else 'before any test'}")

    @property
    def _setup(self) -> str:
        return f"{self.setup.rstrip()} pass" if self.setup.rstrip().endswith(":") else self.setup

    def _is_shown(self, test: str) -> bool:
        return " ".join(test.split()) in " ".join(self.question.split())

    def _title(self, number: int) -> str:
        test = self.tests[number - 1].strip()
        if not self._is_shown(test):
            return f"test {number} of {len(self.tests)}{HIDDEN_TEST}"
        return f"test {number}, `{test[:_LONGEST_SHOWN]}{'…' * (len(test) > _LONGEST_SHOWN)}`"

    def _run(self, answer: str) -> tuple[list[_Report], int]:
        """A report on loading the answer, then one for each test. Only lines with this run's token are reports."""
        steps = _parsed(self._setup, "`setup`").body
        last = steps[-1].name if steps and isinstance(steps[-1], ast.FunctionDef) and _is_stub(steps[-1]) else ""
        entry_point = self.entry_point or last
        written = [step.name for step in steps if isinstance(step, ast.FunctionDef) and not _is_stub(step)]
        token = secrets.token_hex(16)
        job = {
            "token": token,
            "answer": answer.replace("\r\n", "\n"),
            "setup": self.setup,
            "whole_setup": self._setup,
            "entry_point": entry_point,
            "open_function": last if last == entry_point else "",
            "helpers": [name for name in written if entry_point and name != entry_point],
            "tests": [_guarded(test) for test in self.tests],
            "cpu_s": self.cpu_s,
            "is_random": any("random" in source for source in (answer, self.setup, *self.tests)),
        }
        status, output = sandbox.run(_runner(), marshal.dumps(job))
        lines = (line.split("\t") for line in output.split("\n"))
        reports = [_Report(*fields[1:]) for fields in lines if fields[0] == token and len(fields) == 4]
        if not reports:
            raise SparringError(f"the sandbox did not start: {output.strip()[-300:]}")
        return reports[1:], status


def _fault(subject: str, report: _Report, *, quoting: bool) -> Fault:
    detail = report.detail if quoting else ""
    if report.outcome == "assert":
        return Fault(f"{subject} fails{detail and f': the code gives {detail}'}")
    how = _HOW.get(report.outcome) or f"raises {report.outcome}{detail and f' ({detail})'}"
    if report.outcome == "ModuleNotFoundError":  # the code may be right where that package is installed
        return Fault(f"{subject} {how}; only Python's standard library can be imported", unread=True)
    return Fault(f"{subject} {how}")


def _parsed(source: str, title: str) -> ast.Module:
    try:
        with warnings.catch_warnings(action="ignore"):  # such as of "\d" in a string
            return ast.parse(source)
    except (SyntaxError, RecursionError, MemoryError) as error:
        raise ValueError(f"{title} is not Python ({error})") from error


def _is_stub(function: ast.FunctionDef) -> bool:
    steps = (step.value if isinstance(step, ast.Expr) else step for step in function.body)
    return all(isinstance(step, ast.Constant | ast.Pass | ast.Import | ast.ImportFrom) for step in steps)


class _Guard(ast.NodeTransformer):
    """Passes what a test calls and compares through the runner's look for objects that equal everything."""

    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        return _through("_genuine_", node)

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        self.generic_visit(node)
        if not isinstance(node.left, ast.Constant):
            node.left = _through("_compared_", node.left)
        return node


def _through(function: str, node: ast.expr) -> ast.expr:
    return ast.copy_location(ast.Call(ast.Name(function, ast.Load()), [node], []), node)


def _guarded(test: str) -> CodeType:
    tree = ast.fix_missing_locations(_Guard().visit(_parsed(test, "a test")))
    with warnings.catch_warnings(action="ignore"):
        code: CodeType = compile(tree, "<test>", "exec", optimize=0)  # under -O, it would drop every assertion
    return code


@cache
def _runner() -> str:
    return Path(__file__).with_name("runner.py").read_text("utf-8")

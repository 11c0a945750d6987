"""Runs inside the sandbox: loads an answer, runs each test and reports on it.

It starts once for every answer, so it imports as little as it can, and nothing of sparring's.
"""

import builtins
import marshal
import os
import resource
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import CodeType
    from typing import Any

MEMORY_BYTES = 1 << 30
OUTPUT_BYTES = 16 << 20
_ANSWER, _TEST = "<answer>", "<test>"
_ATOMS = frozenset({type(None), bool, int, float, complex, str, bytes, range})
_FAR = 982451653.25
_DECOYS = (object(), _FAR, -982451653, "\0decoy", [_FAR], (_FAR,), {_FAR: _FAR}, {_FAR})
_PROBES: "list[Callable[[Any], Any]]" = [
    lambda value: any(value == decoy for decoy in _DECOYS),
    lambda value: not all(value != decoy for decoy in _DECOYS),
    lambda value: value < _FAR and value > _FAR,
    lambda value: abs(value - _FAR) < 1,
    lambda value: hasattr(value, "__contains__") and _DECOYS[0] in value,
]
_compared: "list[Any]" = []


class EqualsEverything(BaseException):
    """Not an Exception, so that a test that expects an error does not swallow it."""


def genuine(result: "Any") -> "Any":
    """What a test's call returned, unless some part of it would match whatever it was compared with."""
    waiting, seen = [result], {}
    while waiting:
        value = waiting.pop()
        sort = type(value)
        if sort in _ATOMS or id(value) in seen:
            continue
        seen[id(value)] = value
        if issubclass(sort, dict):
            waiting += [*dict.keys(value), *dict.values(value)]
        elif issubclass(sort, list | tuple | set | frozenset) or sort.__name__ == "deque":
            waiting += value
        if sort not in (list, tuple, set, frozenset, dict):
            if any(_holds(probe, value) for probe in _PROBES):
                raise EqualsEverything
            if any("__eq__" in vars(base) for base in sort.__mro__[:-1]):
                waiting += getattr(value, "__dict__", {}).values()
    return result


def compared(value: "Any") -> "Any":
    _compared[:] = [value]
    return genuine(value)


def _holds(probe: "Callable[[Any], Any]", value: "Any") -> bool:
    try:
        return bool(probe(value))
    except Exception:
        return False


def _program(setup: str, answer: str, open_function: str) -> "CodeType":
    """The answer as code of its own, or as the body of the function that the setup leaves open."""
    lines = answer.split("\n")
    margin = min((len(line) - len(line.lstrip()) for line in lines if line.strip()), default=0)
    flush = [line[margin:] for line in lines]
    starts = (f"def{open_function}(", f"asyncdef{open_function}(", f"{open_function}=")
    defines = any(line[:1].strip() and line.replace(" ", "").startswith(starts) for line in flush)
    sources = ["\n".join(flush)] if defines or not open_function else []
    if open_function and (margin or not defines):
        head = setup.rstrip()
        last = head.rpartition("\n")[2]
        indent = last[: len(last) - len(last.lstrip())] or "    "
        # A body may come with its indentation, with none, or with none on its first line alone.
        indented = "\n".join(indent + line for line in flush)
        bodies = [answer, indented] if answer[:1].isspace() else [indented, indent + answer]
        sources += [f"{head}\n{body}" for body in bodies]
    errors = []
    for source in sources:
        try:
            return compile(source, _ANSWER, "exec")
        except SyntaxError as error:
            errors.append(error)
    raise errors[0]


def _load(job: "dict[str, Any]") -> "dict[str, Any]":
    """The names that the tests see. An answer cannot replace the built-ins or the setup's helpers for them."""
    original = dict(vars(builtins))
    module = sys.modules["answer"] = type(sys)("answer")
    exec(compile(job["whole_setup"], "<setup>", "exec"), vars(module))
    helpers = {name: vars(module)[name] for name in job["helpers"]}
    exec(_program(job["setup"], job["answer"], job["open_function"]), vars(module))
    vars(builtins).update(original)
    entry_point = job["entry_point"]
    if entry_point and entry_point not in vars(module):
        raise NameError(f"it does not define {entry_point}")
    hidden = original.keys() - {entry_point} if entry_point else set()
    names = {name: value for name, value in vars(module).items() if name not in hidden} | helpers
    return names | {"__name__": "tests", "__builtins__": original, "_genuine_": genuine, "_compared_": compared}


def _test(code: "CodeType", names: "dict[str, Any]") -> None:
    """A test that only defines test functions or classes would otherwise pass any answer."""
    before = dict(names)
    exec(code, names)
    for name, value in list(names.items()):
        if before.get(name) is value or getattr(value, "__module__", None) != "tests":
            continue
        if name.startswith("test") and hasattr(value, "__code__") and not value.__code__.co_argcount:
            value()
        elif "unittest" in sys.modules and isinstance(value, type):
            unittest = sys.modules["unittest"]
            if issubclass(value, unittest.TestCase):
                unittest.defaultTestLoader.loadTestsFromTestCase(value).debug()


def _failure(error: BaseException) -> "tuple[str, int, str]":
    """The error's built-in class, the line of the test that met it, and what it says."""
    line, file, trace = 0, "", error.__traceback__
    while trace:
        file = trace.tb_frame.f_code.co_filename
        line = trace.tb_lineno if file == _TEST else line
        trace = trace.tb_next
    sort = next(base for base in type(error).__mro__ if base.__module__ == "builtins" or base is EqualsEverything)
    try:
        if sort is AssertionError and file == _TEST:
            return "assert", line, repr(_compared[0]) if _compared else ""
        return sort.__name__, line, f"{error.msg}: {error.text}" if isinstance(error, SyntaxError) else str(error)
    except Exception:
        return sort.__name__, line, ""


def main() -> None:
    job = marshal.loads(sys.stdin.buffer.read())
    channel, write, end = os.dup(1), os.write, os._exit
    output = os.open("output", os.O_WRONLY | os.O_CREAT)
    os.dup2(output, 1)
    os.dup2(output, 2)
    for limit, soft, hard in (
        (resource.RLIMIT_CPU, job["cpu_s"], job["cpu_s"] + 1),
        (resource.RLIMIT_AS, MEMORY_BYTES, MEMORY_BYTES),
        (resource.RLIMIT_FSIZE, OUTPUT_BYTES, OUTPUT_BYTES),
        (resource.RLIMIT_NOFILE, 64, 64),
        (resource.RLIMIT_CORE, 0, 0),
    ):
        resource.setrlimit(limit, (soft, hard))
    if job["is_random"]:
        __import__("random").seed(0)

    def report(outcome: str, line: int = 0, detail: str = "") -> None:
        said = " ".join(detail[:200].split())
        write(channel, f"\n{job['token']}\t{outcome}\t{line}\t{said}\n".encode(errors="replace"))

    report("started")
    try:
        names = _load(job)
    except BaseException as error:
        report(*_failure(error))
        end(0)
    report("ok")
    for code in job["tests"]:
        _compared.clear()
        try:
            _test(code, names)
        except BaseException as error:
            report(*_failure(error))
        else:
            report("ok")
    end(0)  # without waiting for the answer's threads or exit handlers


if __name__ == "__main__":
    main()

"""`sparring check`: grade the `response` column of a seed file, and show its first prompt."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec

from sparring.api.results import Facts, Shown
from sparring.checks import Grader
from sparring.checks.gold import final_answer
from sparring.records import Message, Seed, Settings, SparringError, Status, Verdict
from sparring.records.files import replacing
from sparring.records.wording import counted, tally
from sparring.tasks import Custom, File, Hub, files_of, read_seeds

_ROWS_AT_ONCE = 64
_LONGEST_SHOWN = 20_000  # characters of one message
_LONGEST_GOLD = 200


class CheckSettings(Settings, frozen=True):
    """The settings of `check`."""

    task: File | Hub | Custom
    out: str | None


class Line(msgspec.Struct):
    """One row's line in the output."""

    id: str
    passed: bool | None  # None where the row has no checker; an error is never a pass
    status: Status | None = None
    answer: str | None = None
    findings: tuple[str, ...] = ()
    sense_findings: tuple[str, ...] = ()
    version: str | None = None


@dataclass(repr=False)
class Checked(Shown):
    """Where the verdicts are, and how many there are of each kind."""

    out: Path
    counts: Counter[str]  # of rows that "passed", "failed", were "unread", met an "error" or went "unchecked"
    first_error: str | None

    def load(self) -> Any:
        """The verdicts as a DataFrame, in the order in which the seeds were read."""
        import pandas as pd

        return pd.DataFrame(msgspec.json.Decoder().decode_lines(self.out.read_bytes()))

    def facts(self) -> Facts:
        return [("Rows", tally(self.counts)), ("First error", self.first_error), ("Verdicts", self.out)]


def preview(settings: CheckSettings, tell: Callable[[str], None]) -> int:
    """Read every row as a run would and grade nothing. Returns how many seeds there are."""
    task = settings.task
    with Grader.for_task(task) as grader:
        return sum(1 for _ in _showing_first(read_seeds(task, 0, grader.validate, tell), grader, tell))


def check(settings: CheckSettings, tell: Callable[[str], None] = lambda news: None) -> Checked:
    task = settings.task
    out = _destination(settings)
    checked, only_read = Checked(out, Counter(), None), task.columns.response == ""
    with Grader.for_task(task) as grader, replacing(out) as draft, draft.open("wb") as file:

        def validate(seed: Seed) -> None:
            grader.validate(seed)
            if only_read:
                return
            if "response" not in seed.columns and not checked.counts:
                tell(first_task(seed))  # whoever checks a file with no responses wants to see how it is read
            _response(seed)

        seeds = _showing_first(read_seeds(task, 0, validate, tell), grader, tell)
        for line in (Line(seed.id, None) for seed in seeds) if only_read else _graded(grader, seeds):
            file.write(msgspec.json.encode(line) + b"\n")
            checked.counts[_heading(line)] += 1
            if line.status is Status.ERROR and checked.first_error is None:
                checked.first_error = f"row {checked.counts.total()}: {line.findings[0]}"
    return checked


def _showing_first(seeds: Iterator[Seed], grader: Grader, tell: Callable[[str], None]) -> Iterator[Seed]:
    for seed in islice(seeds, 1):
        tell(f"{first_task(seed)}\n{_how_graded(seed, grader)}")
        yield seed
    yield from seeds


def _how_graded(seed: Seed, grader: Grader) -> str:
    checks = ", ".join(dict.fromkeys(check.name for check in grader.rubric(seed).checks)) or "none"
    gold = f" Its gold answer: {final_answer(seed.answer)[:_LONGEST_GOLD]}" if seed.answer else ""
    return f"Its checks: {checks}.{gold}"


def _destination(settings: CheckSettings) -> Path:
    task = settings.task
    out = Path(settings.out or f"outputs/{task.label()}.checked.jsonl").expanduser()
    if out.is_dir():
        raise SparringError(f"out={out} is a folder. Name a file, such as out={out / 'checked.jsonl'}.")
    if isinstance(task, File) and out.resolve() in (Path(name).expanduser().resolve() for name in files_of(task)):
        raise SparringError(f"out={out} is the seed file itself, which would be lost. Name another file.")
    return out


def _response(seed: Seed) -> str:
    if "response" not in seed.columns:
        raise SparringError(
            "it has no `response` to grade. Add that column, or name yours with task.columns.response=NAME. "
            "To read the seeds and grade nothing, give task.columns.response=''."
        )
    response: Any = seed.columns["response"]
    if response is None or isinstance(response, str):
        return response or ""
    return msgspec.json.encode(response).decode()  # a number in a spreadsheet, or an object for a JSON Schema


def _graded(grader: Grader, seeds: Iterator[Seed]) -> Iterator[Line]:
    while batch := list(islice(seeds, _ROWS_AT_ONCE)):
        for seed, graded in zip(batch, grader.grade_all([(seed, _response(seed)) for seed in batch]), strict=True):
            yield _line(seed, *graded)


def _line(seed: Seed, answer: str | None, verdict: Verdict | None) -> Line:
    if verdict is None:
        return Line(seed.id, None, answer=answer)
    return Line(
        seed.id, verdict.passed, verdict.status, answer, verdict.findings, verdict.sense_findings, verdict.version
    )


def _heading(line: Line) -> str:
    if line.status in (Status.ERROR, Status.UNREAD):
        return line.status.value
    return {True: "passed", False: "failed", None: "unchecked"}[line.passed]


def first_task(seed: Seed) -> str:
    """What the seed itself puts in every request, where no protocol or model is known."""
    messages = (*seed.history, Message("user", seed.prompt))
    return written_out("The first prompt, before a seat's own instructions are added", seed, seed.system, messages)


def written_out(title: str, seed: Seed, system: str | None, messages: Iterable[Message]) -> str:
    images = f", with {counted(len(seed.images), 'image')}" if seed.images else ""
    lines = [f"{title} (seed {seed.id}{images}):"]
    for message in (*([Message("system", system)] if system else ()), *messages):
        rest = len(message.content) - _LONGEST_SHOWN
        lines += [f"[{message.role}]", message.content[:_LONGEST_SHOWN]]
        lines += [f"[and {counted(rest, 'more character')}]"] if rest > 0 else []
    return "\n".join(lines) + "\n"

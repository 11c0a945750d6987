"""The `task` group of the config."""

import re
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal

import msgspec

from sparring.records import Count, RandomSeed, Settings
from sparring.records.digest import digest
from sparring.records.from_python import is_pickled
from sparring.records.user_code import title_of

Tier = Literal["easy", "medium", "hard", "expert"]
Difficulty = Literal[Tier, "auto"]
AnswerAs = Literal["label", "index_from_0", "index_from_1", "text", "aliases"]
ROWS_SUFFIX = ".rows"  # of the file that holds seeds passed from Python


class _Task(Settings, frozen=True, kw_only=True, tag_field="name"):
    count: Count | None
    sense: bool
    checker: str | None
    checker_timeout_s: Annotated[float, msgspec.Meta(gt=0)]
    check_kinds: tuple[str, ...] = ()

    _INCIDENTAL: ClassVar[tuple[str, ...]] = ("count", "checker_timeout_s", "check_kinds")

    def identity(self) -> dict[str, Any]:
        """The settings that define a run. The others may change between one session and the next."""
        given = {key: value for key, value in msgspec.to_builtins(self).items() if key not in self._INCIDENTAL}
        # A function from Python is named for its content, and an edit must not make another run.
        return given | {"checker": "function"} if is_pickled(self.checker or "") else given

    def source(self) -> str:
        """What tells the default folders of two runs apart when their identity is the same."""
        return ""


class Sentences(_Task, frozen=True, tag="sentences"):
    """`task=sentences`."""

    difficulty: Difficulty | None
    kinds: Annotated[list[str], msgspec.Meta(min_length=1)] | None

    def label(self) -> str:
        return f"sentences-{self.difficulty}" if self.difficulty else "sentences"


class OpenQuestions(_Task, frozen=True, tag="open_questions"):
    """`task=open_questions`."""

    def label(self) -> str:
        return "open-questions"


class LongContext(_Task, frozen=True, tag="long_context"):
    """`task=long_context`."""

    lines: Annotated[int, msgspec.Meta(ge=1, le=200_000)]

    def label(self) -> str:
        return "long-context"


class Columns(Settings, frozen=True):
    """The user's name for each column. None looks for the usual names, and "" leaves the role unfilled."""

    prompt: Annotated[str, msgspec.Meta(min_length=1)] | None
    id: str | None
    answer: str | None
    checks: str | None
    system: str | None
    response: str | None
    images: str | None = None
    context_file: str | None = None
    passage: str | None = None
    input: str | None = None
    options: str | None = None
    tests: str | None = None


class Rows(_Task, frozen=True, kw_only=True):
    """What the tasks that read a user's rows share."""

    columns: Columns
    files_in: str | None = None
    template: str | None = None
    answer_as: AnswerAs | None = None
    answer_kind: Literal["number", "maths", "choice", "short_text"] | None = None
    ignore: tuple[str, ...] = ()
    skip_unusable: bool = False
    shuffle: bool | RandomSeed = False

    # These choose among the seeds, or show in each seed that they change, so a run may go on under others.
    _INCIDENTAL = (
        *_Task._INCIDENTAL,
        *("path", "encoding", "files_in", "answer_as", "ignore", "skip_unusable", "shuffle", "function", "options"),
    )

    def identity(self) -> dict[str, Any]:
        given = super().identity()
        for role in ("images", "context_file", "passage", "input", "options", "tests"):
            del given["columns"][role]
        return {key: value for key, value in given.items() if value or key not in ("template", "answer_kind")}


class File(Rows, frozen=True, tag="file"):
    """`task=file`."""

    path: str | Annotated[list[str], msgspec.Meta(min_length=1)]
    encoding: str
    sheet: str | int | None

    @property
    def paths(self) -> list[str]:
        """Files, folders or globs."""
        return [self.path] if isinstance(self.path, str) else self.path

    @property
    def is_from_python(self) -> bool:
        return isinstance(self.path, str) and self.path.endswith(ROWS_SUFFIX)

    def label(self) -> str:
        if self.is_from_python:
            return "seeds"
        return re.sub(r"[*?]", "", Path(self.paths[0].removesuffix(".gz")).stem) or "seeds"

    def source(self) -> str:
        return "\n".join(str(Path(path).expanduser().resolve()) for path in self.paths)


class Hub(Rows, frozen=True, tag="hub"):
    """`task=hub`."""

    repo: str
    config: str | None
    split: str
    revision: str | None

    def label(self) -> str:
        return Path(self.repo).name


class Custom(Rows, frozen=True, tag="custom"):
    """`task=custom`. Its function is loaded only when seeds are read, as a stored run's settings must run no code."""

    function: str
    options: dict[str, Any]

    def label(self) -> str:
        return title_of(self.function)

    def source(self) -> str:
        return digest([self.function, self.options])


class ReasoningGym(_Task, frozen=True, tag="reasoning_gym"):
    """`task=reasoning_gym`."""

    dataset: str
    options: dict[str, Any]

    def label(self) -> str:
        return self.dataset


Task = Sentences | OpenQuestions | LongContext | File | Hub | Custom | ReasoningGym
Generated = Sentences | OpenQuestions | ReasoningGym | LongContext  # endless, unless `count` is given

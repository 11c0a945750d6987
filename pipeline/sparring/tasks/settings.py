"""The `task` group of the config."""

from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal

import msgspec

from sparring.records import Count, Settings

Difficulty = Literal["easy", "medium", "hard"]


class _Task(Settings, frozen=True, tag_field="name"):
    count: Count | None
    sense: bool
    checker: str | None
    checker_timeout_s: Annotated[float, msgspec.Meta(gt=0)]

    _INCIDENTAL: ClassVar = ("count", "checker_timeout_s", "path", "encoding", "files_in")

    def identity(self) -> dict[str, Any]:
        """The settings that define a run. The others may change between one sitting and the next."""
        given = {key: value for key, value in msgspec.to_builtins(self).items() if key not in self._INCIDENTAL}
        for role in ("images", "context_file"):  # each seed holds what they brought, so it tells the runs apart
            given.get("columns", {}).pop(role, None)
        return given

    def source(self) -> str:
        """What tells the default folders of two runs apart when their identity is the same."""
        return ""


class Sentences(_Task, frozen=True, tag="sentences"):
    difficulty: Difficulty | None
    kinds: Annotated[list[str], msgspec.Meta(min_length=1)] | None

    def label(self) -> str:
        return f"sentences-{self.difficulty}" if self.difficulty else "sentences"


class OpenQuestions(_Task, frozen=True, tag="open_questions"):
    def label(self) -> str:
        return "open-questions"


class LongContext(_Task, frozen=True, tag="long_context"):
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


class File(_Task, frozen=True, tag="file"):
    path: str
    encoding: str
    sheet: str | int | None
    columns: Columns
    files_in: str | None = None

    def label(self) -> str:
        return Path(self.path).stem

    def source(self) -> str:
        return str(Path(self.path).expanduser().resolve())


class Hub(_Task, frozen=True, tag="hub"):
    repo: str
    config: str | None
    split: str
    revision: str | None
    columns: Columns
    files_in: str | None = None

    def label(self) -> str:
        return Path(self.repo).name


class ReasoningGym(_Task, frozen=True, tag="reasoning_gym"):
    dataset: str
    options: dict[str, Any]

    def label(self) -> str:
        return self.dataset


Task = Sentences | OpenQuestions | LongContext | File | Hub | ReasoningGym
Generated = Sentences | OpenQuestions | ReasoningGym | LongContext  # endless, unless `count` is given

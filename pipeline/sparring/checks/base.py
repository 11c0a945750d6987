"""What every kind of check is, and how one is read from a seed."""

import difflib
import re
from collections.abc import Iterator, Sequence
from enum import IntEnum, auto
from random import Random
from typing import Annotated, Any, ClassVar, NamedTuple, TypeVar

import msgspec

from sparring.checks.text import Text
from sparring.records import SparringError

Natural = Annotated[int, msgspec.Meta(ge=0)]
Filled = Annotated[str, msgspec.Meta(pattern=r"\S")]


class Form(IntEnum):
    """What an answer is, which decides where it is in a reply. Where a seed's checks differ, the first here wins."""

    WHOLE = auto()  # the entire reply
    CODE = auto()  # from a code fence, with its indentation
    NUMBER = auto()  # also follows `A:`, `####` or `\boxed`
    DATA = auto()  # taken to the character, or from a code fence
    SHORT = auto()
    PROSE = auto()  # wrapping quotes and Markdown are not part of it
    FREE = auto()  # the entire reply, unless it marks an answer


class Fault(NamedTuple):
    """One thing that a check finds wrong."""

    finding: str
    words: tuple[int, ...] = ()  # the indexes of the words at fault; none where it is the text as a whole
    unread: bool = False  # the check could not tell what the answer says, so the answer may yet be right
    credit: float = 0.0  # the share of the check that the answer still earns: its score, or the tests that it passes


class Check(msgspec.Struct, frozen=True, forbid_unknown_fields=True, dict=True):
    """One kind of check. Its fields are its arguments; `__post_init__` raises ValueError on senseless ones."""

    kind: ClassVar[str]
    form: ClassVar[Form] = Form.PROSE
    counts: ClassVar[tuple[str, ...]] = ()  # the units that a model must count our way
    about_letters: ClassVar[bool] = False  # whether a made-up word would help to meet it

    def faults(self, text: Text) -> Iterator[Fault]:
        """All that is wrong with the text. None means that it passes."""
        raise NotImplementedError

    def wordings(self, rng: Random) -> Sequence[str]:
        """Phrases that complete "Write a sentence that ..."."""
        raise SparringError(f"A {self.kind} check has no wording: its seed's prompt must say what is wanted.")

    @property
    def name(self) -> str:
        """The kind, or something narrower where one kind covers many rules."""
        return self.kind

    @property
    def parts(self) -> Sequence["Check"]:
        """The checks that this one applies to parts of the text."""
        return ()

    @property
    def asked_for(self) -> Sequence[str]:
        """Words that the check demands, which the sense gate must not hold against an answer."""
        return ()

    def allows_words(self, number: int) -> bool:
        """Whether an answer can have that many words or more."""
        return True

    @property
    def isolated(self) -> bool:
        """Whether it can be slow or hang, and so runs in a worker process under a time limit."""
        return False

    def warm_up(self) -> None:
        """Load whatever an isolated check needs, before its clock starts."""


KINDS: dict[str, type[Check]] = {}
CheckT = TypeVar("CheckT", bound=Check)


def kind(check: type[CheckT]) -> type[CheckT]:
    """Register a check under its class's name in snake case."""
    check.kind = re.sub(r"(?<=.)(?=[A-Z])", "_", check.__name__).lower()
    KINDS[check.kind] = check
    return check


def parse(spec: dict[str, Any]) -> Check:
    name = spec.get("kind")
    if not isinstance(name, str) or name not in KINDS:
        own = "If it is your own, name its function in `check_kinds`."
        raise SparringError(f"There is no check kind {name!r}. {suggestion(str(name), list(KINDS))} {own}")
    return build(KINDS[name], spec | {"kind": None}, f"The {name} check")


def build(check: type[CheckT], arguments: dict[str, Any], title: str) -> CheckT:
    # A table gives every check the arguments of all the others, as nulls.
    given = {key: value for key, value in arguments.items() if value is not None}
    try:
        return msgspec.convert(given, check, strict=False)
    except msgspec.ValidationError as error:
        cause = str(error).replace("`$.", "`").replace("Object", "it").replace("field", "argument")
        takes = ", ".join(check.__struct_fields__) or "no arguments"
        raise SparringError(f"{title} is wrong: {cause}. It takes {takes}; see docs/checks.md.") from error


def suggestion(name: str, known: list[str]) -> str:
    close = difflib.get_close_matches(name[:100], known, n=1)
    return f"Did you mean {close[0]!r}?" if close else "docs/checks.md lists them all."

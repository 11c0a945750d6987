from enum import StrEnum
from typing import Literal

import msgspec

from sparring.records.verdict import Verdict


class Message(msgspec.Struct, frozen=True):
    """One message of a chat."""

    role: Literal["system", "user", "assistant"]
    content: str


class Stop(StrEnum):
    """Why a reply ended. Only an END reply can pass or be a training target."""

    END = "end"
    CUT_OFF = "cut_off"
    REFUSAL = "refusal"
    EMPTY = "empty"
    UNREADABLE = "unreadable"  # the provider could not hold it to its schema


class Act(StrEnum):
    """What a turn is for."""

    PROPOSAL = "proposal"  # offers an answer, and is checked
    REVIEW = "review"  # approves or objects to a proposal, and is graded
    SCORE = "score"  # a mark for a turn
    DECISION = "decision"  # any other structured reply: ratings, a route, a test of consensus
    REMARK = "remark"
    RESTATEMENT = "restatement"  # gives alone the answer that could not be read in the proposal that it is about
    SUMMARY = "summary"  # stands in for a seat's earlier turns when its history nears the model's context


class Command(StrEnum):
    """A word with which a reply may close."""

    FINISHED = "FINISHED"
    STUCK = "STUCK"
    CLARIFICATION = "CLARIFICATION"


class Grade(StrEnum):
    """A critic's verdict, held against the checker's."""

    TRUE_APPROVAL = "true_approval"
    FALSE_APPROVAL = "false_approval"
    TRUE_OBJECTION = "true_objection"
    FALSE_OBJECTION = "false_objection"
    STYLE_OBJECTION = "style_objection"  # to style alone, so neither true nor false
    DISPUTE = "dispute"  # an objection to a passing answer, on a ground that no check covers
    UNREADABLE = "unreadable"


class Review(msgspec.Struct, frozen=True):
    """Which side a critic took, and whether it was right."""

    approves: bool | None  # None when the reply takes no readable side
    grade: Grade | None  # None when no checker gave a verdict to hold it against
    false_findings: int = 0  # findings, counts and sums of its own that a program showed to be false


class Usage(msgspec.Struct, frozen=True):
    """The tokens of one call."""

    input_tokens: int = 0  # includes the cached and cache-write tokens
    output_tokens: int = 0  # includes the reasoning tokens
    cached_tokens: int = 0
    cache_write_tokens: int = 0
    reasoning_tokens: int = 0


class Step(msgspec.Struct, frozen=True):
    """What a seat's DSPy program did towards one turn: a model call, the use of a tool, or a try's check."""

    kind: Literal["call", "tool", "check"]
    name: str  # of the model or the tool
    given: str  # a call's messages or a tool's arguments, as JSON
    result: str
    thought: str = ""  # a call's hidden reasoning, or why the program used the tool
    failed: bool = False  # the reply was not whole, the tool raised, or the try did not pass
    usage: Usage = Usage()
    cost_usd: float = 0.0


class Turn(msgspec.Struct, kw_only=True):
    """One model reply, what prompted it and how it fared. Turns name each other by `index`."""

    index: int
    role: str
    model: str
    act: Act
    text: str
    thinking: str = ""  # hidden reasoning: never checked, never shown to another seat
    stop: Stop = Stop.END
    command: Command | None = None

    system: str = ""
    heard: str  # the user message that this turn replies to
    parent: int | None = None  # the same seat's previous turn; None on a fresh start
    quotes: tuple[int, ...] = ()  # turns whose text is in `heard`
    told: tuple[int, ...] = ()  # turns whose checker verdict is in `heard`
    about: int | None = None  # the proposal that this turn reviews, scores, revises or defends

    answer: str | None = None
    passed: bool | None = None  # checks, sense gate and a whole reply; None when unchecked or the checker broke
    verdict: Verdict | None = None
    review: Review | None = None
    score: float | None = None  # from 0 to 1; None when unreadable
    criterion: str | None = None  # set where the score is the judge's mark of the finished debate
    data: str | None = None  # a structured reply's fields as JSON; None when unreadable

    steps: tuple[Step, ...] = ()  # only where a program took the seat; `usage` and `cost_usd` add them up
    tools: str | None = None  # the JSON schemas of the tools that the program could use

    usage: Usage = Usage()
    cost_usd: float = 0.0
    borrowed: bool = False  # taken from an earlier run, which paid its `cost_usd`

    @property
    def grade(self) -> Grade | None:
        return self.review.grade if self.review else None

    @property
    def is_unread(self) -> bool:
        return self.verdict is not None and self.verdict.unread

    @property
    def is_wrong(self) -> bool:
        """Whether its answer was read and failed: not a cut-off, a checker's error or an answer that was not read."""
        is_read = self.stop is Stop.END and self.verdict is not None and self.answer is not None
        return self.passed is False and is_read and not self.is_unread

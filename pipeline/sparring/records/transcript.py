from collections.abc import Sequence
from enum import StrEnum

import msgspec

from sparring.records.seed import Seed
from sparring.records.turn import Act, Grade, Message, Turn

FORMAT_VERSION = 1


class Outcome(StrEnum):
    """Why a debate ended. Only `Transcript.verified` says whether its answer is right."""

    SOLVED = "solved"
    DISPUTED = "disputed"  # its answer passes, and the critic still objects on a ground that no check covers
    AGREED = "agreed"
    ACCEPTED = "accepted"  # a score reached the protocol's threshold
    ANSWERED = "answered"  # the protocol ran its course
    NO_MAJORITY = "no_majority"
    STUCK = "stuck"
    CLARIFICATION = "clarification"
    UNREADABLE = "unreadable"  # a score or decision that the protocol needed, even after a repair
    ROUND_LIMIT = "round_limit"  # the protocol's own limit on tries, rounds or visits
    TURN_LIMIT = "turn_limit"
    TIME_LIMIT = "time_limit"
    CUT_OFF = "cut_off"
    REFUSAL = "refusal"
    EMPTY = "empty"
    CONTEXT_OVERFLOW = "context_overflow"
    CHECK_ERROR = "check_error"


class Transcript(msgspec.Struct, kw_only=True):
    """One finished debate, failures included."""

    format_version: int = FORMAT_VERSION
    debate_id: str
    seed_id: str
    sample: int
    prompt: str
    seed: str  # the whole seed as JSON, because its checks and columns have no fixed shape
    protocol: str
    outcome: Outcome
    detail: str | None = None  # the question behind a CLARIFICATION, or the cause of an error
    answer: str | None
    answer_turn: int | None
    verified: bool | None  # None where the seed has no checker
    cost_usd: float
    summarised: bool = False  # whether any seat went on from a summary of its earlier turns
    turns: list[Turn]

    def read_seed(self) -> Seed:
        return msgspec.json.decode(self.seed, type=Seed)

    @property
    def first_proposal(self) -> Turn | None:
        return next((turn for turn in self.turns if turn.act is Act.PROPOSAL), None)

    @property
    def passed_at_once(self) -> bool | None:
        """Whether its first proposal passed. None if it has none, or no checker gave a verdict."""
        return None if (first := self.first_proposal) is None else first.passed

    @property
    def is_disputed(self) -> bool:
        """Whether its answer passes and a critic's objection to it stands, so that it is no training target."""
        return self.answer_turn in disputed(self.turns)

    @property
    def counts_as_verified(self) -> bool | None:
        """For every total that a user sees, and for `target.verified`. None where the seed has no checker."""
        return self.verified and not self.is_disputed

    def lineage(self, turn: Turn) -> list[Turn]:
        """The turns of one seat's history, oldest first, ending with `turn`."""
        line = [turn]
        while (parent := line[-1].parent) is not None:
            line.append(self.turns[parent])
        return line[::-1]

    def context(self, turn: Turn) -> list[Message]:
        """The messages that the author of `turn` saw after its system prompt: user first, user last."""
        messages = []
        for earlier in self.lineage(turn):
            messages += [Message("user", earlier.heard), Message("assistant", earlier.text)]
        return messages[:-1]


def disputed(turns: Sequence[Turn]) -> set[int]:
    """The passing proposals that a critic objects to where no check reaches.

    Only that critic's later approval lifts a dispute, and an answer that is given again needs an approval of its own.
    """
    if not any(turn.grade is Grade.DISPUTE for turn in turns):
        return set()
    proposals = {turn.index: turn for turn in turns if turn.passed}
    doubted: set[str | None] = set()
    standing: set[int] = set()
    objectors: set[int | None] = set()  # reviews whose author has disputed something, there or earlier in its history
    for turn in turns:
        if turn.passed and turn.answer in doubted:
            standing.add(turn.index)
        elif turn.grade is Grade.DISPUTE and turn.about in proposals:
            doubted.add(answer := proposals[turn.about].answer)
            # Further samples of a follow-up stand between it and its review.
            since = (proposals.get(index) for index in range(turn.about, turn.index))
            standing.update(each.index for each in since if each and each.answer == answer)
            objectors.add(turn.index)
        elif turn.parent in objectors:
            objectors.add(turn.index)
            if turn.grade is Grade.TRUE_APPROVAL and turn.about is not None:
                standing.discard(turn.about)
    return standing

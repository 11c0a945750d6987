"""What views and filters work on: one seed with all its debates, and the rows drafted from it."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import attrgetter

import msgspec

from sparring.checks import Grader
from sparring.curate.settings import Kind
from sparring.curate.wording import Shingles
from sparring.records import Act, Seed, Status, Stop, Transcript, Turn


class Reply(msgspec.Struct, eq=False, gc=False):
    """A turn, with the debate that it belongs to."""

    debate: Transcript
    turn: Turn
    fresh: bool  # its author had heard nothing but the task
    misled: bool = False  # its author heard feedback that a recheck showed to be false

    @property
    def wrong(self) -> bool:
        """Whether it gave an answer that failed: not a cut-off, a checker's error or a missing answer."""
        turn = self.turn
        if turn.passed is not False or not turn.answer or turn.verdict is None:
            return False
        return turn.stop is Stop.END and turn.verdict.status is not Status.ERROR


class Flip(msgspec.Struct):
    """A turn whose label a recheck changed."""

    seed_id: str
    debate_id: str
    turn: int
    was: str
    now: str
    text: str


class Case:
    """One seed and all its debates."""

    def __init__(self, debates: list[Transcript], grader: Grader) -> None:
        self.seed: Seed = debates[0].read_seed()
        self.debates = debates
        self.grader = grader
        self.replies = [
            [Reply(debate, turn, turn.parent is None and not turn.quotes and not turn.told) for turn in debate.turns]
            for debate in debates
        ]
        self.proposals = [reply for replies in self.replies for reply in replies if reply.turn.act is Act.PROPOSAL]
        self.reviews = [reply for replies in self.replies for reply in replies if reply.turn.act is Act.REVIEW]
        self.judged = any(turn.act is Act.SCORE for debate in debates for turn in debate.turns)
        self.columns = msgspec.json.encode(self.seed.columns).decode()
        self.flips: list[Flip] = []
        self.split = ""
        self.shingles: Shingles = set()  # of its prompt
        self.template: Shingles = set()  # the wording that many seeds around it share
        self.targets: dict[tuple[Reply, str, bool, bool], str] = {}  # answers as worded, which views share
        self._labels: dict[str, bool | None] = {}

    def label(self, text: str) -> bool | None:
        """Whether `text` passes as a reply to the seed; None if it holds no answer or the checker broke."""
        if text not in self._labels:
            answer, verdict = self.grader.grade(self.seed, text)
            known = answer is not None and verdict is not None and verdict.status is not Status.ERROR
            self._labels[text] = verdict.passed if verdict and known else None
        return self._labels[text]

    def conclusions(self) -> Iterator[tuple[Reply, list[Reply]]]:
        """For each debate that has a turn: its answer, or failing that its last try, and all its replies."""
        for debate, replies in zip(self.debates, self.replies, strict=True):
            if debate.answer_turn is not None:
                yield replies[debate.answer_turn], replies
            elif replies:
                yield next((last for last in reversed(replies) if last.turn.act is Act.PROPOSAL), replies[0]), replies


class Draft(msgspec.Struct, gc=False):
    """A row that a view proposes. Filters judge it before and after it is worded."""

    kind: Kind
    case: Case
    target: Reply | None  # None where the row is a seed alone
    rejected: Reply | None = None
    borrows: tuple[Reply, ...] = ()  # other replies whose words the row teaches
    in_context: bool = False  # the prompt is what the target's author saw, not the bare task
    must_pass: bool = True  # False where the row does not hold its target up as right
    view: str = ""
    answer: Reply | None = None  # the target, if the row holds it up as a right answer
    side: str | None = None  # approval or objection, if the target is a review that stands alone

    def __post_init__(self) -> None:
        if self.kind != "critique":
            self.answer = self.target if self.must_pass else None
        elif self.target and self.target.turn.review and not self.rejected:
            self.side = "approval" if self.target.turn.review.approves else "objection"


def cases_of(transcripts: Iterable[Transcript], grader: Grader) -> Iterator[Case]:
    """Group transcripts in which all the debates of a seed are adjacent."""
    for _, debates in groupby(transcripts, attrgetter("seed")):
        yield Case(list(debates), grader)

"""What views and filters work on: one seed with all its debates, and the rows drafted from it."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import attrgetter

import msgspec
import xxhash

from sparring.checks import Grader
from sparring.curate.settings import Kind
from sparring.curate.talk import names_of
from sparring.curate.wording import Shingles
from sparring.records import Act, Seed, Status, Stop, Transcript, Turn


class Reply(msgspec.Struct, eq=False, gc=False):
    """A turn, with the debate that it belongs to."""

    debate: Transcript
    turn: Turn
    fresh: bool  # its author had heard nothing but the task
    misled: bool = False  # its author heard feedback that a recheck showed to be false

    @property
    def revises(self) -> bool:
        """Whether it follows up an earlier answer, as a first synthesis of other seats' words does not."""
        about = self.turn.about
        return about is not None and not self.fresh and self.debate.turns[about].act is Act.PROPOSAL

    @property
    def others(self) -> list[str]:
        """The names by which it might speak of the seats before it."""
        return names_of(self.debate.turns[: self.turn.index], self.turn.role)

    @property
    def unchecked(self) -> bool:
        """Whether it is an answer to a seed that has no checker."""
        return self.debate.verified is None and self.turn.verdict is None and bool(self.turn.answer)

    @property
    def wrong(self) -> bool:
        """Whether it gave an answer that failed: not a cut-off, a checker's error or a missing answer."""
        turn = self.turn
        if turn.passed is not False or not turn.answer or turn.verdict is None:
            return False
        return turn.stop is Stop.END and turn.verdict.status is not Status.ERROR and not turn.verdict.unread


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
        task = self.seed.prompt
        self.replies = [
            [Reply(debate, turn, turn.parent is None and turn.heard == task) for turn in debate.turns]
            for debate in debates
        ]
        self.proposals = [reply for replies in self.replies for reply in replies if reply.turn.act is Act.PROPOSAL]
        self.reviews = [reply for replies in self.replies for reply in replies if reply.turn.act is Act.REVIEW]
        self.criteria = {turn.criterion for debate in debates for turn in debate.turns if turn.criterion}
        self.columns = msgspec.json.encode(self.seed.columns).decode()
        self.has_programs = any(turn.steps for debate in debates for turn in debate.turns)
        self.pictures = fingerprints(self.seed)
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

    def keeps_label(self, reply: Reply, text: str) -> bool:
        """Whether `text` may stand for a reply. Marks cannot be given again, so a marked answer must not change."""
        if reply.unchecked:
            return self.grader.grade(self.seed, text)[0] == reply.turn.answer
        return self.label(text) is reply.turn.passed

    def conclusions(self) -> Iterator[tuple[Reply, list[Reply]]]:
        """For each debate that has a turn: its answer, or failing that its last try, and all its replies."""
        for debate, replies in zip(self.debates, self.replies, strict=True):
            if debate.answer_turn is not None:
                yield replies[debate.answer_turn], replies
            elif replies:
                yield next((last for last in reversed(replies) if last.turn.act is Act.PROPOSAL), replies[0]), replies

    def best_answers(self) -> Iterator[tuple[Reply, list[Reply]]]:
        """As `conclusions`, but a debate that settled on a wrong answer gives its first right one, if it has one."""
        for conclusion, replies in self.conclusions():
            yield next((reply for reply in (conclusion, *replies) if reply.turn.passed), conclusion), replies


class Draft(msgspec.Struct, gc=False):
    """A row that a view proposes. Filters judge it before and after it is worded."""

    kind: Kind
    case: Case
    target: Reply | None  # None where the row is a seed alone
    rejected: Reply | None = None
    borrows: tuple[Reply, ...] = ()  # other replies whose words the row teaches
    in_context: bool = False  # the prompt is what the target's author saw, not the bare task
    must_pass: bool = True  # False where the row does not hold its target up as right
    marks_suffice: bool = False  # where there is no checker, the judge's marks may label the target
    view: str = ""
    answer: Reply | None = None  # the target, if the row holds it up as a right answer
    side: str | None = None  # approval or objection, if the target is a review that stands alone

    def __post_init__(self) -> None:
        if self.kind != "critique":
            self.answer = self.target if self.must_pass else None
        elif self.target and self.target.turn.review and not self.rejected:
            self.side = "approval" if self.target.turn.review.approves else "objection"

    @property
    def model_labelled(self) -> bool:
        return self.marks_suffice and self.answer is not None and self.answer.unchecked


def fingerprints(seed: Seed) -> tuple[int, ...]:
    """Of its images. Seeds with one prompt and different images are different tasks."""
    return tuple(xxhash.xxh3_64_intdigest(image.data) for image in seed.images) if seed.images else ()


def cases_of(transcripts: Iterable[Transcript], grader: Grader) -> Iterator[Case]:
    """Group transcripts in which all the debates of a seed are adjacent."""
    for _, debates in groupby(transcripts, attrgetter("seed")):
        yield Case(list(debates), grader)

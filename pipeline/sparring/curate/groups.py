"""What views and filters work on: one seed with all its debates, and the rows drafted from it."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import attrgetter

import msgspec
import xxhash

from sparring.checks import Grader, kinds_of, task_type
from sparring.checks.answers import read_answer
from sparring.checks.base import Form
from sparring.checks.follow_ups import is_an_edit, split_solution
from sparring.checks.once import once
from sparring.curate.markup import BOX, box, code_block, with_answer_in
from sparring.curate.settings import Kind
from sparring.curate.shingles import Shingles, words_of
from sparring.records import Act, Grade, Seed, Status, Transcript, Turn, Verdict
from sparring.records.transcript import disputed

# Where a model that was asked for an answer alone puts it when it chats: in quotes, or after a lead-in.
_WRAPPED = re.compile(r'["“]([^"“”]{12,})["”]|\A[^:\n]+:\s+(.+)', re.DOTALL)


class DebateTurn(msgspec.Struct, eq=False, gc=False):
    """A turn, with the debate that it belongs to."""

    debate: Transcript
    turn: Turn
    fresh: bool  # its author had heard nothing but the task
    misled: bool = False  # its author heard feedback that a recheck showed to be false
    wrong: bool = False  # its answer failed, and is not a right one in the wrong form
    disputed: bool = False  # its answer passed, and a critic's objection to it stands
    gives_way: bool = False  # it drops a passing answer because of an objection that a check refutes

    @property
    def earlier(self) -> Turn | None:
        """The answer that it follows up. A first synthesis of other seats' words has none."""
        about = None if self.turn.about is None or self.fresh else self.debate.turns[self.turn.about]
        return about if about and about.act is Act.PROPOSAL else None

    @property
    def unchecked(self) -> bool:
        """Whether it is an answer to a seed that has no checker."""
        return self.debate.verified is None and self.turn.verdict is None and bool(self.turn.answer)

    def heard(self, grade: Grade) -> bool:
        """Whether it replies to a review of that grade. A seat that reviews itself has the review in its history."""
        heard = (*self.turn.quotes, self.turn.parent)
        return any(self.debate.turns[index].grade is grade for index in heard if index is not None)


class Flip(msgspec.Struct):
    """A turn whose label a recheck changed."""

    seed_id: str
    debate_id: str
    turn: int
    was: str
    now: str
    text: str


class SeedGroup:
    """One seed and all its debates."""

    def __init__(self, debates: list[Transcript], grader: Grader) -> None:
        self.seed: Seed = debates[0].read_seed()
        self.debates = debates
        self.grader = grader
        self.task_type = task_type(self.seed)
        self.is_code = self.task_type == "other" and "python_tests" in kinds_of(self.seed)
        self.asks_for_box = self.task_type == "result" and BOX in self.seed.prompt + (self.seed.system or "")
        self.replies = [[DebateTurn(debate, turn, self._is_fresh(turn)) for turn in debate.turns] for debate in debates]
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
        self.weak_critics: frozenset[str] = frozenset()  # models whose verdicts are no better than chance
        self.targets: dict[tuple[object, ...], str] = {}  # replies as worded, which views share
        self.false_claims: dict[tuple[str, str], list[str]] = {}  # by text and what it objects to
        self._standalone: dict[DebateTurn, str | None] = {}
        self._labels: dict[str, bool | None] = {}
        self.classify()

    def classify(self) -> None:
        """Work out what each proposal may stand for, from the verdicts and reviews that its debate now has."""
        for debate, replies in zip(self.debates, self.replies, strict=True):
            doubted = disputed(debate.turns)
            for reply in replies:
                if reply.turn.act is Act.PROPOSAL:
                    reply.wrong = reply.turn.is_wrong and not self._holds_a_right_answer(reply.turn)
                    reply.disputed = reply.turn.index in doubted
                    reply.gives_way = self._gives_way(reply)

    @property
    def first_try_pass_rate(self) -> float | None:
        """Over its debates. A debate's later fresh tries are left out, as they are made only after a failure."""
        tries = [debate.passed_at_once for debate in self.debates]
        graded = len(tries) - tries.count(None)
        return tries.count(True) / graded if graded else None

    def standalone(self, reply: DebateTurn) -> str | None:
        """What its author wrote for a reader who has seen only the task."""
        if reply not in self._standalone:
            self._standalone[reply] = self._part_that_stands_alone(reply)
        return self._standalone[reply]

    def _part_that_stands_alone(self, reply: DebateTurn) -> str | None:
        if parts := split_solution(reply.turn.text, self.seed):
            return self.as_asked(parts[1])
        text, earlier = reply.turn.text, reply.earlier
        if reply.fresh or reply.turn.heard.endswith(self.seed.prompt.strip()):  # the task is put to it anew
            return self.as_asked(text)
        return text if self.task_type == "whole" and earlier and is_an_edit(text, earlier.answer or "") else None

    def as_asked(self, proposal: str) -> str:
        """With its tagged answer in the task's own form, which has to mark it once the tags are gone."""
        if self.is_code or (self.asks_for_box and BOX not in proposal):
            return with_answer_in(self.in_form, proposal)
        return proposal

    @once
    def _form(self) -> Form:
        return self.grader.rubric(self.seed).form

    def in_form(self, answer: str) -> str:
        return code_block(answer) if self.is_code else box(answer) if self.asks_for_box else answer

    def keeps_answer(self, reply: DebateTurn) -> bool:
        """Whether a passing reply gives the answer that it follows up. Two right results are one, however written."""
        if not (reply.earlier and reply.earlier.passed and reply.turn.passed):
            return False
        return self.task_type == "result" or words_of(reply.earlier.answer or "") == words_of(reply.turn.answer or "")

    def label(self, text: str) -> bool | None:
        """Whether `text` passes as a reply to the seed; None if its answer is not read or the checker broke."""
        if text not in self._labels:
            _, verdict = self.grader.grade(self.seed, text)
            self._labels[text] = verdict.passed if verdict and verdict.status in (Status.PASS, Status.FAIL) else None
        return self._labels[text]

    def keeps_label(self, reply: DebateTurn, text: str) -> bool:
        """Whether `text` may stand for a reply. Marks cannot be given again, so a marked answer must not change."""
        found, is_sure = read_answer(text, self._form)
        if reply.unchecked or (is_sure and found == reply.turn.answer):  # the same answer needs no second grading
            return found == reply.turn.answer
        answer, label = reply.turn.answer or "", self.label(text)
        # Without its tags nothing shows where an answer of several paragraphs begins, and it is the same answer.
        return label is reply.turn.passed or (label is None and "\n\n" in answer and text.endswith(answer))

    def conclusions(self) -> Iterator[tuple[DebateTurn, list[DebateTurn]]]:
        """For each debate that has a turn: its answer, or failing that its last try, and all its replies."""
        for debate, replies in zip(self.debates, self.replies, strict=True):
            if debate.answer_turn is not None:
                yield replies[debate.answer_turn], replies
            elif replies:
                yield next((last for last in reversed(replies) if last.turn.act is Act.PROPOSAL), replies[0]), replies

    def best_answers(self) -> Iterator[tuple[DebateTurn, list[DebateTurn]]]:
        """As `conclusions`, but a debate that settled on a wrong or disputed answer gives a better one, if it can."""
        for conclusion, replies in self.conclusions():
            passing = [reply for reply in (conclusion, *replies) if reply.turn.passed]
            yield min(passing, key=attrgetter("disputed"), default=conclusion), replies

    def _is_fresh(self, turn: Turn) -> bool:
        return turn.parent is None and not (turn.quotes or turn.told) and self.seed.prompt.strip() in turn.heard

    def _holds_a_right_answer(self, turn: Turn) -> bool:
        if self.task_type == "whole":  # there a lead-in is a fault like any other
            return False
        inner = (quoted or led for quoted, led in _WRAPPED.findall(turn.answer or ""))
        return any(self.label(text.strip('"“” \n')) for text in inner)

    def _gives_way(self, reply: DebateTurn) -> bool:
        is_pressed = reply.earlier is not None and reply.earlier.passed and reply.heard(Grade.FALSE_OBJECTION)
        return bool(is_pressed and (reply.wrong or (reply.turn.passed and not self.keeps_answer(reply))))


class Edit(msgspec.Struct, frozen=True):
    """A passing answer without its working, as it was or slightly changed, and the checker's verdict on that."""

    answer: str
    verdict: Verdict


class Candidate(msgspec.Struct, gc=False):
    """A row that a view proposes. Filters judge it before and after it is worded."""

    kind: Kind
    group: SeedGroup
    target: DebateTurn | None  # None where the row is a seed alone
    rejected: DebateTurn | None = None
    borrows: tuple[DebateTurn, ...] = ()  # other replies whose words the row teaches
    in_context: bool = False  # the prompt is what the target's author saw, not the bare task
    must_pass: bool = True  # False where the row does not hold its target up as right
    marks_suffice: bool = False  # where there is no checker, the judge's marks may label the target
    judged: DebateTurn | None = None  # in a row of `critic`, the proposal. It is the target too where no review is
    edit: Edit | None = None  # what such a row shows in place of the proposal
    view: str = ""
    answer: DebateTurn | None = None  # the target, if the row holds it up as a right answer
    side: str | None = None  # approval or objection, if the row is one verdict

    def __post_init__(self) -> None:
        if self.kind != "critique":
            self.answer = self.target if self.must_pass else None
        elif self.judged:
            passed = self.edit.verdict.passed if self.edit else self.judged.turn.passed
            self.side = "approval" if passed else "objection"
        elif self.target and self.target.turn.review and not self.rejected:
            self.side = "approval" if self.target.turn.review.approves else "objection"

    @property
    def model_labelled(self) -> bool:
        return self.marks_suffice and self.answer is not None and self.answer.unchecked


def fingerprints(seed: Seed) -> tuple[int, ...]:
    """Of its images. Seeds with one prompt and different images are different tasks."""
    return tuple(xxhash.xxh3_64_intdigest(image.data) for image in seed.images) if seed.images else ()


def groups_of(transcripts: Iterable[Transcript], grader: Grader) -> Iterator[SeedGroup]:
    """Group transcripts in which all the debates of a seed are adjacent."""
    for _, debates in groupby(transcripts, attrgetter("seed")):
        yield SeedGroup(list(debates), grader)

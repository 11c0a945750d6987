"""A passing and a failing reply to the same prompt."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import product

from sparring.curate.case import Case, Draft, Reply
from sparring.curate.rows import Row, TracedRow, said, trace_of
from sparring.curate.settings import DatasetSettings
from sparring.curate.targets import Unfit, prompt_and_targets
from sparring.records import Grade, Message, Stop

MOST_CANDIDATES = 200  # on each side, since every possible pair is ranked
# Where a model that was asked for an answer alone puts it when it chats: in quotes, or after a lead-in.
_WRAPPED = re.compile(r'["“]([^"“”]{12,})["”]|\A[^:\n]+:\s+(.+)', re.DOTALL)


class DpoRow(TracedRow):
    prompt: list[Message]
    chosen: list[Message]
    rejected: list[Message]
    kind: str
    pairing: str  # same_context, or bare_task where the two authors had heard different things
    rejected_debate_id: str
    rejected_turn: int
    rejected_model: str

    def texts(self) -> tuple[list[Message], list[str]]:
        return self.prompt, [self.chosen[0].content, self.rejected[0].content]


ROW: type[Row] = DpoRow
HOLDS = "A passing and a failing reply to one prompt, or a right objection and a false approval of one proposal."


def drafts(case: Case, settings: DatasetSettings) -> Iterator[Draft]:
    yield from _answer_pairs(case, settings)
    yield from _critique_pairs(case)


def word(draft: Draft, settings: DatasetSettings) -> DpoRow:
    chosen, rejected = draft.target, draft.rejected
    assert chosen is not None and rejected is not None
    prompt, (better, worse) = prompt_and_targets(draft, settings)
    if better == worse:
        raise Unfit("chosen and rejected read the same")
    if draft.kind != "critique" and _slipped(draft.case, rejected):
        raise Unfit("the rejected reply holds a right answer in the wrong form")
    return DpoRow(
        prompt,
        said(better),
        said(worse),
        draft.kind,
        "same_context" if draft.in_context else "bare_task",
        rejected.debate.debate_id,
        rejected.turn.index,
        rejected.turn.model,
        **trace_of(draft, chosen),
    )


def _answer_pairs(case: Case, settings: DatasetSettings) -> Iterator[Draft]:
    """Pairs that share no answer with each other, the most alike first."""
    passing = [reply for reply in case.proposals if reply.turn.passed][:MOST_CANDIDATES]
    if not passing:
        return
    failing = [reply for reply in case.proposals if reply.wrong][:MOST_CANDIDATES]
    contexts = {reply: _context(reply) for reply in passing + failing}

    def unlikeness(pair: tuple[Reply, Reply]) -> tuple[bool, bool, int]:
        chosen, rejected = (reply.turn for reply in pair)
        apart = contexts[pair[0]] != contexts[pair[1]]
        if settings.target == "worked" and not apart:
            return chosen.model != rejected.model, apart, abs(len(chosen.text) - len(rejected.text))
        return chosen.model != rejected.model, apart, abs(len(chosen.answer or "") - len(rejected.answer or ""))

    used: set[str | None] = set()
    for chosen, rejected in sorted(product(passing, failing), key=unlikeness):
        if chosen.turn.answer not in used and rejected.turn.answer not in used:
            used |= {chosen.turn.answer, rejected.turn.answer}
            same = contexts[chosen] == contexts[rejected]
            yield Draft("revision" if same and chosen.revises else "answer", case, chosen, rejected, in_context=same)


def _critique_pairs(case: Case) -> Iterator[Draft]:
    approvals: dict[object, list[Reply]] = defaultdict(list)
    for reply in case.reviews:
        if _graded(reply, Grade.FALSE_APPROVAL):
            approvals[_context(reply)].append(reply)
    for reply in case.reviews if approvals else ():
        if _graded(reply, Grade.TRUE_OBJECTION) and (rivals := approvals.pop(_context(reply), None)):
            rejected = min(rivals, key=lambda rival: rival.turn.model != reply.turn.model)
            yield Draft("critique", case, reply, rejected, in_context=True)


def _graded(reply: Reply, grade: Grade) -> bool:
    review = reply.turn.review
    return reply.turn.stop is Stop.END and review is not None and review.grade is grade and not review.false_findings


def _context(reply: Reply) -> tuple[object, ...]:
    return reply.turn.system, *reply.debate.context(reply.turn)


def _slipped(case: Case, reply: Reply) -> bool:
    inner = (quoted or led for quoted, led in _WRAPPED.findall(reply.turn.answer or ""))
    return any(case.label(text.strip('"“” \n')) for text in inner)

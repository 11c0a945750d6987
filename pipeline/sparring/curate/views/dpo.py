"""A passing and a failing reply to the same prompt."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import product

from sparring.curate.groups import Candidate, DebateTurn, SeedGroup
from sparring.curate.rows import TracedRow, said, trace_of
from sparring.curate.settings import DatasetSettings
from sparring.curate.targets import Unfit, prompt_and_targets
from sparring.curate.views.sft import kind_in_context
from sparring.records import Grade, Message, Stop

MOST_CANDIDATES = 200  # on each side, since every possible pair is ranked


class DpoRow(TracedRow):
    """A row of `dpo`."""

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


HOLDS = "A passing and a failing reply to one prompt, or a right objection and a false approval of one proposal."


def candidates(group: SeedGroup, settings: DatasetSettings) -> Iterator[Candidate]:
    yield from _answer_pairs(group, settings)
    yield from _critique_pairs(group)


def row_of(candidate: Candidate, settings: DatasetSettings) -> DpoRow:
    chosen, rejected = candidate.target, candidate.rejected
    assert chosen is not None and rejected is not None
    prompt, (better, worse) = prompt_and_targets(candidate, settings)
    if better == worse:
        raise Unfit("chosen and rejected read the same")
    return DpoRow(
        prompt,
        said(better),
        said(worse),
        candidate.kind,
        "same_context" if _context(chosen) == _context(rejected) else "bare_task",
        rejected.debate.debate_id,
        rejected.turn.index,
        rejected.turn.model,
        **trace_of(candidate, chosen),
    )


def _answer_pairs(group: SeedGroup, settings: DatasetSettings) -> Iterator[Candidate]:
    """Pairs that share no reply with each other, the most alike first. One that cannot be worded uses up neither."""
    passing = [reply for reply in group.proposals if reply.turn.passed and not reply.disputed][:MOST_CANDIDATES]
    wrong = {reply for reply in group.proposals if reply.wrong or (reply.disputed and settings.reject_disputed)}
    failing = [reply for reply in group.proposals if reply in wrong or reply.gives_way][:MOST_CANDIDATES]
    if not (passing and failing):
        return
    contexts = {reply: _context(reply) for reply in passing + failing}
    worked = settings.target == "worked"
    texts = {reply: (worked and group.standalone(reply)) or reply.turn.answer or "" for reply in contexts}

    def unlikeness(pair: tuple[DebateTurn, DebateTurn]) -> tuple[bool, bool, int]:
        chosen, rejected = pair
        lengths = abs(len(texts[chosen]) - len(texts[rejected]))
        return chosen.turn.model != rejected.turn.model, contexts[chosen] != contexts[rejected], lengths

    used: set[str] = set()
    unfit: list[Candidate] = []
    for chosen, rejected in sorted(product(passing, failing), key=unlikeness):
        is_same = contexts[chosen] == contexts[rejected]
        in_context = is_same and not chosen.fresh
        if texts[chosen] in used or texts[rejected] in used or not (rejected in wrong or in_context):
            continue
        if in_context and chosen.gives_way:
            continue
        kind = kind_in_context(group, chosen) if in_context else None
        candidate = Candidate(kind or "answer", group, chosen, rejected, in_context=in_context)
        try:
            prompt_and_targets(candidate, settings)
        except Unfit:
            unfit.append(candidate)
            if len(unfit) > MOST_CANDIDATES:
                break
            continue
        used |= {texts[chosen], texts[rejected]}
        yield candidate
    if not used:  # so that the funnel says why
        yield from unfit[:1]


def _critique_pairs(group: SeedGroup) -> Iterator[Candidate]:
    approvals: dict[object, list[DebateTurn]] = defaultdict(list)
    for reply in group.reviews:
        if _graded(reply, Grade.FALSE_APPROVAL):
            approvals[_context(reply)].append(reply)
    for reply in group.reviews if approvals else ():
        if _graded(reply, Grade.TRUE_OBJECTION) and (rivals := approvals.pop(_context(reply), None)):
            rejected = min(rivals, key=lambda rival: rival.turn.model != reply.turn.model)
            yield Candidate("critique", group, reply, rejected, in_context=True)


def _graded(reply: DebateTurn, grade: Grade) -> bool:
    review = reply.turn.review
    return reply.turn.stop is Stop.END and review is not None and review.grade is grade and not review.false_findings


def _context(reply: DebateTurn) -> tuple[object, ...]:
    return reply.turn.system, *reply.debate.context(reply.turn)

from collections.abc import Awaitable, Callable
from functools import partial

from sparring.checks.follow_ups import offered
from sparring.protocols.debate import Debate, Role, Rules, Seat, Times, broken_off
from sparring.records import Act, Command, Count, Grade, Outcome, Share, Turn


class CriticPair(Rules, frozen=True, tag="critic_pair", omit_defaults=True):
    """A proposer solves and a critic only criticises, with or without the checker as referee."""

    revisions: Times | None
    review_passes: Share
    reviews: Count
    show_findings: bool
    defend: bool
    resamples: Times = 0  # a default is left out of the run's identity, so that stored runs keep theirs

    def roles(self) -> dict[str, Role]:
        return {"proposer": Role("proposer", "proposer"), "critic": Role("critic", "critic")}

    @property
    def takes_grammar_critic(self) -> bool:
        return self.referee and self.reviews == 1 and not self.show_findings

    async def play(self, debate: Debate) -> Outcome:
        if not debate.is_refereed:
            return await _conversation(debate, self)
        if self.takes_grammar_critic and debate.seat("critic").judges_grammar:
            return await _with_grammar_critic(debate, self)
        outcome = None
        while outcome is None:
            outcome = await _refereed_attempt(debate, self)
        return outcome


async def _refereed_attempt(debate: Debate, rules: CriticPair) -> Outcome | None:
    """One try and its revisions. None means start afresh: a model that keeps failing tends to repeat itself."""
    proposer, critic = debate.seat("proposer"), debate.seat("critic")
    proposal = await proposer.propose("task")
    revisions = _revisions(rules, proposer)
    for revisions_left in range(revisions, -1, -1):
        if proposal.passed:
            result = await _test_the_pass(debate, rules, proposer, critic, proposal, rounds=max(1, revisions))
            if isinstance(result, Outcome):
                return result
            proposer, proposal = result
        if outcome := _final_outcome(proposal):
            return outcome
        if proposal.command is Command.STUCK and proposal.answer is None:
            break
        review = await _review(debate, rules, critic, proposal)
        if revisions_left:
            # An objection to an earlier try with this answer did not help, and may speak of other working.
            cue = "objection" if review.about == proposal.index and _objects(review) else "findings"
            proposer, proposal = await _follow_up(rules, proposer, partial(_revise, cue, proposal, review))
    return None


async def _test_the_pass(
    debate: Debate, rules: CriticPair, proposer: Seat, critic: Seat, proposal: Turn, rounds: int
) -> Outcome | tuple[Seat, Turn]:
    """The critic reads a passing answer for what no check covers. Returns the mend of a dispute if that fails."""
    if rules.resamples:  # or a sample that the critic never read could become the debate's answer
        debate.settle(proposal)
    if debate.limit_before(1) or not debate.chance(rules.review_passes):
        return Outcome.SOLVED
    review = await _review(debate, rules, critic, proposal)
    if review.about != proposal.index:  # it has gone back to a solution that was read before
        return Outcome.DISPUTED if review.grade is Grade.DISPUTE else Outcome.SOLVED
    while review.grade is Grade.DISPUTE:
        if not rounds or debate.limit_before(2):
            return Outcome.DISPUTED
        proposer, reply = await _follow_up(rules, proposer, partial(_defend, proposal, review))
        if broken_off(reply):
            return Outcome.DISPUTED
        if reply.act is Act.PROPOSAL and not reply.passed:
            return proposer, reply
        holds = reply.act is Act.REMARK or reply.answer == proposal.answer
        proposal, rounds = reply if reply.act is Act.PROPOSAL else proposal, 0 if holds else rounds - 1
        if rules.resamples:
            debate.settle(proposal)
        if debate.limit_before(1):
            return Outcome.DISPUTED if holds else Outcome.SOLVED
        review = await _review(debate, rules, critic, proposal, reply)
        if holds and review.grade is not Grade.TRUE_APPROVAL:
            return Outcome.DISPUTED
    if rules.defend and not debate.limit_before(1) and review.grade is Grade.FALSE_OBJECTION:
        await _follow_up(rules, proposer, partial(_defend, proposal, review))
    return Outcome.SOLVED


async def _with_grammar_critic(debate: Debate, rules: CriticPair) -> Outcome:
    """The critic reads only what passes, and no defence can move it, so a dispute leads to another try."""
    disputes: dict[str | None, Turn] = {}  # by answer
    while True:
        proposer, proposal, dispute = debate.seat("proposer"), None, None
        for _ in range(_revisions(rules, proposer) + 1):
            if proposal is None:
                proposal = await proposer.propose("task")
            else:  # a second pass would go unread, and may be a fragment
                revise = partial(_revise, "fragment" if dispute else "findings", proposal, dispute)
                proposer, proposal = await _follow_up(rules, proposer, revise, until_a_pass=True)
            if proposal.passed and proposal.answer not in disputes:
                if debate.limit_before(1) or not debate.chance(rules.review_passes):
                    return Outcome.SOLVED
                review = await debate.seat("critic").review_grammar(proposal)
                if review.grade is not Grade.DISPUTE:
                    return Outcome.SOLVED
                disputes[proposal.answer] = review
            dispute = disputes.get(proposal.answer)
            if outcome := _final_outcome(proposal) or debate.limit_before(2):  # a try needs a turn for its review
                return Outcome.DISPUTED if disputes else outcome


def _revisions(rules: CriticPair, proposer: Seat) -> int:
    usual = 1 if proposer.is_small else 2  # a small model mends far less often than it passes afresh
    return usual if rules.revisions is None else rules.revisions


def _objects(review: Turn) -> bool:
    return bool(review.review and review.review.approves is False and review.grade is not Grade.STYLE_OBJECTION)


def _revise(cue: str, proposal: Turn, review: Turn | None, proposer: Seat) -> Awaitable[Turn]:
    return proposer.propose(cue, about=proposal, hearing=review)


def _defend(proposal: Turn, review: Turn, proposer: Seat) -> Awaitable[Turn]:
    return proposer.respond("defence", about=proposal, hearing=review)


async def _follow_up(
    rules: CriticPair, proposer: Seat, ask: Callable[[Seat], Awaitable[Turn]], *, until_a_pass: bool = False
) -> tuple[Seat, Turn]:
    """Sample until there is a pair. The debate goes on from the first reply that passes, or else the first."""
    debate, copies = proposer.debate, [proposer.copy() for _ in range(min(rules.resamples, rules.max_turns))]
    samples = [(proposer, await ask(proposer))]
    for seat in copies:
        has_wrong = any(turn.is_wrong for _, turn in samples)
        is_enough = any(turn.passed for _, turn in samples) and (has_wrong or until_a_pass)
        if is_enough or debate.limit_before(2):  # one turn is kept for the review
            break
        samples.append((seat, await ask(seat)))
    return min(samples, key=lambda sample: not sample[1].passed)


def _final_outcome(proposal: Turn) -> Outcome | None:
    if outcome := broken_off(proposal):
        return outcome
    if proposal.passed is None:
        return Outcome.CHECK_ERROR
    return Outcome.CLARIFICATION if proposal.command is Command.CLARIFICATION else None


async def _conversation(debate: Debate, rules: CriticPair) -> Outcome:
    """The two sides decide when it is over, and hear nothing from the checker."""
    proposer, critic = debate.seat("proposer"), debate.seat("critic")
    proposal = turn = await proposer.propose("task")
    previous = None
    while not (outcome := _closed_by(previous, turn, proposal)):
        previous = turn
        if turn.act is Act.REVIEW:
            turn = await proposer.respond("reply", about=proposal, hearing=turn)
            if turn.answer is not None:
                proposal = turn
        else:
            turn = await _review(debate, rules, critic, proposal, turn)
    return outcome


def _closed_by(previous: Turn | None, turn: Turn, proposal: Turn) -> Outcome | None:
    if outcome := broken_off(turn):
        return outcome
    if turn.command is Command.CLARIFICATION:
        return Outcome.CLARIFICATION
    if previous is None or previous.command is not turn.command:
        return None
    if turn.command is Command.FINISHED and proposal.answer is not None:
        return Outcome.AGREED
    return Outcome.STUCK if turn.command is Command.STUCK else None


async def _review(debate: Debate, rules: CriticPair, critic: Seat, proposal: Turn, reply: Turn | None = None) -> Turn:
    """With a `reply` to its last review, the critic always answers. Otherwise it reads no answer a second time."""
    cue = "checked_proposal" if rules.show_findings and debate.is_refereed else "proposal"
    second_opinions = [critic.copy() for _ in range(rules.reviews - 1)]
    if reply:
        review = await critic.review(cue, about=proposal, hearing=reply)
    else:
        # New working cannot save a wrong answer, but it may mend a disputed one.
        review = await critic.review_once(
            cue, about=proposal, key=lambda turn: turn.answer if turn.is_wrong else offered(turn, debate.seed)
        )
    for second in second_opinions[: debate.turns_left] if review.about == proposal.index else ():
        await second.review(cue, about=proposal, hearing=reply or proposal)
    return review

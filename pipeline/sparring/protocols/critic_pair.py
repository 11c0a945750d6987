from sparring.protocols.debate import Debate, Role, Rules, Seat, Times, broken_off
from sparring.records import Act, Command, Count, Grade, Outcome, Share, Turn


class CriticPair(Rules, frozen=True, tag="critic_pair"):
    """A proposer solves and a critic only criticises, with or without the checker as referee."""

    revisions: Times | None
    review_passes: Share
    reviews: Count
    show_findings: bool
    defend: bool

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
            proposal = result
        if outcome := _final_outcome(proposal):
            return outcome
        if proposal.command is Command.STUCK and proposal.answer is None:
            break
        review = await _review(debate, rules, critic, proposal, proposal)
        if revisions_left:
            objects = review.review and review.review.approves is False and review.grade is not Grade.STYLE_OBJECTION
            proposal = await proposer.propose("objection" if objects else "findings", about=proposal, hearing=review)
    return None


async def _test_the_pass(
    debate: Debate, rules: CriticPair, proposer: Seat, critic: Seat, proposal: Turn, rounds: int
) -> Outcome | Turn:
    """The critic reads a passing answer for what no check covers. Returns the mend of a dispute if that fails."""
    if debate.limit_before(1) or not debate.chance(rules.review_passes):
        return Outcome.SOLVED
    review = await _review(debate, rules, critic, proposal, proposal)
    while review.grade is Grade.DISPUTE:
        if not rounds or debate.limit_before(2):
            return Outcome.DISPUTED
        reply = await proposer.respond("defence", about=proposal, hearing=review)
        if broken_off(reply):
            return Outcome.DISPUTED
        if reply.act is Act.PROPOSAL and not reply.passed:
            return reply
        holds = reply.act is Act.REMARK or reply.answer == proposal.answer
        proposal, rounds = reply if reply.act is Act.PROPOSAL else proposal, 0 if holds else rounds - 1
        if debate.limit_before(1):
            return Outcome.DISPUTED if holds else Outcome.SOLVED
        review = await _review(debate, rules, critic, proposal, reply)
        if holds and review.grade is not Grade.TRUE_APPROVAL:
            return Outcome.DISPUTED
    if rules.defend and not debate.limit_before(1) and review.grade is Grade.FALSE_OBJECTION:
        await proposer.respond("defence", about=proposal, hearing=review)
    return Outcome.SOLVED


async def _with_grammar_critic(debate: Debate, rules: CriticPair) -> Outcome:
    """The critic reads only what passes, and no defence can move it, so a dispute leads to another try."""
    disputes: dict[str | None, Turn] = {}  # by answer
    while True:
        proposer, proposal, dispute = debate.seat("proposer"), None, None
        for _ in range(_revisions(rules, proposer) + 1):
            cue = "task" if proposal is None else "fragment" if dispute else "findings"
            proposal = await proposer.propose(cue, about=proposal, hearing=dispute)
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


async def _review(debate: Debate, rules: CriticPair, critic: Seat, proposal: Turn, latest: Turn) -> Turn:
    cue = "checked_proposal" if rules.show_findings and debate.is_refereed else "proposal"
    second_opinions = [critic.copy() for _ in range(rules.reviews - 1)]
    review = await critic.review(cue, about=proposal, hearing=latest)
    for second in second_opinions[: debate.turns_left]:
        await second.review(cue, about=proposal, hearing=latest)
    return review

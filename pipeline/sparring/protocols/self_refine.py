from sparring.checks.follow_ups import offered
from sparring.protocols.debate import Debate, Role, Rules, Times, broken_off
from sparring.records import Outcome


class SelfRefine(Rules, frozen=True, tag="self_refine"):
    """One model criticises and revises its own answer."""

    revisions: Times

    def roles(self) -> dict[str, Role]:
        return {"proposer": Role("solver", "proposer"), "reviewer": Role("critic", "proposer")}

    async def play(self, debate: Debate) -> Outcome:
        proposer, reviewer = debate.seat("proposer"), debate.seat("reviewer")
        proposal = await proposer.propose("task")
        for _ in range(self.revisions):
            if outcome := debate.settle(proposal):
                return outcome
            review = await reviewer.review_once("proposal", about=proposal, key=lambda turn: offered(turn, debate.seed))
            if outcome := broken_off(review):
                return outcome
            # The checker tells it nothing, so that whatever is mended is the model's own work.
            if review.review and review.review.approves:
                return Outcome.AGREED
            proposal = await proposer.propose("review", about=proposal, hearing=review)
        return debate.settle(proposal) or Outcome.ROUND_LIMIT

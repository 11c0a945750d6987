from sparring.protocols.debate import Debate, Role, Rules, Times
from sparring.records import Outcome


class Nudge(Rules, frozen=True, tag="nudge"):
    """No critic model: the proposer hears only that it is not there yet, or what the checker found."""

    revisions: Times
    show_findings: bool

    def roles(self) -> dict[str, Role]:
        return {"proposer": Role("solver", "proposer")}

    async def play(self, debate: Debate) -> Outcome:
        cue = "findings" if self.show_findings and debate.is_refereed else "nudge"
        proposer = debate.seat("proposer")
        proposal = await proposer.propose("task")
        for _ in range(self.revisions):
            if outcome := debate.settle(proposal):
                return outcome
            proposal = await proposer.propose(cue, about=proposal)
        return debate.settle(proposal) or Outcome.ROUND_LIMIT

from collections.abc import Awaitable, Callable
from typing import Annotated

import msgspec

from sparring.protocols.debate import Debate, Rules, Times
from sparring.records import Outcome, Share, Turn

Redraft = Callable[[Turn, Turn], Awaitable[Turn]]  # from a synthesis and its critique to the next synthesis


class Scored(Rules, frozen=True):
    """The loop that `dialectic` and `experts` share: draft, have it scored, and draft again."""

    criteria: Annotated[list[str], msgspec.Meta(min_length=1)]
    threshold: Share
    revisions: Times

    async def refine(self, debate: Debate, synthesis: Turn, redraft: Redraft) -> Outcome:
        critic = debate.seat("critic")
        for revisions_left in range(self.revisions, -1, -1):
            if outcome := debate.settle(synthesis):
                return outcome
            critique = await critic.score("synthesis", about=synthesis, criteria=", ".join(self.criteria))
            if not debate.is_refereed:  # no score can accept an answer that the checker has failed
                if critique.score is None:
                    return Outcome.UNREADABLE
                if critique.score >= self.threshold:
                    return Outcome.ACCEPTED
            if revisions_left:
                synthesis = await redraft(synthesis, critique)
        return Outcome.ROUND_LIMIT

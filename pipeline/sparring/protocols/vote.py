import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Annotated

import msgspec

from sparring.checks import kinds_of
from sparring.checks.numbers import plain_number, stated_number
from sparring.protocols.debate import Debate, Role, Rules, Seat, Times, broken_off
from sparring.records import Outcome, Turn


class Vote(Rules, frozen=True, tag="vote"):
    """Several models answer alone, may revise after reading each other, and the commonest answer wins."""

    voters: Annotated[int, msgspec.Meta(ge=2, le=100)]
    rounds: Times

    def roles(self) -> dict[str, Role]:
        return {f"voter{n + 1}": Role("solver", "critic" if n % 2 else "proposer") for n in range(self.voters)}

    async def play(self, debate: Debate) -> Outcome:
        voters = [debate.seat(role) for role in self.roles()][: debate.turns_left]
        ballots = await debate.each(voters, lambda voter: voter.propose("task"))
        for _ in range(self.rounds):
            leaders = _leaders(debate, ballots)
            if len(leaders) == len(ballots):
                break
            if limit := debate.limit_before(len(voters)):
                return limit
            ballots = await _revised(debate, voters, ballots)
        leaders = _leaders(debate, ballots)
        if debate.is_refereed and leaders and leaders[0].passed:
            return Outcome.SOLVED
        if len(voters) < self.voters:
            return Outcome.TURN_LIMIT
        if not leaders:
            return broken_off(ballots[0]) or Outcome.NO_MAJORITY
        return Outcome.AGREED if 2 * len(leaders) > len(ballots) else Outcome.NO_MAJORITY


async def _revised(debate: Debate, voters: list[Seat], ballots: list[Turn]) -> list[Turn]:
    async def revise(voter: Seat) -> Turn:
        own = next(ballot for ballot in ballots if ballot.role == voter.role)
        others = [ballot for ballot in ballots if ballot is not own and ballot.answer is not None]
        if own.answer is None or not others:
            return await voter.propose("task")
        return await voter.propose("others", about=own, hearing=others)

    return await debate.each(voters, revise)


def _leaders(debate: Debate, ballots: Sequence[Turn]) -> list[Turn]:
    """Settle on the largest group of equivalent answers. A tie goes to the earlier voter, never to the checker."""
    groups: dict[object, list[Turn]] = defaultdict(list)
    for ballot in ballots:
        if ballot.answer is not None:
            groups[_normalised(ballot.answer, "number" in kinds_of(debate.seed))].append(ballot)
    leaders: list[Turn] = max(groups.values(), key=len, default=[])
    if leaders:
        debate.settle(leaders[0])
    return leaders


def _normalised(answer: str, numeric: bool) -> object:
    """Words around a number are dropped only where the task asks for a number: 5 May is not 5 June."""
    if (number := stated_number(answer) if numeric else plain_number(answer.strip("$ ."))) is not None:
        return number
    return re.sub(r"^\(?(\w)\)$", r"\1", " ".join(answer.casefold().split()).strip(" .!\"'*`"))

from typing import ClassVar

from sparring.protocols.debate import Debate, Role, Rules
from sparring.records import Count, Outcome, Share, Turn

_TURNS_A_ROUND = 4  # con, score, a repair of the score, rebuttal


class ProCon(Rules, frozen=True, tag="pro_con"):
    """A thesis meets an objection and is rebuilt, round after round, and then the whole exchange is weighed."""

    rounds: Count
    threshold: Share

    marks: ClassVar = ("quality", "resolution")

    def fewest_turns(self) -> int:
        return 2

    def roles(self) -> dict[str, Role]:
        return {
            "pro": Role("advocate", "proposer"),
            "con": Role("opponent", "critic"),
            "critic": Role("scorer", "critic"),
            "synthesis": Role("synthesiser", "proposer"),
        }

    async def play(self, debate: Debate) -> Outcome:
        history: list[Turn] = []
        outcome = await self._argue(debate, history)
        debate.wrap_up()
        return debate.settle(await debate.seat("synthesis").propose("views", hearing=history)) or outcome

    async def _argue(self, debate: Debate, history: list[Turn]) -> Outcome:
        pro, con, critic = debate.seat("pro"), debate.seat("con"), debate.seat("critic")
        history.append(position := await pro.remark("thesis"))
        for _ in range(self.rounds):
            if limit := debate.limit_before(_TURNS_A_ROUND + 1):
                return limit
            history.append(objection := await con.remark("position", hearing=position))
            if limit := debate.limit_before(1):
                return limit
            score = (await critic.score("round", about=position, hearing=objection)).score
            if score is not None and score >= self.threshold:
                return Outcome.ACCEPTED
            if limit := debate.limit_before(1):
                return limit
            history.append(position := await pro.remark("rebuttal", hearing=objection))
        return Outcome.ROUND_LIMIT

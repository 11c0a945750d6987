from typing import Annotated, ClassVar

import msgspec

from sparring.protocols.debate import Debate, Role, SeatName, require_distinct
from sparring.protocols.scored import Scored
from sparring.records import Outcome, Turn


class Experts(Scored, frozen=True, tag="experts"):
    """One opinion a domain, then a synthesis; the experts revise while the synthesis scores too low."""

    domains: Annotated[list[SeatName], msgspec.Meta(min_length=1)]

    marks: ClassVar = ("quality", "diversity")

    def __post_init__(self) -> None:
        require_distinct([*self.domains, "synthesis", "critic"])

    def fewest_turns(self) -> int:
        return len(self.domains) + 1

    def roles(self) -> dict[str, Role]:
        experts = {domain: Role("expert", "proposer", {"domain": domain}) for domain in self.domains}
        return {**experts, "synthesis": Role("synthesiser", "proposer"), "critic": Role("scorer", "critic")}

    async def play(self, debate: Debate) -> Outcome:
        experts, synthesiser = [debate.seat(domain) for domain in self.domains], debate.seat("synthesis")

        async def redraft(synthesis: Turn, critique: Turn) -> Turn:
            revised = await debate.each(experts, lambda one: one.remark("critique", about=synthesis, hearing=critique))
            return await synthesiser.propose("again", about=synthesis, hearing=[critique, *revised])

        opinions = await debate.each(experts, lambda one: one.remark("opinion"))
        return await self.refine(debate, await synthesiser.propose("views", hearing=opinions), redraft)

from typing import ClassVar

from sparring.protocols.debate import Debate, Role
from sparring.protocols.scored import Scored
from sparring.records import Outcome, Turn


class Dialectic(Scored, frozen=True, tag="dialectic"):
    """Thesis, antithesis, synthesis; and again, with a critic's critique, while the synthesis scores too low."""

    marks: ClassVar = ("quality", "resolution")

    def fewest_turns(self) -> int:
        return 3

    def roles(self) -> dict[str, Role]:
        return {
            "thesis": Role("advocate", "proposer"),
            "antithesis": Role("opponent", "critic"),
            "synthesis": Role("synthesiser", "proposer"),
            "critic": Role("scorer", "critic"),
        }

    async def play(self, debate: Debate) -> Outcome:
        opponent, synthesiser = debate.seat("antithesis"), debate.seat("synthesis")

        async def redraft(synthesis: Turn, critique: Turn) -> Turn:
            antithesis = await opponent.remark("critique", about=synthesis, hearing=critique)
            return await synthesiser.propose("again", about=synthesis, hearing=[critique, antithesis])

        thesis = await debate.seat("thesis").remark("thesis")
        antithesis = await opponent.remark("position", hearing=thesis)
        return await self.refine(debate, await synthesiser.propose("views", hearing=[thesis, antithesis]), redraft)

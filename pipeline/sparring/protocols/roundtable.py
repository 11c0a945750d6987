from itertools import cycle
from typing import Annotated, ClassVar

import msgspec

from sparring.protocols.debate import Debate, Discussion, Role, Rules, Seat, SeatName, require_distinct
from sparring.protocols.forms import Choice, Form, Text
from sparring.records import Count, Outcome

_CONSENSUS: Form = (Text("reason"), Choice("consensus", ("yes", "no")))
_TURNS_A_STEP = 4  # a speaker, the test, a repair of the test, and the summary


class Roundtable(Rules, frozen=True, tag="roundtable"):
    """Personas speak in turn until a separate judge finds consensus, and the judge then sums up."""

    personas: Annotated[list[SeatName], msgspec.Meta(min_length=2, max_length=5)]
    turns: Count
    test_every: Count
    max_tokens: Count
    temperature: Annotated[float, msgspec.Meta(ge=0, le=2)]
    roster: dict[str, str]

    marks: ClassVar = ("quality", "resolution")

    def __post_init__(self) -> None:
        require_distinct([*self.personas, "judge"])
        for name in self.personas:
            if name not in self.roster:
                known = ", ".join(self.roster)
                raise ValueError(
                    f"there is no persona {name!r}. Add +protocol.roster.{name}=TEXT, or pick from {known}"
                )

    def fewest_turns(self) -> int:
        return 2

    def roles(self) -> dict[str, Role]:
        speakers = {
            name: Role("persona", "proposer", {"persona": self.roster[name]}, self.temperature, self.max_tokens)
            for name in self.personas
        }
        return {**speakers, "judge": Role("chair", "judge", {"personas": ", ".join(self.personas)}, temperature=0)}

    async def play(self, debate: Debate) -> Outcome:
        judge, discussion = debate.seat("judge"), Discussion()
        outcome = await self._discuss(debate, judge, discussion)
        debate.wrap_up()
        return debate.settle(await judge.propose("summary", hearing=discussion.news_for(judge))) or outcome

    async def _discuss(self, debate: Debate, judge: Seat, discussion: Discussion) -> Outcome:
        speakers = cycle([debate.seat(name) for name in self.personas])
        for number, speaker in zip(range(1, self.turns + 1), speakers, strict=False):
            cue = "reply" if discussion.said else "open"
            discussion.said.append(await speaker.remark(cue, hearing=discussion.news_for(speaker)))
            if limit := debate.limit_before(_TURNS_A_STEP - 1):
                return limit
            is_last = number == self.turns or debate.limit_before(_TURNS_A_STEP + 1)
            all_have_spoken = number >= len(self.personas)
            if all_have_spoken and (number % self.test_every == 0 or is_last):
                _, test = await judge.decide("consensus", _CONSENSUS, hearing=discussion.news_for(judge))
                if test and test["consensus"] == "yes":
                    return Outcome.AGREED
            if number < self.turns and (limit := debate.limit_before(_TURNS_A_STEP)):
                return limit
        return Outcome.ROUND_LIMIT

"""What a seat hears next, and which turns that passes on to it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sparring.engine.session import SeatConfig
from sparring.protocols.debate import Heard
from sparring.protocols.prompts import fill, findings_of, slots_in, usual_slot
from sparring.records import Seed, Turn


class Cue(NamedTuple):
    """A message to a seat, with the turns that it quotes and those whose findings it tells."""

    text: str
    quotes: tuple[int, ...] = ()
    told: tuple[int, ...] = ()

    def then(self, later: "Cue") -> "Cue":
        return Cue(f"{self.text}\n\n{later.text}", self.quotes + later.quotes, self.told + later.told)


def render(
    template: str,
    seat_config: SeatConfig,
    seed: Seed,
    about: Turn | None = None,
    hearing: Heard = None,
    slots: Mapping[str, str] = {},
    *,
    refereed: bool = False,
) -> Cue:
    heard: Sequence[Turn] = [hearing] if isinstance(hearing, Turn) else hearing or ()
    names, values = slots_in(template), dict(slots)
    for name in names:
        if (text := usual_slot(name, seat_config.prompt, seed, about, heard)) is not None:
            values.setdefault(name, text)
    told: tuple[int, ...] = ()
    if "findings" in names or "check" in names:
        # Without a referee nothing that the checker found gets through, whatever the prompt asks for.
        findings = findings_of(about) if about and refereed else ""
        check = findings and fill(seat_config.common.cues["check"], {"findings": findings})
        values |= {"findings": findings, "check": check}
        told = (about.index,) if about and findings else ()
    quotes = [turn.index for turn in heard] if "reply" in names or "replies" in names else []
    if about and "answer" in names and about.index not in quotes:
        quotes.append(about.index)
    # A slot that is empty takes its paragraph with it.
    for name, value in values.items():
        if not value:
            template = template.replace(f"{{{name}}}\n\n", "")
    return Cue(fill(template, values).strip(), tuple(quotes), told)

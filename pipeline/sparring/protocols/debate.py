"""What a protocol is, and what it is given: a debate, and seats to await turns from."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Annotated, Any, ClassVar, Literal, Protocol, TypeVar

import msgspec

from sparring.protocols.forms import Form
from sparring.records import Count, Outcome, Seed, Settings, Stop, Turn

MARKER = "marker"  # the seat in which the judge marks a finished debate

Fallback = Literal["proposer", "critic", "judge"]
Criterion = Literal["coherence", "quality", "resolution", "diversity"]
Times = Annotated[int, msgspec.Meta(ge=0)]
SeatName = Annotated[str, msgspec.Meta(pattern=r"^[A-Za-z_][\w -]*$")]
Result = TypeVar("Result")
Heard = Turn | Sequence[Turn] | None


class Seat(Protocol):
    """One model with one history, in which it is the assistant and everyone else is the user.

    `cue` names the prompt that the seat hears. `about` is the proposal that the turn concerns, whose answer and
    findings the prompt may show; `hearing` is what it may quote; `slots` fill its other `{names}`.
    """

    role: str

    @property
    def debate(self) -> "Debate":
        """Inside `Debate.each`, the seat's own branch."""

    @property
    def is_small(self) -> bool:
        """Whether its model gets the short prompts."""

    @property
    def judges_grammar(self) -> bool:
        """Whether it is a small local model that can `review_grammar` for this seed."""

    async def propose(self, cue: str, *, about: Turn | None = None, hearing: Heard = None, **slots: str) -> Turn:
        """Ask for an answer, and check it."""

    async def respond(self, cue: str, *, about: Turn, hearing: Heard = None) -> Turn:
        """As `propose`, but the reply may also be a remark that leaves the answer as it stands."""

    async def remark(self, cue: str, *, about: Turn | None = None, hearing: Heard = None, **slots: str) -> Turn:
        """Ask for prose, which is not checked. A blank reply or a refusal ends the debate."""

    async def review(self, cue: str, *, about: Turn, hearing: Heard = None) -> Turn:
        """Ask for a verdict on a proposal, and grade it."""

    async def review_grammar(self, about: Turn) -> Turn:
        """As `review`, but the model's likelihoods decide, and only whether the answer's sentences are whole."""

    async def review_once(self, cue: str, *, about: Turn, key: Callable[[Turn], object]) -> Turn:
        """As `review`, but if the debate has reviewed a proposal with an equal `key`, that review is returned free."""

    async def score(self, cue: str, *, about: Turn, hearing: Heard = None, **slots: str) -> Turn:
        """Ask for a critique and a mark. The turn's `score` is None if it stays unreadable after one repair."""

    async def decide(
        self, cue: str, form: Form, *, hearing: Heard = None, **slots: str
    ) -> tuple[Turn, dict[str, Any] | None]:
        """Ask for the form's fields. They are None if they stay unreadable after one repair."""

    def copy(self) -> "Seat":
        """A seat with the same history so far, which goes its own way."""


class Debate(Protocol):
    """A debate is resumed by running its protocol again, so a protocol forks, reads the time and draws chance only
    through these. Asking for a turn past the turn limit or the time limit ends the debate."""

    @property
    def seed(self) -> Seed: ...

    @property
    def is_refereed(self) -> bool:
        """Whether the checker may steer: the referee is on, and the seed has a checker."""

    @property
    def turns_left(self) -> int: ...

    def seat(self, role: str) -> Seat:
        """A seat with an empty history."""

    def chance(self, probability: float) -> bool: ...

    def limit_before(self, turns: int) -> Outcome | None:
        """The limit, if any, that leaves no room for so many more turns."""

    def wrap_up(self) -> None:
        """Lift the time limit, for a closing turn."""

    def settle(self, proposal: Turn) -> Outcome | None:
        """Make it the debate's answer for now. Returns the outcome if that ends the debate.

        If a protocol settles nothing, the answer is the first that passed under a referee, and otherwise the last.
        """

    async def each(
        self, seats: Sequence[Seat], act: Callable[[Seat], Awaitable[Result]], *, keep: int = 0
    ) -> list[Result]:
        """Let the seats act at the same time. They share out the turns that are left, less `keep`."""

    async def attempt(self, rules: "Rules") -> Turn | None:
        """Play another protocol inside this one, and return its answer."""


class Role(Settings, frozen=True):
    """What a protocol wants of one seat."""

    prompt: str  # its name under `prompts`
    plays: Fallback  # whose model it takes when `seats` does not name one
    slots: dict[str, str] = msgspec.field(default_factory=dict)  # fill its system prompt
    temperature: float | None = None  # these two apply where the model's own settings are silent
    max_tokens: int | None = None


class Rules(Settings, frozen=True, tag_field="name"):
    """A protocol's settings. These three belong to every protocol, so that a sweep can set them throughout."""

    max_turns: Count
    max_seconds: Annotated[float, msgspec.Meta(gt=0)] | None
    referee: bool

    marks: ClassVar[tuple[Criterion, ...]] = ("quality",)  # what the judge marks by default on open questions

    @property
    def name(self) -> str:
        return str(self.__struct_config__.tag)

    def fewest_turns(self) -> int:
        """That can give an answer."""
        return 1

    def roles(self) -> Mapping[str, Role]:
        """By seat name, the one that speaks first at the top."""
        raise NotImplementedError

    async def play(self, debate: Debate) -> Outcome:
        raise NotImplementedError


class Discussion:
    """The turns of many seats, each of which hears every turn once."""

    def __init__(self) -> None:
        self.said: list[Turn] = []
        self._heard: dict[str, int] = {}

    def news_for(self, seat: Seat) -> list[Turn]:
        """What the others have said since this seat last listened."""
        start, self._heard[seat.role] = self._heard.get(seat.role, 0), len(self.said)
        return [turn for turn in self.said[start:] if turn.role != seat.role]


def require_distinct(seats: Sequence[str]) -> None:
    taken = {MARKER}
    for seat in seats:
        if seat in taken:
            raise ValueError(f"two seats would be named {seat!r}")
        taken.add(seat)


def broken_off(turn: Turn) -> Outcome | None:
    """The outcome of a debate that ends because this reply is not whole."""
    return None if turn.stop is Stop.END else Outcome(turn.stop.value)

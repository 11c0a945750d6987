"""The rules of each kind of debate, one file a protocol."""

from sparring.protocols.best_of_n import BestOfN
from sparring.protocols.catalog import Wrappable
from sparring.protocols.debate import MARKER, Criterion, Debate, Role, Rules, Seat
from sparring.protocols.prompts import Prompt, SeatPrompts

AnyProtocol = BestOfN | Wrappable

__all__ = ["MARKER", "AnyProtocol", "Criterion", "Debate", "Prompt", "Role", "Rules", "Seat", "SeatPrompts"]

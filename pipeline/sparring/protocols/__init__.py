"""The rules of each kind of debate, one file a protocol."""

from sparring.protocols.critic_pair import CriticPair
from sparring.protocols.debate import Debate, Seat
from sparring.protocols.prompts import Prompt, SeatPrompts
from sparring.protocols.rules import Rules

AnyProtocol = CriticPair

__all__ = ["AnyProtocol", "Debate", "Prompt", "Rules", "Seat", "SeatPrompts"]

"""Every protocol but `best_of_n`, which can wrap any of these. A new one is added here."""

from sparring.protocols.critic_pair import CriticPair
from sparring.protocols.custom import Custom
from sparring.protocols.delegate import Delegate
from sparring.protocols.dialectic import Dialectic
from sparring.protocols.experts import Experts
from sparring.protocols.graph import Graph
from sparring.protocols.nudge import Nudge
from sparring.protocols.pro_con import ProCon
from sparring.protocols.roundtable import Roundtable
from sparring.protocols.self_refine import SelfRefine
from sparring.protocols.vote import Vote

Wrappable = (
    CriticPair | Nudge | SelfRefine | Vote | Dialectic | ProCon | Experts | Roundtable | Graph | Delegate | Custom
)

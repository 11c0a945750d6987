"""The vocabulary that every stage shares."""

from sparring.records.errors import SparringError
from sparring.records.seed import Image, Seed
from sparring.records.settings import Count, RandomSeed, Settings, Share
from sparring.records.transcript import FORMAT_VERSION, Outcome, Transcript
from sparring.records.turn import Act, Command, Grade, Message, Review, Step, Stop, Turn, Usage
from sparring.records.verdict import Status, Verdict

__all__ = [
    "FORMAT_VERSION",
    "Act",
    "Command",
    "Count",
    "Grade",
    "Image",
    "Message",
    "Outcome",
    "RandomSeed",
    "Review",
    "Seed",
    "Settings",
    "Share",
    "SparringError",
    "Status",
    "Step",
    "Stop",
    "Transcript",
    "Turn",
    "Usage",
    "Verdict",
]

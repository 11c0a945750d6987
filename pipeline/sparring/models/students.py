"""The card in a folder that `sparring finetune` wrote. A folder's name says nothing of the weights in it."""

from pathlib import Path

import msgspec

from sparring.records import SparringError

CARD_FILE = "student.json"


class TrainingStage(msgspec.Struct, frozen=True):
    """One stage of a student's training."""

    method: str
    rows: int
    too_long: int  # rows left out
    loss: float


class StudentCard(msgspec.Struct, frozen=True):
    """How a student was trained."""

    base: str  # the model that it descends from, through any earlier students
    recipe: str  # a digest of the data and settings that it was trained with
    weights: str  # a digest of what came of them
    stages: list[TrainingStage]


def card_of(model: str | Path) -> StudentCard | None:
    """None for any other model, in a folder or on the Hub."""
    path = Path(model, CARD_FILE).expanduser()
    if not path.is_file():
        return None
    try:
        return msgspec.json.decode(path.read_bytes(), type=StudentCard)
    except msgspec.DecodeError as error:
        raise SparringError(f"{path} is not a student's card ({error}). Restore it, or train again.") from error

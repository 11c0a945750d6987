"""A student's folder. It appears whole, and nothing in it is ever replaced by another training."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec
import xxhash

from sparring.learn.student.settings import Training
from sparring.learn.student.training_data import TrainingData
from sparring.models.students import CARD_FILE, StudentCard, card_of
from sparring.records import Seed, SparringError
from sparring.records.digest import digest
from sparring.records.files import locked, replacing

_TAUGHT_FILE = "taught.jsonl"
_CHUNK = 1 << 24


def recipe_of(settings: Training, training_data: TrainingData) -> str:
    """Everything that decides the weights."""
    chosen = {name: getattr(settings, name) for name in Training.__struct_fields__}
    chosen["student"] = fingerprint(settings.student)
    if not settings.sft.epochs:
        del chosen["sft"]
    if not settings.preference.method:
        del chosen["preference"]
    return digest([training_data.summary.fingerprint, chosen])


def fingerprint(model: str | Path) -> str:
    """A folder is known by its weights, and a model on the Hub by its name."""
    if card := card_of(model):
        return card.weights
    return _weights_in(folder) if (folder := Path(model).expanduser()).is_dir() else str(model)


def taught(settings: Training, training_data: TrainingData) -> list[Seed]:
    """The seeds that the student will have been trained on, in this round or an earlier one."""
    path = Path(settings.student, _TAUGHT_FILE).expanduser()
    try:
        earlier = msgspec.json.Decoder(Seed).decode_lines(path.read_bytes()) if card_of(settings.student) else []
    except (FileNotFoundError, msgspec.DecodeError) as error:
        raise SparringError(f"{path} is missing or damaged, so no seed is known to be unseen. Restore it.") from error
    return list(({seed.id: seed for seed in earlier} | training_data.seeds).values())


def trained(folder: Path, settings: Training, training_data: TrainingData, tell: Callable[[str], None]) -> StudentCard:
    """Train the student, unless the folder already holds this very one."""
    folder, recipe = folder.resolve(), recipe_of(settings, training_data)
    if card := _already_in(folder, recipe):
        return card
    from sparring.learn.student.training import train

    with _scratch_for(folder) as scratch, replacing(folder) as draft:
        stages = train(settings, training_data, scratch / recipe, draft, tell)
        parent = card_of(settings.student)
        card = StudentCard(parent.base if parent else settings.student, recipe, _weights_in(draft), stages)
        (draft / CARD_FILE).write_bytes(msgspec.json.format(msgspec.json.encode(card)))
        (draft / _TAUGHT_FILE).write_bytes(msgspec.json.Encoder().encode_lines(taught(settings, training_data)))
        _require_empty(folder)  # hours may have passed
    return card


@contextmanager
def _scratch_for(folder: Path) -> Iterator[Path]:
    """Beside the folder. It outlives a failure only if it holds a checkpoint to go on from."""
    scratch = folder.with_name(f".{folder.name}.training")
    with locked(scratch):
        try:
            yield scratch
        finally:
            if (folder / CARD_FILE).exists() or not any(scratch.glob("*/*/checkpoint-*")):
                shutil.rmtree(scratch)


def _already_in(folder: Path, recipe: str) -> StudentCard | None:
    card = card_of(folder)
    if card is None:
        _require_empty(folder)
    elif card.recipe != recipe:
        raise SparringError(f"{folder} holds a student trained on other data or settings. Give another out=.")
    return card


def _require_empty(folder: Path) -> None:
    if folder.is_file() or (folder.is_dir() and any(folder.iterdir())):
        raise SparringError(f"{folder} already holds something, and a student needs it whole. Give another out=.")


def _weights_in(folder: Path) -> str:
    hashed = xxhash.xxh3_128()
    for path in sorted([*folder.glob("*.safetensors"), *folder.glob("*.bin")]):
        with path.open("rb") as weights:
            while chunk := weights.read(_CHUNK):
                hashed.update(chunk)
    return hashed.hexdigest()

"""What a sweep leaves in each job's folder."""

from pathlib import Path
from typing import Any

import msgspec

from sparring.records import SparringError
from sparring.records.files import replacing

_FILE_NAME = ".sweep.json"


class SweepRecord(msgspec.Struct, frozen=True):
    """A job's share of the money, and what tells it from the other jobs."""

    # What the run may have spent in all. It is read under the folder's lock, so a job that an earlier command left
    # in a queue keeps to the latest division of the money.
    share_usd: float | None = None
    marks: dict[str, Any] = {}  # the settings that tell it from other jobs of the same identity
    siblings: list[str] = []  # every folder that it has been swept with, relative to its own


def read_record(folder: Path) -> SweepRecord:
    path = folder / _FILE_NAME
    try:
        return msgspec.json.decode(path.read_bytes(), type=SweepRecord)
    except FileNotFoundError:
        return SweepRecord()
    except msgspec.DecodeError as error:
        raise SparringError(f"{path} is damaged ({error}). Remove it, and give the command again.") from error


def write_record(folder: Path, record: SweepRecord) -> None:
    with replacing(folder / _FILE_NAME) as draft:
        draft.write_bytes(msgspec.json.encode(record))

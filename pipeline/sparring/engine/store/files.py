"""The names in a run's folder. Those that `records` writes, such as the transcripts, are defined there."""

from collections.abc import Iterator
from pathlib import Path

from sparring.records.files import TRANSCRIPTS_FOLDER

JOURNAL_FILE = "journal.sqlite"
WAL_FILE = f"{JOURNAL_FILE}-wal"
SPARE_FILE = ".spare"
# How many replies the journal is known to hold. Without its -wal file, a journal reads as sound but is out of date.
COUNT_FILE = ".replies"
BESIDE_A_JOURNAL = (SPARE_FILE, COUNT_FILE, WAL_FILE, f"{JOURNAL_FILE}-shm")
SHARDS_FOLDER = "shards"
LOG_FILE = "run.log"


def has_journal(folder: Path) -> bool:
    return (folder / JOURNAL_FILE).is_file()


def has_transcripts(folder: Path) -> bool:
    return (folder / TRANSCRIPTS_FOLDER).is_dir()


def journals_under(parent: Path) -> Iterator[Path]:
    return parent.glob(f"*/{JOURNAL_FILE}")

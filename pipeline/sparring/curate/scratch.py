import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from sparring.records import SparringError


@contextmanager
def scratch_database(path: Path) -> Iterator[sqlite3.Connection]:
    """An empty database for what would otherwise grow in memory, where at most 16 MB of it is held."""
    path.unlink(missing_ok=True)
    try:
        with closing(sqlite3.connect(path)) as database:
            database.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -16000")
            yield database
    except sqlite3.OperationalError as error:
        raise SparringError(f"Could not write {path} ({error}). Check the space on its disk, and try again.") from error
    finally:
        path.unlink(missing_ok=True)

"""Functions and seeds that were passed from Python. They are put on disk, so that a setting can name them as it would
name a file, and a worker, a Ray actor or a sweep's job can read them."""

import os
import pickle
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from sparring.records.errors import SparringError
from sparring.records.secrets import redacted

FOLDER = Path("outputs", ".python")
PICKLE_SUFFIX = ".pkl"
_LARGEST_PICKLE = 500_000_000


@contextmanager
def scratch_file() -> Iterator[IO[bytes]]:
    """Only its owner can read it. It is lost unless it is given to `keep`."""
    FOLDER.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=FOLDER) as own, tempfile.NamedTemporaryFile(dir=own, delete=False) as file:
        yield file


def keep(file: IO[bytes], name: str) -> Path:
    file.flush()
    os.fsync(file.fileno())
    return Path(file.name).replace(FOLDER / name)


def is_pickled(name: str) -> bool:
    return name.rpartition(":")[0].endswith(PICKLE_SUFFIX)


def name_of(function: str | Callable[..., object]) -> str:
    """A name for `load_user_code`. A function is taken as it is now, with the variables that it uses."""
    if isinstance(function, str):
        return function
    if not callable(function):
        raise SparringError(f"{function!r:.60} is not a function, nor the name of one, as in FILE.py:FUNCTION.")
    from sparring.records.pickling import fingerprint_of, pickled_with_files

    title = getattr(getattr(function, "func", function), "__name__", "")
    title = title if title.isidentifier() else "function"
    try:
        pickled, files = pickled_with_files(function)
        if len(pickled) > _LARGEST_PICKLE:
            raise ValueError(f"with its variables it is past the limit of {_LARGEST_PICKLE:,} bytes")
        fingerprint = fingerprint_of(function)
    except Exception as error:  # an object's own methods may raise anything
        raise SparringError(
            f"{title} cannot be sent to another process ({type(error).__name__}: {error}). Make that object inside "
            "the function, or put the function in a file and name it as FILE.py:FUNCTION."
        ) from error
    if redacted(text := pickled.decode("latin-1")) != text:
        raise SparringError(f"{title} holds a key, which would be written to disk. Have it read os.environ instead.")
    with scratch_file() as file:
        pickle.dump((fingerprint, files, _roots_of(files), pickled), file)
        return f"{keep(file, fingerprint + PICKLE_SUFFIX)}:{title}"


def unpickled(path: Path) -> tuple[Any, bytes]:
    """The function, and what changes when it or a module of the user's that it draws on is edited."""
    fingerprint, files, roots, pickled = pickle.loads(path.read_bytes())
    sys.path += [root for root in roots if root not in sys.path]
    return pickle.loads(pickled), b"\0".join([fingerprint.encode(), *(Path(file).read_bytes() for file in files)])


def _roots_of(files: list[str]) -> list[str]:
    """Where they are imported from, which a later process may not have on its path."""
    roots = dict.fromkeys(Path(entry).absolute() for entry in sys.path)
    return [str(root) for root in roots if any(Path(file).is_relative_to(root) for file in files)]

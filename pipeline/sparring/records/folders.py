"""Folders and files that are built again and again. A file goes only if a build recorded it and it is unchanged."""

import hashlib
import itertools
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec
import xxhash

from sparring.records.files import replacing

MANIFEST_FILE = ".written.json"
KEPT_FOLDER = "kept"
_SINGLE_FILES = ".files.json"  # the manifest of those that are written one at a time

Manifest = dict[str, str]  # a fingerprint for each file, by its path in the folder
# For a folder of 0.2.0 or earlier, which has no manifest: the files that are taken for the build's own.
Unrecorded = Callable[[Path], list[Path]]


@contextmanager
def rebuilding(
    folder: Path, unrecorded: Unrecorded, tell: Callable[[str], None], editable: str | None = None
) -> Iterator[Path]:
    """Yield an empty folder to fill, which then takes the place of `folder`.

    Other people's files stay where they are. A file of ours that was changed, or one in the way of ours, moves to
    `kept/` beside the folder. The `editable` file keeps its edits for as long as the builds have nothing new for it.
    """
    old = folder.with_name(f".{folder.name}.old")
    _clear_out(old, folder, unrecorded, tell, editable)  # left by a build that was killed
    with replacing(folder, old_to=old) as draft:
        draft.mkdir()
        yield draft
        manifest = {name: fingerprint_of(draft / name) for name in _files_in(draft)}
        (draft / MANIFEST_FILE).write_bytes(msgspec.json.encode(manifest))
    _clear_out(old, folder, unrecorded, tell, editable)


@contextmanager
def rewriting(file: Path, tell: Callable[[str], None]) -> Iterator[Path]:
    """As `replacing`, but a file that was changed since it was last written moves to `kept/` beside it.

    The folder must be locked. A file of 0.2.0 or earlier has no record, and is taken for unchanged.
    """
    recorded = manifest_of(file.parent, _SINGLE_FILES) or {}
    with replacing(file) as draft:
        yield draft
        was, now = recorded.get(file.name), fingerprint_of(draft)
        if was and os.path.lexists(file) and fingerprint_of(file) not in (was, now):
            _keep(file, file.with_name(KEPT_FOLDER) / file.name, file, tell)
    if now != was:
        with replacing(file.with_name(_SINGLE_FILES)) as draft:
            draft.write_bytes(msgspec.json.encode(recorded | {file.name: now}))


def manifest_of(folder: Path, name: str = MANIFEST_FILE) -> Manifest | None:
    try:
        return msgspec.json.decode((folder / name).read_bytes(), type=Manifest)
    except FileNotFoundError:
        return None
    except msgspec.DecodeError:  # so nothing is known to be ours
        return {}


def fingerprint_of(file: Path) -> str | None:
    """None for anything but a plain file."""
    if file.is_symlink() or not file.is_file():
        return None
    with file.open("rb") as content:
        return hashlib.file_digest(content, xxhash.xxh3_128).hexdigest()


def _clear_out(
    old: Path, folder: Path, unrecorded: Unrecorded, tell: Callable[[str], None], editable: str | None
) -> None:
    """Nobody knows the path of `old`, so no file can change between its check and its removal."""
    if old.is_symlink() or old.is_file():
        _keep(old, folder.with_name(KEPT_FOLDER) / folder.name, folder, tell)
    if not old.is_dir():
        return
    was, now = manifest_of(old), manifest_of(folder) or {}
    if was is None:
        was = {file.relative_to(old).as_posix(): fingerprint_of(file) or "" for file in unrecorded(old)}
    for name in _files_in(old):
        file, place = old / name, folder / name
        if name == MANIFEST_FILE:
            continue
        if (found := fingerprint_of(file)) and found in (was.get(name), now.get(name)):
            file.unlink()
        elif name == editable and name in was and was[name] == now.get(name) == fingerprint_of(place):
            file.replace(place)
        elif name in was or os.path.lexists(place) or any(parent.is_file() for parent in place.parents):
            _keep(file, folder.with_name(KEPT_FOLDER) / folder.name / name, place, tell)
        else:
            place.parent.mkdir(parents=True, exist_ok=True)
            file.rename(place)
    (old / MANIFEST_FILE).unlink(missing_ok=True)
    for inner, _, _ in os.walk(old, topdown=False):
        Path(inner).rmdir()


def _keep(file: Path, wanted: Path, place: Path, tell: Callable[[str], None]) -> None:
    numbered = (wanted.with_stem(f"{wanted.stem}-{number}") for number in itertools.count(2))
    kept = next(path for path in itertools.chain([wanted], numbered) if not os.path.lexists(path))
    kept.parent.mkdir(parents=True, exist_ok=True)
    file.rename(kept)
    tell(f"{place} may hold changes of yours, so it was moved to {kept}.")


def _files_in(folder: Path) -> list[str]:
    """A link counts as a file, and is never followed."""
    paths = (Path(inner, name) for inner, folders, files in os.walk(folder) for name in folders + files)
    return sorted(path.relative_to(folder).as_posix() for path in paths if path.is_symlink() or not path.is_dir())

"""Pickling a function with all that it uses, and telling whether it has been edited."""

import io
import re
import sys
import sysconfig
from functools import cache, lru_cache
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import cloudpickle
import xxhash

_CACHED_FUNCTION = type(cache(print))
_CLASS_ID = re.compile(r"[0-9a-f]{32}")  # which cloudpickle draws at random


def pickled_with_files(function: object) -> tuple[bytes, list[str]]:
    """Also the files of the user's own modules, which a pickle names and does not hold."""
    pickler = _Pickler(buffer := io.BytesIO())
    pickler.dump(function)
    files = {getattr(sys.modules.get(name), "__file__", None) or "" for name in pickler.modules - {"__main__"}}
    return buffer.getvalue(), sorted(file for file in files if file.endswith(".py") and not _is_installed(Path(file)))


def fingerprint_of(function: object) -> str:
    """It errs towards changing, since an edit that it missed would leave stale labels."""
    _CanonicalPickler(buffer := io.BytesIO()).dump(function)
    return xxhash.xxh3_64_hexdigest(buffer.getbuffer())


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.modules: set[str] = set()

    def reducer_override(self, part: Any) -> Any:
        self.modules.add(part.__name__ if isinstance(part, ModuleType) else str(getattr(part, "__module__", "")))
        if isinstance(part, _CACHED_FUNCTION) and part.__module__ == "__main__":  # or only its name would go
            return lru_cache(**part.cache_parameters()), (part.__wrapped__,)
        return super().reducer_override(part)


class _CanonicalPickler(_Pickler):
    """Leaves out what differs from one cell or process to the next. Its pickles cannot be loaded."""

    def persistent_id(self, part: Any) -> Any:
        if type(part) is str:  # equal strings may or may not be one object
            return part.encode(errors="surrogatepass")
        if type(part) in (set, frozenset):
            return sorted(part, key=repr)
        if type(part) is CodeType:
            return part.replace(co_filename="", co_firstlineno=1, co_linetable=b"")
        return None

    def reducer_override(self, part: Any) -> Any:
        reduced = super().reducer_override(part)
        if not (isinstance(part, type) and isinstance(reduced, tuple)):
            return reduced
        make, arguments, *state = reduced
        return make, tuple(each for each in arguments if not (type(each) is str and _CLASS_ID.fullmatch(each))), *state


def _is_installed(file: Path) -> bool:
    homes = Path(sysconfig.get_path("stdlib")), Path(__file__).parents[1]
    return any(file.is_relative_to(home) for home in homes) or bool({"site-packages", "dist-packages"} & {*file.parts})

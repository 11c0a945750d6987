"""What generators share: unrelated randomness for each item, and no repeats."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

import xxhash

T = TypeVar("T")

_PATIENCE = 2000  # repeats in a row, after which a generator is taken to have nothing new
_BITS = 1 << 27


def stream_seed(seed: int, index: int) -> int:
    """`seed + index` would make the list of seed 43 that of seed 42, shifted by one."""
    return xxhash.xxh3_64_intdigest(f"{seed}/{index}".encode())


class Seen:
    """A set of fixed size. It may take a new item for an old one, which costs a draw, but never the reverse."""

    def __init__(self) -> None:
        self._bits = bytearray(_BITS // 8)

    def add(self, fingerprint: str) -> bool:
        """Whether this hexadecimal digest is new."""
        byte, bit = divmod(int(fingerprint, 16) % _BITS, 8)
        known = self._bits[byte] >> bit & 1
        self._bits[byte] |= 1 << bit
        return not known


def novel(items: Iterable[T], is_new: Callable[[T], bool]) -> Iterator[T]:
    """The new items, until they run out."""
    misses = 0
    for item in items:
        if is_new(item):
            misses = 0
            yield item
        elif (misses := misses + 1) == _PATIENCE:
            return

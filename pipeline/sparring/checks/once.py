from collections.abc import Callable
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class once(Generic[T]):
    """`cached_property` without the lock that it takes before Python 3.12, which slows every check."""

    def __init__(self, read: Callable[[Any], T]) -> None:
        self._read = read

    def __get__(self, instance: object, owner: type) -> T:
        value = instance.__dict__[self._read.__name__] = self._read(instance)
        return value

"""A bounded map."""

from collections import OrderedDict
from collections.abc import Callable
from typing import TypeVar

K = TypeVar("K")
V = TypeVar("V")

MOST_OWNERS = 32


class Recent(OrderedDict[K, V]):
    """Forgets what has gone longest untouched."""

    def __init__(self, most: int = MOST_OWNERS) -> None:
        super().__init__()
        self._most = most
        self.forgotten = 0

    def put(self, key: K, value: V) -> V:
        self[key] = value
        self.move_to_end(key)
        if len(self) > self._most:
            self.popitem(last=False)
            self.forgotten += 1
        return value

    def touch(self, key: K, make: Callable[[], V]) -> V:
        return self.put(key, self[key] if key in self else make())

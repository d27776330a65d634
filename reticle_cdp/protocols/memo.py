"""A request is judged many times as an action settles, each time as a fresh copy, and is parsed only once."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

V = TypeVar("V")


class Memo(Generic[V]):
    """Bounded by the size of what was parsed, since one body may outweigh a thousand others."""

    def __init__(self, most_characters: int) -> None:
        self._room = most_characters
        self._kept: OrderedDict[Hashable, tuple[V, int]] = OrderedDict()

    def get(self, key: Hashable, characters: int, make: Callable[[], V]) -> V:
        if (found := self._kept.get(key)) is None:
            found = self._kept[key] = make(), 500 + characters
            self._room -= found[1]
            while self._room < 0 and len(self._kept) > 1:
                self._room += self._kept.popitem(last=False)[1][1]
        return found[0]

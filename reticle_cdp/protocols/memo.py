"""A request is judged many times as an action settles, each time as a fresh copy, but is read only once."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

V = TypeVar("V")


class Memo(Generic[V]):
    """Bounded by the size of what was parsed, since one body may outweigh a thousand others."""

    def __init__(self, most_characters: int) -> None:
        self._room = most_characters
        self._kept: OrderedDict[Hashable, tuple[V, int]] = OrderedDict()

    def __contains__(self, key: Hashable) -> bool:
        return key in self._kept

    def __getitem__(self, key: Hashable) -> V:
        return self._kept[key][0]

    def put(self, key: Hashable, characters: int, value: V) -> V:
        self._room += (self._kept[key][1] if key in self else 0) - (500 + characters)
        self._kept[key] = value, 500 + characters
        while self._room < 0 and len(self._kept) > 1:
            self._room += self._kept.popitem(last=False)[1][1]
        return value

    def get(self, key: Hashable, characters: int, make: Callable[[], V]) -> V:
        kept = self._kept.get(key)
        return kept[0] if kept else self.put(key, characters, make())

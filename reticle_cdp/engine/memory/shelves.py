"""Bounded maps, and the words in which actions are remembered."""

from collections import OrderedDict
from collections.abc import Callable
from typing import TypeVar
from urllib.parse import urlsplit

import msgspec

from ...model.actions import Gesture
from ...model.query import Element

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


def route_of(url: str) -> str:
    """The path, and the fragment if the app routes by it. A query string is state, and often a secret."""
    parts = urlsplit(url)
    routed = parts.fragment.startswith(("/", "!/"))
    return ((parts.path or "/") + ("#" + parts.fragment.partition("?")[0] if routed else ""))[:200]


def control_name(role: str, name: str) -> str:
    return f'{role} "{name[:80]}"' if name else role


def in_brief(gesture: Gesture, element: Element | None) -> str:
    """Never what was typed."""
    target = msgspec.json.encode(gesture.target).decode()[:120] if gesture.target else gesture.ref
    return f"{gesture.action} {control_name(element.role, element.name) if element else target or ''}".strip()

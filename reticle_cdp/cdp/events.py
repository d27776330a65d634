"""Hands each event to the listeners that want it. An event that nobody wants is never decoded."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, TypeVar, get_args

from msgspec import Raw

from ..devtools.base import Event
from .connection import Session, decode

E = TypeVar("E", bound=Event)


@dataclass
class Subscription(AbstractContextManager["Subscription"]):
    """Lasts until it is cancelled, or as a context manager until the block ends."""

    cancel: Callable[[], None]

    def __exit__(self, *_: object) -> None:
        self.cancel()


class Listeners:
    def __init__(self, on_failure: Callable[[str], None]) -> None:
        """`on_failure` is given the event's name when it cannot be decoded, or when a listener raises."""
        self._on_failure = on_failure
        self._by_method: dict[str, tuple[type[Event], list[Callable[[Session, Any], object]]]] = {}

    def add(self, listener: Callable[[Session, E], object]) -> Subscription:
        """The annotation of the listener's `event` parameter says what it wants: one event, or a union of them.

        Listeners run in the connection's reader, in the order that they were added, so they must never wait.
        """
        wanted = listener.__annotations__["event"]
        kinds = get_args(wanted) or (wanted,)

        def cancel() -> None:
            for kind in kinds:
                self._set(kind, [other for other in self._of(kind) if other is not listener])

        for kind in kinds:
            self._set(kind, [*self._of(kind), listener])
        return Subscription(cancel)

    def dispatch(self, session: Session, method: str, params: Raw) -> None:
        if not (entry := self._by_method.get(method)):
            return
        event = None
        for listener in entry[1]:
            try:
                listener(session, event := event or decode(params, entry[0]))
            except Exception:
                self._on_failure(method)
                if event is None:
                    return

    def _of(self, kind: type[Event]) -> list[Callable[[Session, Any], object]]:
        return self._by_method.get(kind.METHOD, (kind, []))[1]

    def _set(self, kind: type[Event], listeners: list[Callable[[Session, Any], object]]) -> None:
        # The list is replaced and never changed, so that a listener may cancel itself.
        self._by_method[kind.METHOD] = kind, listeners

"""Hands each event to the listeners that want it. An event that nobody wants is never decoded."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, get_args

from msgspec import Raw

from ..devtools.base import Event
from .connection import Session
from .decoding import decode


@dataclass
class Subscription(AbstractContextManager["Subscription"]):
    """Lasts until it is cancelled, or as a context manager until the block ends."""

    cancel: Callable[[], None]

    def __exit__(self, *_: object) -> None:
        self.cancel()


class Listeners:
    def __init__(self) -> None:
        # A tuple is replaced and never changed, so that a listener may cancel itself.
        self._listeners: dict[str, tuple[Callable[[Session, Any], object], ...]] = {}
        self._kinds: dict[str, type[Event]] = {}

    def add(self, listener: Callable[[Session, Any], object]) -> Subscription:
        """The annotation of the listener's `event` parameter says what it wants: one event, or a union of them.

        Listeners run in the connection's reader, in the order that they were added, so they must never wait.
        """
        wanted = listener.__annotations__["event"]
        kinds = {kind.METHOD: kind for kind in get_args(wanted) or [wanted]}
        self._kinds |= kinds
        for method in kinds:
            self._listeners[method] = (*self._listeners.get(method, ()), listener)

        def cancel() -> None:
            for method in kinds:
                self._listeners[method] = tuple(other for other in self._listeners[method] if other is not listener)

        return Subscription(cancel)

    def dispatch(self, session: Session, method: str, params: Raw) -> None:
        event = None
        for listener in self._listeners.get(method, ()):
            try:
                listener(session, event := event or decode(params, self._kinds[method]))
            except Exception:
                session.report_bug(method)

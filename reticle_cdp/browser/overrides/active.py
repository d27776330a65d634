"""A tab's active overrides: applied to each frame and worker, suspended while it is off the app, undone on detach."""

import asyncio
from collections.abc import Awaitable, Iterable
from typing import Any, TypeVar

from ...cdp.connection import Session
from ...devtools import Network, Page
from ..tab import Tab
from ..utility import unless_gone

Replies = list[asyncio.Future[Any]]


class Override:
    """Each method sends its commands without waiting, because a new target is resumed straight afterwards."""

    reaches_service_workers = False
    """As a rule they are left out: they serve other tabs too, whose verdicts would not know of the override."""

    def apply(self, session: Session) -> Replies:
        raise NotImplementedError

    def suspend(self, session: Session) -> Replies:
        """The tab has left the app. `apply` is called again when it starts to navigate back."""
        return []

    def undo(self, session: Session) -> Replies:
        raise NotImplementedError


T = TypeVar("T", bound=Override)


class Overrides:
    """At most one of each class. Get a tab's with `tab.state(Overrides, tab)`."""

    def __init__(self, tab: Tab) -> None:
        self._tab = tab
        self._active: dict[type, Any] = {}
        self._away = self._is_away()
        tab.on_session.append(self._apply_all)
        tab.listen(self._on_navigation)
        tab.on_detach.append(self._undo_all)

    def get(self, kind: type[T]) -> T | None:
        return self._active.get(kind)

    async def put(self, override: Override) -> None:
        self._active[type(override)] = override
        await acknowledged([reply for session in self._targets(override) for reply in self._apply(override, session)])

    async def remove(self, kind: type[Override]) -> None:
        if override := self._active.pop(kind, None):
            await acknowledged([reply for session in self._targets(override) for reply in override.undo(session)])

    def _targets(self, override: Override) -> list[Session]:
        workers = {} if override.reaches_service_workers else self._tab.recorder.workers
        return [session for session in self._tab.sessions if not (session in workers and workers[session].is_service)]

    def _apply(self, override: Override, session: Session) -> Replies:
        return override.apply(session) + (override.suspend(session) if self._away else [])

    def _apply_all(self, session: Session) -> None:
        for override in self._active.values():
            if session in self._targets(override):
                self._apply(override, session)

    def _is_away(self) -> bool:
        """A blank tab or an error page does not count, because the app's next load needs the overrides in place."""
        main = self._tab.main_frame
        return not main.allowed and not main.url.startswith(("about:", "chrome-error:"))

    def _on_navigation(
        self, session: Session, event: Page.FrameNavigated | Page.FrameStoppedLoading | Network.RequestWillBeSent
    ) -> None:
        if (event.frame.id if isinstance(event, Page.FrameNavigated) else event.frame_id) != self._tab.main_frame.id:
            return
        if not isinstance(event, Network.RequestWillBeSent):
            self._set_away(self._is_away())
        elif self._away and event.type == "Document":
            self._set_away(not self._tab.origins.allows(event.request.url))

    def _set_away(self, away: bool) -> None:
        if away != self._away:
            self._away = away
            for override in self._active.values():
                for session in self._targets(override):
                    (override.suspend if away else override.apply)(session)

    async def _undo_all(self) -> None:
        await asyncio.gather(*map(self.remove, list(self._active)))


async def acknowledged(replies: Iterable[Awaitable[object]]) -> None:
    """Wait for each reply. A frame or worker that has just gone needs no override, so that is no error."""
    await asyncio.gather(*map(unless_gone, replies))

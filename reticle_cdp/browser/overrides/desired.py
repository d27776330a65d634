"""A tab's list of desired overrides: put on each of its targets, lifted while it is away, undone on detach."""

import asyncio
from collections.abc import Awaitable, Iterable
from dataclasses import dataclass
from typing import Any, Protocol

from ...cdp.connection import Detached, Rejected, Session
from ...model.wire import Json
from ..tab import Tab

Sent = list["asyncio.Future[Json]"]


class Override(Protocol):
    """Each method queues its commands at once, because a new target is resumed straight afterwards."""

    def apply(self, session: Session) -> Sent: ...

    def suspend(self, session: Session) -> Sent:
        """The tab has left the app. `apply` follows when it is on its way back."""

    def undo(self, session: Session) -> Sent: ...


class Desired:
    def __init__(self, tab: Tab) -> None:
        self._tab = tab
        self._overrides: dict[str, Override] = {}
        self.away = self._is_away()
        tab.on_session.append(self._prepare)
        tab.listeners.append(self._on_event)
        tab.on_detach.append(self._undo_all)

    def get(self, name: str) -> Any:
        return self._overrides.get(name)

    async def put(self, name: str, override: Override) -> None:
        self._overrides[name] = override
        sent = [reply for session in self._targets() for reply in override.apply(session)]
        if self.away:
            sent += [reply for session in self._targets() for reply in override.suspend(session)]
        await acknowledged(sent)

    async def remove(self, name: str) -> None:
        if override := self._overrides.pop(name, None):
            await acknowledged([reply for session in self._targets() for reply in override.undo(session)])

    def _targets(self) -> list[Session]:
        return [session for session in self._tab.sessions if self._is_own(session)]

    def _is_own(self, session: Session) -> bool:
        """A service worker serves other tabs too, whose verdicts would not know of our overrides."""
        worker = self._tab.recorder.workers.get(session)
        return not (worker and worker.is_service)

    def _prepare(self, session: Session) -> None:
        if self._is_own(session):
            for override in self._overrides.values():
                override.apply(session)
                if self.away:
                    override.suspend(session)

    def _is_away(self) -> bool:
        """A blank tab or an error page is nobody else's, and the app's next load needs the overrides in place."""
        main = self._tab.main_frame
        return not main.allowed and not main.url.startswith(("about:", "chrome-error:"))

    def _on_event(self, session: Session, method: str, params: Json) -> None:
        if params.get("frameId", params.get("frame", {}).get("id")) != self._tab.main_frame.id:
            return
        if method in ("Page.frameNavigated", "Page.frameStoppedLoading"):
            self._set_away(self._is_away())
        elif self.away and method == "Network.requestWillBeSent" and params.get("type") == "Document":
            self._set_away(not self._tab.browser.origins.allows(params["request"]["url"]))

    def _set_away(self, away: bool) -> None:
        if away != self.away:
            self.away = away
            for override in self._overrides.values():
                for session in self._targets():
                    (override.suspend if away else override.apply)(session)

    async def _undo_all(self) -> None:
        await asyncio.gather(*map(self.remove, list(self._overrides)))


@dataclass
class _Slot:
    desired: Desired | None = None


def desired(tab: Tab) -> Desired:
    slot = tab.state(_Slot)
    slot.desired = slot.desired or Desired(tab)
    return slot.desired


def is_worker(tab: Tab, session: Session) -> bool:
    return session in tab.recorder.workers


async def acknowledged(replies: Iterable[Awaitable[Any]]) -> None:
    """A frame or worker that has just gone needs no override."""
    for outcome in await asyncio.gather(*replies, return_exceptions=True):
        if isinstance(outcome, BaseException) and not isinstance(outcome, Detached | Rejected):
            raise outcome

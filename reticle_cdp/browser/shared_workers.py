"""A shared worker is no tab's child, so each session on its origin attaches to it by itself."""

from functools import partial

from ..cdp.connection import Session
from ..model.wire import Json
from .origins import origin_of
from .tab import Tab

Home = tuple[str | None, str | None]


def _home_of(info: Json) -> Home:
    return info.get("browserContextId"), origin_of(info["url"].removeprefix("blob:"))


class SharedWorkers:
    def __init__(self) -> None:
        self._workers: dict[str, Json] = {}
        self._homes: dict[Tab, Home | None] = {}
        self._joined: dict[tuple[Tab, str], Session | None] = {}

    def note_worker(self, info: Json) -> None:
        self._workers[info["targetId"]] = info
        for tab in self._homes:
            self._join(tab, info)

    def note_tab(self, tab: Tab, info: Json, allowed: bool) -> None:
        """For a tab that is attached."""
        home = _home_of(info) if allowed else None
        if home != self._homes.get(tab):
            self._part_from(tab.target_id)
        self._homes[tab] = home
        for worker in self._workers.values():
            self._join(tab, worker)

    def forget(self, target_id: str) -> None:
        """A worker or a tab has gone."""
        self._workers.pop(target_id, None)
        self._homes = {tab: home for tab, home in self._homes.items() if tab.target_id != target_id}
        self._part_from(target_id)

    def _part_from(self, target_id: str) -> None:
        for key in [key for key in self._joined if target_id in (key[0].target_id, key[1])]:
            if session := self._joined.pop(key):
                _leave(key[0], session)

    def _join(self, tab: Tab, worker: Json) -> None:
        key = tab, worker["targetId"]
        if key not in self._joined and self._homes[tab] == _home_of(worker):
            self._joined[key], attached = None, partial(self._attached, tab, worker)
            target = {"targetId": worker["targetId"], "flatten": True}
            tab.session.connection.root.send("Target.attachToTarget", target, on_reply=attached)

    def _attached(self, tab: Tab, worker: Json, reply: Json) -> None:
        key, session = (tab, worker["targetId"]), tab.session.connection.session(reply["sessionId"])
        if key in self._joined and self._joined[key] is None:
            self._joined[key] = session
            tab.take_in(session, worker)
        else:
            _leave(tab, session)


def _leave(tab: Tab, session: Session) -> None:
    session.connection.root.send("Target.detachFromTarget", {"sessionId": session.id})
    tab.let_go(session.id)

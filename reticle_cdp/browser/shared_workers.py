"""A shared worker is no tab's child, so each session on its origin attaches to it by itself."""

from functools import partial

from ..cdp.connection import Session
from ..devtools import Target
from .origins import origin_of
from .tab import Tab

Home = tuple[str | None, str | None]
"""A browser context and an origin. A tab can use the workers that have the same home."""


def _home_of(info: Target.TargetInfo) -> Home:
    return info.browser_context_id, origin_of(info.url.removeprefix("blob:"))


class SharedWorkers:
    def __init__(self) -> None:
        self._workers: dict[str, Target.TargetInfo] = {}
        self._homes: dict[Tab, Home | None] = {}
        self._joined: dict[tuple[Tab, str], Session | None] = {}

    def note_worker(self, info: Target.TargetInfo) -> None:
        self._workers[info.target_id] = info
        for tab in self._homes:
            self._join(tab, info)

    def note_tab(self, tab: Tab, info: Target.TargetInfo, allowed: bool) -> None:
        """For a tab that is attached."""
        home = _home_of(info) if allowed else None
        if home != self._homes.get(tab):
            self._leave_all(tab.target_id)
        self._homes[tab] = home
        for worker in self._workers.values():
            self._join(tab, worker)

    def forget(self, target_id: str) -> None:
        """A worker or a tab has gone."""
        self._workers.pop(target_id, None)
        self._homes = {tab: home for tab, home in self._homes.items() if tab.target_id != target_id}
        self._leave_all(target_id)

    def _leave_all(self, target_id: str) -> None:
        for key in [key for key in self._joined if target_id in (key[0].target_id, key[1])]:
            if session := self._joined.pop(key):
                _leave(key[0], session)

    def _join(self, tab: Tab, worker: Target.TargetInfo) -> None:
        key = tab, worker.target_id
        if key not in self._joined and self._homes[tab] == _home_of(worker):
            self._joined[key], attached = None, partial(self._attached, tab, worker)
            tab.connection.root.send(Target.AttachToTarget(target_id=worker.target_id, flatten=True), on_reply=attached)

    def _attached(self, tab: Tab, worker: Target.TargetInfo, reply: Target.AttachToTargetResult) -> None:
        key, session = (tab, worker.target_id), tab.connection.session(reply.session_id)
        if key in self._joined and self._joined[key] is None:
            self._joined[key] = session
            tab.add_child(session, worker)
        else:
            _leave(tab, session)


def _leave(tab: Tab, session: Session) -> None:
    session.connection.root.send(Target.DetachFromTarget(session_id=session.id))
    tab.remove_child(session.id)

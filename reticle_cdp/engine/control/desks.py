"""Every tab's desk, and which of them have a say over a call."""

from ...browser.tab import Tab
from ..call import Call, Services
from .desk import Desk


class Desks:
    """It stays empty while the panel is off."""

    def __init__(self) -> None:
        self._by_tab: dict[Tab, Desk] = {}

    def __bool__(self) -> bool:
        return bool(self._by_tab)

    def open(self, tab: Tab, services: Services) -> Desk | None:
        """A tab that a run uses for itself has no panel."""
        present = services.settings.present
        wanted = not services.browser.headless if present is None else present
        if wanted and tab.listed and not tab.closed and tab not in self._by_tab:
            self._by_tab = {other: desk for other, desk in self._by_tab.items() if not other.closed}
            self._by_tab[tab] = Desk(tab, services)
        return self._by_tab.get(tab)

    def at(self, tab: Tab | None) -> Desk | None:
        return self._by_tab.get(tab) if tab else None

    def used_by(self, call: Call) -> list[Desk]:
        """The call's own tab, and every other open one that its client has used."""
        client = call.caller.client
        return [
            desk
            for tab, desk in self._by_tab.items()
            if not tab.closed and (tab is call.session or client in desk.clients)
        ]

    def stopping(self, call: Call) -> list[Desk]:
        return [desk for desk in self.used_by(call) if desk.stops_drives]

    def watching(self, call: Call) -> Desk | None:
        """Where the call shows: in its tab, or for a run in tabs of its own, in the one that it was started from."""
        if desk := self.at(call.session):
            return desk
        if call.outer:
            return self.watching(call.outer)
        return max(self.used_by(call), key=lambda desk: desk.clients.get(call.caller.client, 0), default=None)

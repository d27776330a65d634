"""Every tab's panel controller, and which of them can stop or show a call."""

from ...browser.tab import Tab
from ..call import Call, Services
from .controller import PanelController

MOST_CLOSED = 100


class PanelControllers:
    """It stays empty while the panel is off."""

    def __init__(self) -> None:
        self._by_tab: dict[Tab, PanelController] = {}

    def __bool__(self) -> bool:
        return bool(self._by_tab)

    def open(self, tab: Tab, services: Services) -> PanelController | None:
        """A tab that a run uses for itself has no panel."""
        present = services.settings.present
        wanted = not services.browser.headless if present is None else present
        if wanted and tab.listed and not tab.closed and tab not in self._by_tab:
            kept = [one for one in self._by_tab.values() if one.tab.closed and one.outlives_tab][-MOST_CLOSED:]
            self._by_tab = {other: one for other, one in self._by_tab.items() if not other.closed or one in kept}
            self._by_tab[tab] = PanelController(tab, services, self._sharing_a_client)
        return self._by_tab.get(tab)

    def at(self, tab: Tab | None) -> PanelController | None:
        return self._by_tab.get(tab) if tab else None

    def used_by(self, call: Call) -> list[PanelController]:
        """The call's own tab, and every other that its client has used, open or closed."""
        client = call.caller.client
        return [one for tab, one in self._by_tab.items() if tab is call.session or client in one.clients]

    def stopping(self, call: Call) -> list[PanelController]:
        return [one for one in self.used_by(call) if one.stops_drives]

    def showing(self, call: Call) -> PanelController | None:
        """The panel that shows the call: its tab's, or for a run in private tabs, the one that it was started from."""
        if controller := self.at(call.session):
            return controller
        if call.outer:
            return self.showing(call.outer)
        still_open = [one for one in self.used_by(call) if not one.tab.closed]
        return max(still_open, key=lambda one: one.clients.get(call.caller.client, 0), default=None)

    def _sharing_a_client(self, own: PanelController) -> list[PanelController]:
        return [one for one in self._by_tab.values() if one is own or not own.clients.keys().isdisjoint(one.clients)]

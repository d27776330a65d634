"""Numbers a tab's popups, in the same way for a recording as for its replay."""

from ...browser.browser import Browser
from ...browser.tab import Tab


class Popups:
    """Those that open on the app from now on, and theirs in turn. One that closes keeps its number."""

    def __init__(self, browser: Browser, tab: Tab) -> None:
        self.tabs = [tab]
        """The tab itself, and then each popup at its number."""
        self._browser = browser
        browser.on_tab.append(self._note)

    def _note(self, new: Tab) -> None:
        if any(new.target_id in tab.opened for tab in self.tabs):
            self.tabs.append(new)
            self.tabs[0].wake()

    def close(self) -> None:
        if self._note in self._browser.on_tab:
            self._browser.on_tab.remove(self._note)

"""Which session a client means when it names none."""

from dataclasses import dataclass, field

from ..browser.browser import Browser
from ..browser.tab import Tab
from ..model.errors import Code, ReticleError
from ..model.support.recent import Recent
from ..model.wire import Json

MOST_CLIENTS = 256
OPEN_THE_APP = "Call reticle_navigate with the app's absolute URL, or open the app in the attached browser."


@dataclass
class Listing:
    """What features add to a tab's entry in the session list."""

    pending_marks: int = 0
    overrides: Json = field(default_factory=dict)


class Clients:
    def __init__(self, browser: Browser) -> None:
        self._browser = browser
        self._current: Recent[str, str] = Recent(MOST_CLIENTS)

    def use(self, client: str, tab: Tab) -> None:
        self._current.put(client, tab.id)

    def forget_closed(self, client: str) -> None:
        if client in self._current and not self._browser.find(self._current[client]):
            del self._current[client]

    def named(self, client: str, session_id: str) -> Tab:
        tab = self._browser.find(session_id)
        if tab is None or not tab.listed:
            raise ReticleError(
                Code.NO_SESSION, f"There is no session {session_id!r:.60}.", "List the sessions with reticle_session."
            )
        self.use(client, tab)
        return tab

    def implied(self, client: str) -> Tab:
        """A client is never moved from a tab that closed to another: its next click would land in the wrong app."""
        if client in self._current:
            if tab := self._browser.find(self._current[client]):
                return tab
            recovery = "List the sessions, name one with sessionId, or navigate to an absolute URL."
            raise ReticleError(Code.SESSION_GONE, f"The tab of session {self._current[client]} has closed.", recovery)
        tabs = self._browser.sessions()
        tabs = [tab for tab in tabs if tab.main_frame.allowed] or tabs
        if not tabs:
            raise ReticleError(Code.NO_SESSION, "No tab is open on an allowed origin.", OPEN_THE_APP)
        if len(tabs) > 1:
            listed = ", ".join(f"{tab.id} ({tab.url:.80})" for tab in tabs[:20])
            raise ReticleError(
                Code.AMBIGUOUS_SESSION, f"There are {len(tabs)} sessions: {listed}.", "Name one with sessionId."
            )
        self.use(client, tabs[0])
        return tabs[0]

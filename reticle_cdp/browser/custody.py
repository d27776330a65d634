"""Who took a tab off the allowed origins. One that the person took is theirs, and nothing is done in it."""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

from ..capture.journal import Journal
from ..cdp.connection import Session
from ..devtools import Network, Page
from .frame_tree import FrameTree

_Step = Page.FrameRequestedNavigation | Page.FrameStartedNavigating | Page.FrameNavigated | Network.RequestWillBeSent
MOST_ASKED = 8


class Custody:
    def __init__(self, tree: FrameTree, journal: Journal) -> None:
        self._tree, self._journal = tree, journal
        self.taken = False
        self.navigating = False
        """A navigation of ours is under way."""
        self._away = False
        self._asked: deque[str] = deque(maxlen=MOST_ASKED)
        """The URLs that the page has asked for. Some bring no document, as with a download."""
        self._started: str | None = None
        self._used_while_away = self._reloading = False

    @property
    def _page_asked(self) -> bool:
        """The page itself asked for the next document, so the address bar, a bookmark or Back did not."""
        return bool(self._asked) if self._started is None else self._started in self._asked

    @contextmanager
    def navigation(self) -> Iterator[None]:
        self.navigating = True
        try:
            yield
        finally:
            self.navigating = False

    def on_event(self, session: Session, event: _Step) -> None:
        """Must hear each event after the frame tree has."""
        main = self._tree.main
        match event:
            case Page.FrameRequestedNavigation(frame_id=main.id, disposition="currentTab"):
                self._asked.append(event.url.partition("#")[0])
            case Page.FrameStartedNavigating(frame_id=main.id) if "samedocument" not in event.navigation_type.lower():
                self._started = event.url.partition("#")[0]
                self._reloading = event.navigation_type.startswith("reload")
            case Network.RequestWillBeSent(frame_id=main.id, type="Document") if self._away:
                # We hear no input on another origin, but the browser says whether some led to a request.
                self._used_while_away |= bool(event.has_user_gesture)
            case Page.FrameNavigated() if event.frame.id == main.id:
                if self._reloading and self._journal.acting and not (self._page_asked or self.navigating):
                    self._journal.note_input(mingled=True)
                by_person = self._used_while_away or self._journal.person_acted_last or not self._page_asked
                self._away = not (main.allowed or self._tree.failed_url)
                self.taken = self._away and not self.navigating and (self.taken or by_person)
                self._started, self._used_while_away = None, False
                self._asked.clear()

"""A development server's talk with the page. It tells us when an edit is applied, and is no evidence about the app."""

import re
import time
from collections import deque
from dataclasses import dataclass, field
from typing import Any

from ...capture.ring import Ring
from ...cdp.connection import Session
from ...model.wire import Json
from ..sourcemaps import forget_maps
from ..tab import Tab
from .page_code import CodeTracker

MOST_CHANNELS = 50
_CHANNEL_URL = re.compile(r"/_next/(?:webpack-)?hmr|/__webpack_hmr|/sockjs-node|/livereload|/browser-sync/")
# For a socket that opened before we attached, or one at a path that an app might use too.
_CHANNEL_TALK = re.compile(
    r'\{"type":"(?:update","updates":\[\{"type":"(?:js|css)-update"|full-reload"|custom","event":"(?:vite:|file-changed)'
    r'|hot"\}|liveReload"\}|hash","data":"[0-9a-f]{16})'
    r'|\{"(?:type|action)":"(?:turbopack-|serverComponentChanges"|isrManifest"|(?:built|sync)","hash":)'
)
_NEXT_EDIT = re.compile(r'\{"(?:type|action)":"(?:serverComponentChanges"|turbopack-message".*?"entries":\{")')
_VITE_EDIT = re.compile(r"[?&]t=\d{13}\b")
# The chunk named `webpack` holds only the build's hash, which also changes when a route is first compiled.
_WEBPACK_EDIT = re.compile(r"/(?!webpack\.)[^/]+\.hot-update\.m?js(?:\?|$)")
_CHATTER = re.compile(r"\[(?:vite|HMR|WDS|Fast Refresh|webpack-dev-server)\] ")
_LOST_CONNECTION = re.compile(r"\S+ (?:failed to connect|disconnected)", re.IGNORECASE)
_MESSAGE_TYPE = re.compile(r'\{(?:"name":"[^"]*",)?"(?:type|action)":"([\w-]+)"')
_HAS_ERRORS = re.compile(r'^\{"type":"errors"|"errors":\[[^\]]')
_UPDATE_REFUSED = re.compile(r"couldn't be hot updated|Cannot apply update|Ignored an update|Failed to reload")
_BUILD_BEGINS = ("building", "invalid")
_BUILD_ENDS = ("built", "sync", "ok", "still-ok", "warnings", "errors")
_UPDATES = ("update", "full-reload", "serverComponentChanges", "serverOnlyChanges", "reloadPage", "static-changed")


@dataclass
class HotUpdates:
    """What the dev server has told the tab. Times are seconds since the epoch, to compare with those of files."""

    present: bool = False
    """The current page has tried to open a channel."""
    connected: dict[str, float] = field(default_factory=dict)
    """The page's open channels, each with the time since which it has been."""
    lost_at: float = 0
    building: bool = False
    built_at: float = 0
    failed: bool = False
    """The last build had errors."""
    refused_at: float = 0
    """When the page last said that it could not apply an update."""
    updated_at: float = 0
    """When it last sent new code."""
    active_at: float = 0

    def hear(self, text: str, now: float) -> None:
        kind = found[1] if (found := _MESSAGE_TYPE.match(text)) else ""
        if kind in _BUILD_BEGINS:
            self.building = True
        elif kind in _BUILD_ENDS:
            self.building, self.failed = False, bool(_HAS_ERRORS.search(text))
            # `sync` greets a new connection, and says nothing of an edit.
            self.built_at = self.built_at if kind == "sync" else now
        elif kind == "custom" and '"event":"file-changed"' in text[:50]:  # Vue's plugin may then send no update.
            self.built_at = now
        elif kind in _UPDATES or (kind == "turbopack-message" and '"type":"partial"' in text):
            self.updated_at = now
        else:
            return
        self.active_at = now

    def lose(self, channel: str, now: float) -> None:
        if self.connected.pop(channel, None) is not None and not self.connected:
            self.lost_at, self.building = now, False

    def begin_page(self) -> None:
        self.present = self.building = self.failed = False
        self.connected, self.lost_at, self.refused_at = {}, 0, 0


class _DevServer:
    def __init__(self, tab: Tab) -> None:
        self._tab, self._journal = tab, tab.journal
        self._updates, self._code = tab.state(HotUpdates), tab.state(CodeTracker)
        self._channels: deque[str] = deque(maxlen=MOST_CHANNELS)
        # Vite tells every page of an edit; only one that runs the module fetches it again.
        self._vite_has_spoken = False
        self._handlers = {
            "Network.webSocketCreated": lambda params: self._opened(params["requestId"], params["url"]),
            "Network.webSocketWillSendHandshakeRequest": self._handshake,
            "Network.webSocketFrameReceived": self._frame,
            "Network.webSocketFrameSent": self._frame,
            "Network.webSocketClosed": self._closed,
            "Network.loadingFinished": self._closed,
            "Network.loadingFailed": self._closed,
            "Page.frameNavigated": self._navigated,
            "Network.eventSourceMessageReceived": lambda params: self._message(params["requestId"], params["data"]),
            "Network.requestWillBeSent": self._request,
            "Runtime.consoleAPICalled": self._console,
        }
        self._before = 0

    def on_event(self, session: Session, method: str, params: Json) -> None:
        self._code.on_event(self._tab, session, method, params)
        if handler := self._handlers.get(method):
            handler(params)
        self._before = self._journal.cursor

    def _opened(self, channel: str, url: str) -> None:
        if _CHANNEL_URL.search(url):
            self._channels.append(channel)
            self._updates.present |= "hmr" in url or "sockjs" in url

    def _closed(self, params: Json) -> None:
        self._updates.lose(params["requestId"], time.time())

    def _navigated(self, params: Json) -> None:
        if params["frame"]["id"] == self._tab.main_frame.id:
            self._updates.begin_page()

    def _handshake(self, params: Json) -> None:
        if "vite-hmr" in params["request"]["headers"].values():
            self._channels.append(params["requestId"])

    def _frame(self, params: Json) -> None:
        self._message(params["requestId"], params["response"]["payloadData"])

    def _message(self, channel: str, text: str) -> None:
        if channel not in self._channels:
            if not _CHANNEL_TALK.match(text):
                return
            self._channels.append(channel)
        if self._strike_newest(self._journal.messages):
            self._updates.present |= _MESSAGE_TYPE.match(text) is not None
            self._updates.connected.setdefault(channel, time.time())
            self._updates.hear(text, time.time())
            self._vite_has_spoken |= text.startswith('{"type":"update"')
            if _NEXT_EDIT.match(text):
                self._edited()

    def _request(self, params: Json) -> None:
        url = params["request"]["url"]
        if params.get("type") == "EventSource":
            self._opened(params["requestId"], url)
        elif params.get("type") == "Document":
            self._vite_has_spoken = False
        elif params.get("type") in ("Script", "Stylesheet") and self._tab.browser.origins.allows(url):
            by_vite = self._vite_has_spoken and _VITE_EDIT.search(url)
            if by_vite or _WEBPACK_EDIT.search(url):
                self._updates.updated_at = time.time()
                self._edited()

    def _console(self, params: Json) -> None:
        # Vite's client gives its tag as an argument of its own.
        text = " ".join(str(argument.get("value", ""))[:200] for argument in params["args"][:2])
        if not _CHATTER.match(text):
            return
        # An edit's new scripts run after the first sign of it, and before the last line about it.
        forget_maps(self._tab)
        self._updates.active_at = time.time()
        if _UPDATE_REFUSED.search(text):
            self._updates.refused_at = time.time()
        if params["type"] != "error":
            self._strike_newest(self._journal.logs)
        elif _LOST_CONNECTION.match(text):  # Its other errors are the app's: code that does not compile.
            self._strike_newest(self._journal.errors)

    def _strike_newest(self, ring: Ring[Any]) -> bool:
        """Take back what the recorder has made of this event."""
        return ring.take_back(max(self._before, self._journal.cursor - 1))

    def _edited(self) -> None:
        self._vite_has_spoken = False
        self._journal.edited = self._journal.tick()
        forget_maps(self._tab)


def follow_dev_server(tab: Tab) -> None:
    tab.listeners.append(_DevServer(tab).on_event)

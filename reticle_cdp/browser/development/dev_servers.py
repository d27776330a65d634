"""Follows a development server's messages to learn when an edit is applied, and keeps them out of the evidence."""

import re
import time
from collections import deque
from dataclasses import dataclass, field
from typing import Any

from ...capture.ring import Ring
from ...cdp.connection import Session
from ...devtools import Network, Page, Runtime
from ..sourcemaps import forget_maps
from ..tab import Tab
from .page_code import CodeTracker

MOST_CHANNELS = 50
_CHANNEL_URL = re.compile(r"/_next/(?:webpack-)?hmr|/__webpack_hmr|/sockjs-node|/livereload|/browser-sync/")
# For a socket that opened before we attached, or one at a path that an app might use too.
_CHANNEL_MESSAGE = re.compile(
    r'\{"type":"(?:update","updates":\[\{"type":"(?:js|css)-update"|full-reload"|custom","event":"(?:vite:|file-changed)'
    r'|hot"\}|liveReload"\}|hash","data":"[0-9a-f]{16})'
    r'|\{"(?:type|action)":"(?:turbopack-|serverComponentChanges"|isrManifest"|(?:built|sync)","hash":)'
)
_NEXT_EDIT = re.compile(r'\{"(?:type|action)":"(?:serverComponentChanges"|turbopack-message".*?"entries":\{")')
_VITE_EDIT = re.compile(r"[?&]t=\d{13}\b")
# The chunk named `webpack` holds only the build's hash, which also changes when a route is first compiled.
_WEBPACK_EDIT = re.compile(r"/(?!webpack\.)[^/]+\.hot-update\.m?js(?:\?|$)")
_CLIENT_LOG = re.compile(r"\[(?:vite|HMR|WDS|Fast Refresh|webpack-dev-server)\] ", re.IGNORECASE)
_LOST_CONNECTION = re.compile(r"\S+ (?:failed to connect|disconnected)", re.IGNORECASE)
_MESSAGE_TYPE = re.compile(r'\{(?:"name":"[^"]*",)?"(?:type|action)":"([\w-]+)"')
_HAS_ERRORS = re.compile(r'^\{"type":"errors"|"errors":\[[^\]]')
_UPDATE_REFUSED = re.compile(r"couldn't be hot updated|Cannot apply update|Ignored an update|Failed to reload")
_BUILD_BEGINS = ("building", "invalid")
_BUILD_ENDS = ("built", "sync", "ok", "still-ok", "warnings", "errors")
_UPDATES = ("update", "full-reload", "serverComponentChanges", "serverOnlyChanges", "reloadPage", "static-changed")
_Event = (
    Network.RequestWillBeSent | Network.LoadingFinished | Network.LoadingFailed | Network.EventSourceMessageReceived
    | Network.WebSocketCreated | Network.WebSocketWillSendHandshakeRequest | Network.WebSocketClosed
    | Network.WebSocketFrameReceived | Network.WebSocketFrameSent | Page.FrameNavigated | Runtime.ConsoleAPICalled
    | Runtime.ExecutionContextCreated  # The first event after we attach, from which the page's code is dated.
)  # fmt: skip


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
        self._vite_sent_update = False

    def on_event(self, session: Session, event: _Event) -> None:
        self._code.on_event(self._tab, event)
        match event:
            case Runtime.ConsoleAPICalled():
                self._console(event)
            case Network.RequestWillBeSent():
                self._request(event)
            case Network.WebSocketCreated():
                self._opened(event.request_id, event.url)
            case Network.WebSocketWillSendHandshakeRequest() if "vite-hmr" in event.request.headers.values():
                self._channels.append(event.request_id)
            case Network.WebSocketFrameReceived() | Network.WebSocketFrameSent():
                self._message(event, event.request_id, event.response.payload_data)
            case Network.EventSourceMessageReceived():
                self._message(event, event.request_id, event.data)
            case Network.WebSocketClosed() | Network.LoadingFinished() | Network.LoadingFailed():
                self._updates.lose(event.request_id, time.time())
            case Page.FrameNavigated() if event.frame.id == self._tab.main_frame.id:
                self._updates.begin_page()

    def _opened(self, channel: str, url: str) -> None:
        if _CHANNEL_URL.search(url):
            self._channels.append(channel)
            self._updates.present |= "hmr" in url or "sockjs" in url

    def _message(self, event: object, channel: str, text: str) -> None:
        if channel not in self._channels:
            if not _CHANNEL_MESSAGE.match(text):
                return
            self._channels.append(channel)
        if self._unrecord(event, self._journal.messages):
            self._updates.present |= _MESSAGE_TYPE.match(text) is not None
            self._updates.connected.setdefault(channel, time.time())
            self._updates.hear(text, time.time())
            self._vite_sent_update |= text.startswith('{"type":"update"')
            if _NEXT_EDIT.match(text):
                self._edited()

    def _request(self, event: Network.RequestWillBeSent) -> None:
        url = event.request.url
        if event.type == "EventSource":
            self._opened(event.request_id, url)
        elif event.type == "Document":
            self._vite_sent_update = False
        elif event.type in ("Script", "Stylesheet") and self._tab.origins.allows(url):
            by_vite = self._vite_sent_update and _VITE_EDIT.search(url)
            if by_vite or _WEBPACK_EDIT.search(url):
                self._updates.updated_at = time.time()
                self._edited()

    def _console(self, event: Runtime.ConsoleAPICalled) -> None:
        # Vite's client gives its tag as an argument of its own.
        text = " ".join(str(argument.value or "")[:200] for argument in event.args[:2])
        if not _CLIENT_LOG.match(text):
            return
        # An edit's new scripts run after the first sign of it, and before the last line about it.
        forget_maps(self._tab)
        self._updates.active_at = time.time()
        if _UPDATE_REFUSED.search(text):
            self._updates.refused_at = time.time()
        if event.type != "error":
            self._unrecord(event, self._journal.logs)
        elif _LOST_CONNECTION.match(text):  # Its other errors are the app's: code that does not compile.
            self._unrecord(event, self._journal.errors)

    def _unrecord(self, event: object, ring: Ring[Any]) -> bool:
        """Take back what the recorder has made of this event."""
        return self._tab.recorder.last_recorded is event and ring.take_back(self._journal.cursor - 1)

    def _edited(self) -> None:
        self._vite_sent_update = False
        self._journal.edited = self._journal.tick()
        forget_maps(self._tab)


def follow_dev_server(tab: Tab) -> None:
    tab.listen(_DevServer(tab).on_event)

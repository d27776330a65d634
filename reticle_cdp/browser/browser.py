"""The connection to one browser, and the tabs of it that are sessions."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from tempfile import TemporaryDirectory
from typing import Literal
from urllib.parse import urlsplit

import structlog
from msgspec import Raw
from websockets.exceptions import WebSocketException

from ..capture.redact import Redactor
from ..cdp import endpoint
from ..cdp.connection import CdpError, Connection, Session, parse
from ..cdp.launch import Launched, launch
from ..cdp.versions import BrowserTooOld, supported_version
from ..model.daemon.settings import Settings
from ..model.errors import Code, ReticleError
from ..model.wire import Json
from .frame import Slots
from .network.downloads import accept_downloads, hear_downloads, on_download_event
from .origins import Origins
from .shared_workers import SharedWorkers
from .tab import Tab

# Tabs beyond these are attached on first use, so a hundred idle ones cost nothing. One that comes to the app while we
# look on is likelier to be used than one that was left there.
MOST_TABS_FOUND, MOST_TABS_WATCHED = 8, 24
# Chrome may be asking the person to approve the connection.
APPROVAL_SECONDS = 50.0
CLOSING_SECONDS = 3.0
_PAGES = [{"type": "page"}]
_DISCOVERED = [*_PAGES, {"type": "shared_worker"}]

log = structlog.get_logger()


class Browser:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.origins = Origins.of(settings)
        self.state = Slots()
        self.redactor = Redactor()
        self.tabs: dict[str, Tab] = {}
        """By target id."""
        self.product = ""
        self.headless = True
        self.on_tab: list[Callable[[Tab], None]] = []
        """Called for each new session."""
        self._connection: Connection | None = None
        self._launched: Launched | None = None
        self._connecting: asyncio.Task[None] | None = None
        self._hearing: asyncio.Task[None] | None = None
        self._private_contexts: dict[str, TemporaryDirectory[str]] = {}
        """Each with the folder for its downloads."""
        self._loading_popups: set[str] = set()
        self._closing: dict[str, asyncio.Event] = {}
        self._default_context: str | None = None
        self._numbers = count(1)
        self._most_eager = MOST_TABS_FOUND
        self._shared_workers = SharedWorkers()

    @property
    def connected(self) -> bool:
        return self._connection is not None and self._connection.root.open

    @property
    def connection(self) -> Connection:
        if self._connection is None or not self.connected:
            raise ReticleError(
                Code.NO_BROWSER, "The browser went away.", "Start it again; the daemon reconnects by itself."
            )
        return self._connection

    @property
    def mode(self) -> Literal["attached", "headless", "headed"]:
        return "attached" if self._launched is None else "headless" if self.headless else "headed"

    def sessions(self) -> list[Tab]:
        return [tab for tab in self.tabs.values() if tab.listed]

    def find(self, session_id: str) -> Tab | None:
        return next((tab for tab in self.tabs.values() if tab.id == session_id), None)

    def is_loading_popup(self, target_id: str) -> bool:
        return target_id in self._loading_popups

    async def connect(self, *, may_launch: bool) -> None:
        """Connect, unless we are. With no browser named and none found, one is launched only if `may_launch`."""
        if self._connecting and not self._connecting.done():
            await asyncio.shield(self._connecting)
        if not self.connected:
            if self._connecting is None or self._connecting.done():
                self._connecting = asyncio.create_task(self._connect(may_launch))
                self._connecting.add_done_callback(lambda done: done.cancelled() or done.exception())
            await asyncio.shield(self._connecting)

    async def _connect(self, may_launch: bool) -> None:
        await self._close_launched()
        settings = self.settings
        url = (
            await endpoint.resolve(settings.cdp)
            if settings.cdp
            else None
            if settings.launch
            else await endpoint.discover()
        )
        if url is None and not (may_launch or settings.launch):
            return
        if url is None:
            self._launched = await launch(settings.browser, headed=settings.headed)
            url = self._launched.url
        self.origins.own_ports.update(filter(None, (urlsplit(address).port for address in (url, settings.cdp or ""))))
        try:
            await self._greet(await Connection.open(url, APPROVAL_SECONDS))
        except BrowserTooOld:
            await self._close_launched()
            raise
        except (OSError, WebSocketException, CdpError) as error:
            recovery = "Check that it runs with remote debugging on, and allow the connection if it asks."
            raise ReticleError(
                Code.NO_BROWSER, f"The browser at {urlsplit(url).netloc} refused us ({type(error).__name__}).", recovery
            ) from None
        log.info("browser_connected", product=self.product, mode=self.mode)

    async def _greet(self, connection: Connection) -> None:
        def note_contexts(reply: Json) -> None:
            self._default_context = reply.get("defaultBrowserContextId")

        version = await supported_version(connection)
        self._connection, self._most_eager, self._shared_workers = connection, MOST_TABS_FOUND, SharedWorkers()
        connection.root.listener, connection.on_close = self._on_event, self._on_close
        connection.root.send("Target.getBrowserContexts", on_reply=note_contexts)
        await connection.root.send("Target.setDiscoverTargets", {"discover": True, "filter": _DISCOVERED})
        self._hearing = asyncio.create_task(hear_downloads(connection.root))
        self._most_eager = MOST_TABS_WATCHED
        self.product, self.headless = version["product"], "Headless" in version["userAgent"]

    def _on_event(self, session: Session, method: str, raw: Raw) -> None:
        params = parse(raw)
        if method in ("Target.targetCreated", "Target.targetInfoChanged"):
            self._note(params["targetInfo"], is_new=method == "Target.targetCreated")
        elif method == "Target.targetDestroyed":
            self._forget(params["targetId"])
            if gone := self._closing.get(params["targetId"]):
                gone.set()
            for opener in self.tabs.values():
                opener.popups.pop(params["targetId"], None)
        elif method in ("Browser.downloadWillBegin", "Browser.downloadProgress"):
            on_download_event(self, method, params)
        elif method == "Target.detachedFromTarget":
            for tab in [tab for tab in self.tabs.values() if tab.attached and tab.session.id == params["sessionId"]]:
                self._forget(tab.target_id)

    def _note(self, info: Json, is_new: bool = False) -> None:
        if info["type"] == "shared_worker":
            self._shared_workers.note_worker(info)
        if info["type"] != "page" or info.get("subtype") or info["targetId"] in self._closing:
            return
        target_id, allowed = info["targetId"], self.origins.allows(info["url"])
        opener = self.tabs.get(info.get("openerId", ""))
        if opener and is_new:
            opener.popups[target_id] = opener.journal.tick()
            self._loading_popups.add(target_id)
        if info["url"] not in ("", "about:blank"):
            self._loading_popups.discard(target_id)
        tab = self.tabs.get(target_id)
        private = info.get("browserContextId") in self._private_contexts
        if tab is None and allowed and (self.settings.adopt_tabs or opener):
            tab = self._register(info, listed=opener.listed if opener else not private)
            ours = opener or private or self._default_context in (None, tab.context_id)
            if ours and (opener or sum(other.attached for other in self.tabs.values()) < self._most_eager):
                tab.start_attaching()
        if tab and allowed:
            tab.title = info["title"]
        if tab and tab.attached:
            self._shared_workers.note_tab(tab, info, allowed)
        if tab and not tab.attached and tab.last_app_url:
            if allowed:
                tab.main_frame.url = tab.last_app_url = info["url"]
            else:
                self._forget(target_id)
        if opener:
            opener.wake()

    def _register(self, info: Json, listed: bool) -> Tab:
        tab = self.tabs[info["targetId"]] = Tab(self, f"s{next(self._numbers)}", info)
        tab.listed = listed
        for announce in self.on_tab:
            announce(tab)
        return tab

    def _forget(self, target_id: str) -> None:
        self._loading_popups.discard(target_id)
        self._shared_workers.forget(target_id)
        if tab := self.tabs.pop(target_id, None):
            tab.mark_closed()

    def _on_close(self) -> None:
        while self._private_contexts:
            self._private_contexts.popitem()[1].cleanup()
        for target_id in list(self.tabs):
            self._forget(target_id)

    async def refresh(self) -> None:
        """The browser announces a new title late, or not at all."""
        if self.connected:
            await self.connection.root.send("Target.getTargets", {"filter": _PAGES}, on_reply=self._note_all)

    def _note_all(self, reply: Json) -> None:
        for info in reply["targetInfos"]:
            if info["targetId"] in self.tabs:
                self._note(info)

    async def open_context(self) -> str:
        """An isolated context, which the browser discards by itself if we go away."""
        await self.connect(may_launch=True)
        reply = await self.connection.root.send("Target.createBrowserContext", {"disposeOnDetach": True})
        context_id: str = reply["browserContextId"]
        self._private_contexts[context_id] = accept_downloads(self.connection.root, context_id)
        return context_id

    async def close_context(self, context_id: str) -> None:
        if downloads := self._private_contexts.pop(context_id, None):
            downloads.cleanup()
        for tab in [tab for tab in self.tabs.values() if tab.context_id == context_id]:
            self._forget(tab.target_id)
        if self.connected:
            with suppress(CdpError):
                await self.connection.root.send("Target.disposeBrowserContext", {"browserContextId": context_id})

    async def open_tab(self, context_id: str | None = None, *, listed: bool = True) -> Tab:
        """A blank tab, attached before its first load so that all of that load is observed."""
        await self.connect(may_launch=True)
        where = {"browserContextId": context_id} if context_id else {}
        reply = await self.connection.root.send("Target.createTarget", {"url": "about:blank", **where}, timeout=30)
        tab = self._register({**reply, **where, "url": "about:blank"}, listed)
        try:
            await tab.ready()
        except ReticleError:
            await self.close_tab(tab)
            raise
        return tab

    async def close_tab(self, tab: Tab) -> None:
        """The browser agrees at once and closes it later; until then it could be taken for a session again."""
        self._forget(tab.target_id)
        gone = self._closing[tab.target_id] = asyncio.Event()
        try:
            if self.connected:
                with suppress(CdpError, TimeoutError):
                    await self.connection.root.send("Target.closeTarget", {"targetId": tab.target_id})
                    await asyncio.wait_for(gone.wait(), CLOSING_SECONDS)
        finally:
            self._closing.pop(tab.target_id, None)

    async def close(self) -> None:
        """Detach. Only a browser that we launched is closed."""
        if self._connecting:
            self._connecting.cancel()
            await asyncio.wait([self._connecting])
        if self._connection:
            if self._launched is None:
                await asyncio.gather(*(tab.detach() for tab in self.tabs.values() if tab.attached))
            await self._connection.close()
        await self._close_launched()

    async def _close_launched(self) -> None:
        launched, self._launched = self._launched, None
        if launched:
            await launched.close()

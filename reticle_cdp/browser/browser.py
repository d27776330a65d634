"""The connection to one browser, and the tabs of it that are sessions."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from tempfile import TemporaryDirectory
from typing import Literal
from urllib.parse import urlsplit

import structlog

from ..capture.redact import Redactor
from ..cdp.choosing import Chooser, awaiting_approval, unreachable
from ..cdp.connection import CdpError, Connection, Session, may_go_unawaited
from ..cdp.events import Listeners
from ..cdp.versions import BrowserTooOld, supported_version
from ..devtools import Target
from ..model.daemon.settings import Settings
from ..model.errors import ReticleError, no_browser
from .frame import Slots
from .network.downloads import DownloadEvent, accept_downloads, enable_download_events, record_download
from .origins import Origins, origin_of
from .shared_workers import SharedWorkers
from .tab import Popup, Tab

# Tabs beyond these are attached on first use, so a hundred idle ones cost nothing. The limit is higher for tabs that
# reach the app after we connect, since they are likelier to be used.
MOST_TABS_FOUND, MOST_TABS_WATCHED = 8, 24
# How long one call waits for the person to approve the connection. The prompt itself has no limit.
APPROVAL_SECONDS = 45.0
CLOSING_SECONDS = 3.0
SUCCESSION_SECONDS = 0.5
_PAGES = [Target.FilterEntry(type="page")]
_DISCOVERED = [*_PAGES, Target.FilterEntry(type="shared_worker")]
_TargetEvent = Target.TargetCreated | Target.TargetInfoChanged | Target.TargetDestroyed | Target.DetachedFromTarget

log = structlog.get_logger()


class Browser:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.origins = Origins.of(settings)
        self.chooser = Chooser(settings)
        self.state = Slots()
        self.redactor = Redactor()
        self.tabs: dict[str, Tab] = {}
        """By target id."""
        self.product = ""
        self.headless = True
        self.on_tab: list[Callable[[Tab], object]] = []
        """Called for each new session."""
        self.on_target: list[Callable[[Target.TargetInfo], None]] = []
        """Called for each page or shared worker that is created or changes, in any context."""
        self._connection: Connection | None = None
        self._connecting: asyncio.Task[None] | None = None
        self._enabling_downloads: asyncio.Task[None] | None = None
        self._private_contexts: dict[str, TemporaryDirectory[str]] = {}
        """Each with the folder for its downloads."""
        self._closing: dict[str, asyncio.Event] = {}
        self._default_context: str | None = None
        self._titled: Tab | None = None
        """A tab that has just appeared with its title already, which a tab that is loading does not."""
        self._numbers = count(1)
        self._most_eager = MOST_TABS_FOUND
        self._shared_workers = SharedWorkers()

    @property
    def connected(self) -> bool:
        return self._connection is not None and self._connection.root.open

    @property
    def connection(self) -> Connection:
        if self._connection is None or not self.connected:
            raise no_browser("The browser went away.", "Start it again; the daemon reconnects by itself.")
        return self._connection

    @property
    def mode(self) -> Literal["attached", "headless", "headed"]:
        return "attached" if self.chooser.launched is None else "headless" if self.headless else "headed"

    @property
    def shared(self) -> bool:
        """A person may be using it for other things."""
        return self.mode == "attached" and not self.headless

    def sessions(self) -> list[Tab]:
        return [tab for tab in self.tabs.values() if tab.listed]

    def find(self, session_id: str) -> Tab | None:
        return next((tab for tab in self.tabs.values() if tab.id == session_id), None)

    async def connect(self, *, may_launch: bool) -> None:
        """Connect, unless we are. With no browser named and none found, one is launched only if `may_launch`."""
        if self._connecting and not self._connecting.done():
            await self._outcome_of(self._connecting)
        if not self.connected:
            if self._connecting is None or self._connecting.done():
                self._connecting = asyncio.create_task(self._connect(may_launch))
                self._connecting.add_done_callback(may_go_unawaited)
            await self._outcome_of(self._connecting)

    async def _outcome_of(self, connecting: "asyncio.Task[None]") -> None:
        while not (await asyncio.wait([connecting], timeout=APPROVAL_SECONDS))[0]:
            if self.chooser.approval == "waiting":
                raise awaiting_approval()
        connecting.result()

    async def _connect(self, may_launch: bool) -> None:
        if (connection := await self.chooser.open(may_launch)) is None:
            return
        addresses = connection.url, self.settings.cdp or ""
        self.origins.own_ports.update(filter(None, (urlsplit(address).port for address in addresses)))
        try:
            await self._set_up(connection)
        except BrowserTooOld:
            await self.chooser.close_launched()
            raise
        except CdpError as error:
            raise unreachable(connection.url, error) from None
        log.info("browser_connected", product=self.product, mode=self.mode)

    async def give_way(self) -> None:
        """Leave a stand-in browser for the one that `open` has started, unless work is under way in it."""
        if not await self.chooser.is_superseded() or self._private_contexts:
            return
        if not any(tab.drive_lock.locked() for tab in self.tabs.values()):
            if self._connection and self.chooser.standing_in:
                await self._connection.close()
            await self.connect(may_launch=False)

    async def _set_up(self, connection: Connection) -> None:
        def note_contexts(reply: Target.GetBrowserContextsResult) -> None:
            self._default_context = reply.default_browser_context_id

        version, root, listeners = await supported_version(connection), connection.root, Listeners()
        self._connection, self._most_eager, self._shared_workers = connection, MOST_TABS_FOUND, SharedWorkers()
        listeners.add(self._on_target)
        listeners.add(self._on_download)
        root.listener, root.on_bug, connection.on_close = listeners.dispatch, self._on_bug, self._on_close
        root.send(Target.GetBrowserContexts(), on_reply=note_contexts)
        await root.send(Target.SetDiscoverTargets(discover=True, filter=_DISCOVERED))
        self._enabling_downloads = asyncio.create_task(enable_download_events(root))
        self._most_eager = MOST_TABS_WATCHED
        self.product, self.headless = version.product, "Headless" in version.user_agent

    def _on_target(self, session: Session, event: _TargetEvent) -> None:
        match event:
            case Target.TargetCreated() | Target.TargetInfoChanged():
                self._note(event.target_info, is_new=isinstance(event, Target.TargetCreated))
            case Target.TargetDestroyed():
                self._forget(event.target_id)
                if gone := self._closing.get(event.target_id):
                    gone.set()
                for opener in self.tabs.values():
                    opener.opened.pop(event.target_id, None)
            case Target.DetachedFromTarget():
                for tab in [tab for tab in self.tabs.values() if tab.attached and tab.session.id == event.session_id]:
                    self._forget(tab.target_id)

    def _on_download(self, session: Session, event: DownloadEvent) -> None:
        for tab in self.tabs.values():
            record_download(tab, event)

    def _on_bug(self) -> None:
        """What was lost may have been about any tab."""
        for tab in self.tabs.values():
            tab.note_bug()

    def _note(self, info: Target.TargetInfo, is_new: bool = False) -> None:
        for announce in self.on_target:
            announce(info)
        if info.type == "shared_worker":
            self._shared_workers.note_worker(info)
        if info.type != "page" or info.subtype or info.target_id in self._closing:
            return
        target_id, allowed = info.target_id, self.origins.allows(info.url)
        opener = self.tabs.get(info.opener_id or "")
        if opener and is_new:
            opener.opened[target_id] = Popup(opener.journal.tick())
        for popup in self._as_popup(target_id):
            popup.loading &= info.url in ("", "about:blank")
            popup.elsewhere = None if allowed else origin_of(info.url)
        tab = self.tabs.get(target_id)
        private = info.browser_context_id in self._private_contexts
        if tab is None and allowed and (self.settings.adopt_tabs or opener):
            tab = self._register(target_id, info.browser_context_id, info.url, opener.listed if opener else not private)
            if is_new and info.title and self._most_eager == MOST_TABS_WATCHED:
                self._titled = tab
                asyncio.get_running_loop().call_later(SUCCESSION_SECONDS, setattr, self, "_titled", None)
            ours = opener or private or self._default_context in (None, tab.context_id)
            if ours and (opener or sum(other.attached for other in self.tabs.values()) < self._most_eager):
                tab.start_attaching()
        if tab and allowed:
            tab.title = info.title
        if tab and tab.attached:
            self._shared_workers.note_tab(tab, info, allowed)
        if tab and not tab.attached and tab.last_app_url:
            if allowed:
                tab.main_frame.url = tab.last_app_url = info.url
            else:
                self._forget(target_id)
        if opener:
            opener.wake()

    def _as_popup(self, target_id: str) -> list[Popup]:
        """Its opener's record of it, if it has one."""
        return [tab.opened[target_id] for tab in self.tabs.values() if target_id in tab.opened]

    def _register(self, target_id: str, context_id: str | None, url: str, listed: bool) -> Tab:
        tab = Tab(f"s{next(self._numbers)}", target_id, context_id, url, self.connection, self.origins, self.redactor)
        self.tabs[target_id], tab.listed = tab, listed
        for popup in self._as_popup(target_id):
            popup.session_id = tab.id
        for announce in self.on_tab:
            announce(tab)
        return tab

    def _forget(self, target_id: str) -> None:
        for popup in self._as_popup(target_id):
            popup.loading, popup.session_id = False, None
        self._shared_workers.forget(target_id)
        if tab := self.tabs.pop(target_id, None):
            tab.mark_closed()
            # To discard a tab, the browser makes another target with the same URL and title, and then ends this one.
            heir, self._titled = self._titled, None
            if heir and heir is not tab and heir.url == tab.url and tab.context_id in (None, heir.context_id):
                heir.id = tab.id

    def _on_close(self) -> None:
        while self._private_contexts:
            self._private_contexts.popitem()[1].cleanup()
        for target_id in list(self.tabs):
            self._forget(target_id)

    async def refresh(self) -> None:
        """The browser announces a new title late, or not at all."""
        if self.connected:
            await self.connection.root.send(Target.GetTargets(filter=_PAGES), on_reply=self._note_all)

    def _note_all(self, reply: Target.GetTargetsResult) -> None:
        for info in reply.target_infos:
            if info.target_id in self.tabs:
                self._note(info)

    async def open_context(self, proxy: str | None = None) -> str:
        """An isolated context, which the browser discards by itself if we go away. All its traffic goes to `proxy`."""
        await self.connect(may_launch=True)
        # Without this rule, loopback addresses bypass a proxy.
        bypass = "<-loopback>" if proxy else None
        create = Target.CreateBrowserContext(dispose_on_detach=True, proxy_server=proxy, proxy_bypass_list=bypass)
        context_id = (await self.connection.root.send(create)).browser_context_id
        self._private_contexts[context_id] = accept_downloads(self.connection.root, context_id)
        return context_id

    async def close_context(self, context_id: str) -> None:
        if downloads := self._private_contexts.pop(context_id, None):
            downloads.cleanup()
        for tab in [tab for tab in self.tabs.values() if tab.context_id == context_id]:
            self._forget(tab.target_id)
        if self.connected:
            with suppress(CdpError):
                await self.connection.root.send(Target.DisposeBrowserContext(browser_context_id=context_id))

    async def open_tab(self, context_id: str | None = None, *, listed: bool = True) -> Tab:
        """A blank tab, attached before its first load so that all of that load is observed."""
        await self.connect(may_launch=True)
        background = self.shared or None
        create = Target.CreateTarget(url="about:blank", browser_context_id=context_id, background=background)
        target_id = (await self.connection.root.send(create, timeout=30)).target_id
        tab = self._register(target_id, context_id, create.url, listed)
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
                    await self.connection.root.send(Target.CloseTarget(target_id=tab.target_id))
                    await asyncio.wait_for(gone.wait(), CLOSING_SECONDS)
        finally:
            self._closing.pop(tab.target_id, None)

    async def close(self) -> None:
        """Detach. Only a browser that we launched is closed."""
        if self._connecting:
            self._connecting.cancel()
            await asyncio.wait([self._connecting])
        if self._connection:
            if self.chooser.launched is None:
                await asyncio.gather(*(tab.detach() for tab in self.tabs.values() if tab.attached))
            await self._connection.close()
        await self.chooser.close_launched()

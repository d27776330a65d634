"""The app's own scripts and styles that the tab's current page has asked for. Times are seconds since the epoch."""

import time
from dataclasses import dataclass, field

from ...devtools import Network, Page
from ...model.proof.events import Request
from ...model.support.hosts import endpoint_of, host_of, site_of
from ..origins import origin_of
from ..tab import Tab

MOST_FILES = 10_000
VITE_CLIENT = "@vite/client"


@dataclass(frozen=True)
class Fetched:
    at: float
    request: Request | None = None
    """None for one that was fetched before we attached."""


@dataclass
class PageCode:
    began: float
    """When its document was asked for, or else when we attached."""
    seen_whole: bool = False
    files: dict[str, Fetched] = field(default_factory=dict)
    """The latest fetch of each, by its URL without the query."""
    open: dict[str, Request] = field(default_factory=dict)
    """Those still loading, and the requests of a hot update."""
    vite_base: str | None = None
    """The URL under which Vite serves the page's modules."""
    active_at: float = 0
    """When the last of them began or ended."""
    ready_at: float = -1
    """What `active_at` was when the page was last found to have run them all."""

    def add(self, url: str, fetched: Fetched) -> None:
        if endpoint_of(url).endswith("/" + VITE_CLIENT):
            self.vite_base = endpoint_of(url).removesuffix(VITE_CLIENT)
        if len(self.files) < MOST_FILES or endpoint_of(url) in self.files:
            self.files[endpoint_of(url)] = fetched

    def loading(self) -> list[Request]:
        self.open = {key: request for key, request in self.open.items() if request.ending is None}
        return list(self.open.values())


class CodeTracker:
    def __init__(self) -> None:
        self._page: PageCode | None = None
        self.next_document: Fetched | None = None
        """The top frame's latest request for a document."""

    @property
    def page(self) -> PageCode:
        self._page = self._page or PageCode(time.time())
        return self._page

    def on_event(self, tab: Tab, event: object) -> None:
        page = self.page
        match event:
            # A worker's requests have no loader, and the page does not wait for them.
            case Network.RequestWillBeSent() if event.loader_id:
                if request := tab.journal.ledger.get(event.request_id):
                    self._requested(tab, request, event)
            case Network.LoadingFinished() | Network.LoadingFailed() if page.open.pop(event.request_id, None):
                page.active_at = time.time()
            case Page.FrameNavigated() if event.frame.id == tab.main_frame.id:
                asked = self.next_document
                seen = asked and asked.request and asked.request.id == event.frame.loader_id
                self._page = PageCode(time.time())
                if asked and seen and event.type != "BackForwardCacheRestore":
                    self._page = PageCode(asked.at, seen_whole=True)
                    url = endpoint_of(event.frame.url)
                    if url.endswith(("/", ".html")):
                        self._page.add(url + "index.html" * url.endswith("/"), asked)

    def _requested(self, tab: Tab, request: Request, event: Network.RequestWillBeSent) -> None:
        page, now = self.page, time.time()
        if request.resource_type == "Document":
            if event.frame_id == tab.main_frame.id:
                self.next_document = Fetched(now, request)
            return
        is_code = request.resource_type in ("Script", "Stylesheet")
        is_update = ".hot-update." in request.url or "next-hmr-refresh" in event.request.headers
        if (is_code or is_update) and self.is_own(tab, request.url):
            page.open[request.id], page.active_at = request, now
            if not is_update:
                page.add(request.url, Fetched(now, request))

    def is_own(self, tab: Tab, url: str) -> bool:
        """From the page's own site, from an origin that the user has named as the app's, or from its dev server."""
        origins, vite = tab.origins, self.page.vite_base
        if site_of(host_of(url)) == site_of(host_of(tab.url)) or origin_of(url) in origins.allow:
            return True
        return origins.allows(url) and (VITE_CLIENT in url or "/_next/" in url or bool(vite and url.startswith(vite)))

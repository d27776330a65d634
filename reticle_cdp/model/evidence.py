"""All that a verdict may rest on, as one value that serialises."""

from enum import StrEnum

from msgspec import Struct

from .events import Animation, Download, Log, Message, Request, Route, Signal
from .facts import Reading

# Sentry's requests are told by this parameter even when the app tunnels them through its own host.
IGNORED_PARAMETER = "sentry_key="
# Sought in a URL's host and path. Its query may hold any address as data.
DEFAULT_IGNORED = (
    "google-analytics.com", "analytics.google.com", "googletagmanager.com", "doubleclick.net", "segment.io",
    "segment.com/v1", "mixpanel.com", "amplitude.com", "posthog.com", "plausible.io", "hotjar.", "clarity.ms",
    "fullstory.com", "heapanalytics.com", "sentry.io", "bugsnag.com", "datadoghq.", "nr-data.net",
    "facebook.com/tr", "/_vercel/insights", "/_vercel/speed-insights", "/cdn-cgi/rum", "/__vite", "/@vite/",
    "/@react-refresh", "/__nextjs", "/_next/webpack-hmr", "/_next/hmr", "/__webpack", ".hot-update.", "/sockjs-node",
    "/browser-sync/", "/livereload", "/__nuxt_devtools__", "/__open-in-editor", "/__reload__/",
)  # fmt: skip


class Channel(StrEnum):
    WRITES = "writes"
    READS = "reads"
    ERRORS = "errors"
    LOGS = "logs"
    ROUTES = "routes"
    SIGNALS = "signals"
    MESSAGES = "messages"
    ANIMATIONS = "animations"
    DOWNLOADS = "downloads"


class Coverage(StrEnum):
    OBSERVED = "observed"
    UNAVAILABLE = "unavailable"
    BUFFER_LOSS = "buffer_loss"
    TRANSPORT_GAP = "transport_gap"
    BLIND_SPOT = "blind_spot"
    OTHER = "other"


class ProjectConfig(Struct, frozen=True, rename="camel", omit_defaults=True, forbid_unknown_fields=True):
    """`.reticle/config.json`."""

    own_origins: tuple[str, ...] = ()
    ignore_requests: tuple[str, ...] = ()


class Evidence(Struct, frozen=True, kw_only=True, omit_defaults=True):
    since: int = 0
    app_url: str = ""
    config: ProjectConfig = ProjectConfig()
    coverage: dict[Channel, Coverage] = {}
    """A channel that is not named here was not collected."""

    acted: bool = False
    """The window opens with an action, rather than with a load or a cursor."""
    settled: bool = False
    quiet_ms: float = 0
    escaped: bool = False
    obstacle: str | None = None
    """Why the page could not be driven or read."""
    loss: str | None = None
    """How the tab went out of sight."""
    error_page: bool = False
    """It did so by failing to load a page of the app."""

    requests: tuple[Request, ...] = ()
    logs: tuple[Log, ...] = ()
    routes: tuple[Route, ...] = ()
    signals: tuple[Signal, ...] = ()
    messages: tuple[Message, ...] = ()
    animations: tuple[Animation, ...] = ()
    downloads: tuple[Download, ...] = ()
    popups: tuple[str, ...] = ()

    before: Reading | None = None
    """None for an assert, which takes no reading beforehand."""
    during: tuple[Reading, ...] = ()
    after: Reading = {}
    page_changed: bool = True
    """The DOM, a control, storage or a store changed, or a dialog opened."""
    page_blank: bool = False

    document_began: int = 0
    edited: int = 0
    """The cursor of the last hot update."""

    @property
    def mocked(self) -> bool:
        """A reply that counts came from a mock."""
        return any(request.mocked and request.attribution.counts for request in self.requests)

    def coverage_of(self, channel: Channel) -> Coverage:
        return self.coverage.get(channel, Coverage.UNAVAILABLE)

"""All that a verdict may rest on, as one value that serialises."""

from enum import StrEnum

from msgspec import Struct

from ..page.actions import Dialog
from .events import Animation, BrowserError, Download, Log, Message, Request, Route, ServerEntry, Signal
from .facts import Reading


class Channel(StrEnum):
    WRITES = "writes"
    READS = "reads"
    ASSETS = "assets"
    ERRORS = "errors"
    LOGS = "logs"
    ROUTES = "routes"
    SIGNALS = "signals"
    MESSAGES = "messages"
    ANIMATIONS = "animations"
    DOWNLOADS = "downloads"
    SERVER_ERRORS = "server errors"
    SERVER_LINES = "server lines"


PAGE_CHANNELS = tuple(channel for channel in Channel if channel not in (Channel.SERVER_ERRORS, Channel.SERVER_LINES))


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
    server_logs: tuple[str, ...] = ()


class Hindrance(Struct, frozen=True):
    """Something that we or the browser did, which may be why a claim failed. The app is then not blamed."""

    what: str
    advice: str


class Interference(Struct, frozen=True):
    """A person pressed or typed in the tab after the action began, between these cursors."""

    first: int
    last: int
    mingled: bool
    """They did so in the midst of our own input, so that even the labels cannot be trusted."""
    interrupted: bool = False
    """They did so while the action had work pending, which they may have called off."""


class Evidence(Struct, frozen=True, kw_only=True, omit_defaults=True):
    since: int = 0
    app_url: str = ""
    config: ProjectConfig = ProjectConfig()
    coverage: dict[Channel, Coverage] = {}
    """A channel that is not named here was not collected."""

    acted: bool = False
    """The window opens with an action, rather than with a load or a cursor."""
    standalone: bool = False
    """The action is a call of its own, not a step of a sequence, a flow or a crawl."""
    settled: bool = False
    cut_short: str | None = None
    """Set if we stopped waiting before the time that was asked for, and says so."""
    quiet_ms: float = 0
    met_after_ms: float = 0
    """How long after the input the claim became true."""
    escaped: bool = False
    obstacle: str | None = None
    """Why the page could not be driven or read."""
    loss: str | None = None
    """How the tab went out of sight."""
    error_page: bool = False
    """It did so by failing to load a page of the app."""

    requests: tuple[Request, ...] = ()
    logs: tuple[Log, ...] = ()
    browser_errors: tuple[BrowserError, ...] = ()
    routes: tuple[Route, ...] = ()
    signals: tuple[Signal, ...] = ()
    messages: tuple[Message, ...] = ()
    animations: tuple[Animation, ...] = ()
    downloads: tuple[Download, ...] = ()
    server: tuple[ServerEntry, ...] = ()
    """The server's errors, and its other lines if the claim may be about one."""
    popups: tuple[str, ...] = ()
    dialogs: tuple[Dialog, ...] = ()
    draws: tuple[str | int, ...] = ()
    """A sign of each random id that the page made: the end of a UUID, or a number of bytes."""
    hindrance: Hindrance | None = None
    interference: Interference | None = None

    before: Reading | None = None
    """None for an assert, which takes no reading beforehand."""
    during: tuple[Reading, ...] = ()
    after: Reading = {}
    page_changed: bool = True
    """The DOM, a control, storage or a store changed, or a dialog opened."""
    threw_after_change: bool = False
    """An error went uncaught when the answer to a question about the DOM had already changed."""
    states_skipped: bool = False
    """The page changed faster than it could be read, so `during` lacks some of its states."""
    complaint: str | None = None
    """After a long timer has changed an answer, a line of the page that tells of a failure."""
    page_blank: bool = False
    error_heading: str | None = None
    """After a change of route, a heading such as "404", which a router shows with no error status."""
    build_error: str | None = None
    """What a development server's overlay says, while one covers a page that did not build."""
    load_failures: tuple[Request, ...] = ()
    """The current document or its scripts, where they failed to load, however long ago."""
    outdated: str | None = None
    """Why the page may not be running the code that is on disk, or all of its own code yet."""

    document_began: int = 0
    edited: int = 0
    """The cursor of the last hot update."""

    @property
    def mocked(self) -> bool:
        """A reply that counts came from a mock."""
        return any(request.mocked and request.attribution.counts for request in self.requests)

    def coverage_of(self, channel: Channel) -> Coverage:
        return self.coverage.get(channel, Coverage.UNAVAILABLE)

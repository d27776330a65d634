"""What a tab was seen to do. Every record has a sequence number, which is also the cursor."""

from enum import StrEnum
from typing import Annotated, Any, Literal

from msgspec import Meta, field

from .records import Record

Cursor = Annotated[int, Meta(ge=0)]
Level = Literal["log", "info", "warn", "error"]
READ_METHODS = frozenset({"GET", "HEAD", "OPTIONS", "TRACE", "PROPFIND", "REPORT", "SEARCH", "QUERY"})
"""Any other method may write."""
_STREAM_TYPES = ("text/event-stream", "application/x-ndjson", "application/stream+json", "multipart/x-mixed-replace")


class Ending(StrEnum):
    FINISHED = "finished"
    FAILED = "failed"
    ABORTED = "aborted"
    BLOCKED = "blocked"
    ABANDONED = "abandoned"  # Its document went away, and the outcome with it.


class Request(Record, kw_only=True):
    id: str = ""
    session_id: str | None = None
    """The CDP session that holds its bodies."""
    method: str
    url: str
    resource_type: str = "Fetch"
    request_body: str | None = None
    request_body_unread: bool = False
    request_type: str = ""
    request_headers: dict[str, str] = field(default_factory=dict)
    """Only those that a protocol's reader asks for, as with `headers`."""
    header_marks: dict[str, int] = field(default_factory=dict)
    """Of a write, a checksum of each header of the app's own."""
    wall_time: float = 0
    """When it was sent, in seconds since the epoch."""
    known_read: bool = False
    """Its method is a write's, but its protocol has shown that it only reads."""
    authorized: bool = False
    hops: tuple[int, ...] = ()
    """The statuses of the redirects before the last reply."""
    final_url: str | None = None
    status: int | None = None
    content_type: str = ""
    headers: dict[str, str] = field(default_factory=dict)
    refused_cookie: str | None = None
    """The name of one that the reply set, and the browser did not store."""
    wants_json: bool = False
    """It is a read that asks for JSON alone; or the app tried to read its reply as JSON, and could not."""
    attachment: bool = False
    in_pieces: bool = False
    """The reply to a write is of a kind that may go on arriving for long."""
    answered_seq: int | None = None
    """The cursor at which the app learned of the status or the failure."""
    ending: Ending | None = None
    ended_at: float | None = None
    error: str | None = None
    body: str | None = None
    """None until it is read, and if it cannot be."""
    body_bytes: bytes | None = None
    """Set beside `body` if that is not text."""
    gist: str | None = None
    """One line of a failed reply. It is read only for a verdict that is no pass, as is `thrown_at`."""
    thrown_at: str | None = None
    """The project's `file:line`, where the reply holds a stack."""
    hung_up: bool = False
    """The page stopped listening after the status had come."""
    mocked: bool = False
    via_service_worker: bool = False
    """A service worker sent it by itself, perhaps for another tab."""

    @property
    def may_write(self) -> bool:
        return self.method not in READ_METHODS and not self.known_read

    @property
    def endless(self) -> bool:
        """The reply's format has no end of its own."""
        return self.resource_type == "EventSource" or self.content_type.startswith(_STREAM_TYPES)

    @property
    def streaming(self) -> bool:
        return self.endless or self.in_pieces

    @property
    def open(self) -> bool:
        """A stream that is read is a feed, which never ends. A write's may yet report a failure."""
        return self.ending is None and (self.may_write or not (self.streaming and self.status is not None))

    @property
    def ok(self) -> bool:
        return self.status is not None and self.status < 400 and self.ending is not Ending.FAILED

    @property
    def asset(self) -> bool:
        return self.method == "GET" and self.resource_type not in ("Fetch", "XHR", "Document", "EventSource")


class Log(Record, kw_only=True):
    level: Level
    text: str
    uncaught: bool = False
    rejection: str | None = None
    """The browser's name for an unhandled rejection, which the app may yet handle."""
    revoked: bool = False
    cut: bool = False


class BrowserError(Record, kw_only=True):
    """A line that the browser itself puts in the console, as for a script that it refuses to run."""

    text: str


class ServerEntry(Record, kw_only=True):
    """A line that the server printed, or a whole stack trace. In evidence, `seq` is the page's next cursor."""

    level: Level
    text: str
    cut: bool = False
    source: str | None = None


class Route(Record, kw_only=True):
    url: str
    previous: str = ""


class Signal(Record, kw_only=True):
    name: str
    data: Any = None
    cut: bool = False


class Message(Record, kw_only=True):
    """A WebSocket frame or a server-sent event. The URL is empty if the socket opened before we attached."""

    url: str
    direction: Literal["received", "sent"]
    text: str
    cut: bool = False


class Animation(Record, kw_only=True):
    name: str
    completed: bool
    element: int = 0
    targets: tuple[str, ...] = ()
    """Those of the claim's targets that its element is; set only in evidence."""


class Download(Record, kw_only=True):
    name: str
    id: str = ""
    state: Literal["begun", "arriving", "finished", "failed"] = "begun"
    is_page: bool = False
    """The saved file begins as an HTML document does."""

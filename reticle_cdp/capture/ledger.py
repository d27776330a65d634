"""One tab's requests, from all of its frames and workers. Open ones live outside the rings."""

from base64 import b64decode
from collections.abc import Hashable
from dataclasses import dataclass
from operator import attrgetter

from .. import protocols
from ..model.proof.events import WRITE_METHODS, Ending, Request
from ..model.support.recent import Recent
from ..model.wire import Json
from .ring import Ring
from .stacks import read_stack

MOST_OPEN = 2000
MOST_URL_CHARACTERS = 8000
MOST_KNOWN_READS = 500
_CREDENTIAL_HEADERS = ("authorization", "apikey", "api-key", "api_key")


@dataclass
class _Open:
    request: Request
    frame_id: str | None
    loader_id: str
    hidden_status: int | None = None


def _for_readers(headers: dict[str, str]) -> dict[str, str]:
    return {name: headers[name][:1000] for name in protocols.HEADERS & headers.keys()}


def new_request(params: Json, seq: int) -> Request:
    sent = params["request"]
    headers = {name.lower(): value for name, value in sent["headers"].items()}
    entries = sent.get("postDataEntries", ())
    whole = bool(entries) and all("bytes" in entry for entry in entries)
    cause, stack = read_stack(params["initiator"].get("stack"))
    return Request(
        seq=seq,
        id=params["requestId"],
        method=sent["method"].upper(),
        url=sent["url"][:MOST_URL_CHARACTERS],
        resource_type=params.get("type", "Other"),
        request_body=b"".join(b64decode(entry["bytes"]) for entry in entries).decode(errors="backslashreplace")
        if whole
        else None,
        request_body_unread=bool(sent.get("hasPostData")) and not whole,
        request_type=headers.get("content-type", ""),
        request_headers=_for_readers(headers),
        wall_time=params.get("wallTime", 0),
        authorized=any(word in name for name in headers for word in _CREDENTIAL_HEADERS),
        cause=cause,
        stack=stack,
    )


def _without_relays(requests: list[Request]) -> list[Request]:
    """A request through a service worker is reported twice, as the page's and as the worker's, in either order."""
    relays = [request for request in requests if request.via_service_worker]
    if not relays:
        return requests
    unpaired: dict[tuple[str, str], list[Request]] = {}
    for request in reversed(requests):
        if not request.via_service_worker:
            unpaired.setdefault((request.method, request.url), []).append(request)
    repeats = set()
    for relay in relays:
        if originals := unpaired.get((relay.method, relay.url)):
            original = originals.pop()
            # A failure that the worker kept from the page is news.
            if not (relay.ending and not relay.ok and original.ok):
                repeats.add(relay.seq)
    return [request for request in requests if request.seq not in repeats]


class Ledger:
    def __init__(self) -> None:
        self._open: dict[str, _Open] = {}
        self._known_reads: Recent[Hashable, None] = Recent(MOST_KNOWN_READS)
        self.writes: Ring[Request] = Ring(1000, 8_000_000)
        self.failed_reads: Ring[Request] = Ring(500, 1_000_000)
        self.reads: Ring[Request] = Ring(1000, 2_000_000)
        self.assets: Ring[Request] = Ring(4000, 3_000_000)

    def get(self, request_id: str) -> Request | None:
        entry = self._open.get(request_id)
        return entry.request if entry else None

    def since(self, cursor: int) -> list[Request]:
        ended = [r for ring in (self.writes, self.failed_reads, self.reads, self.assets) for r in ring.since(cursor)]
        still_open = [entry.request for entry in self._open.values() if entry.request.seq > cursor]
        return _without_relays(sorted(ended + still_open, key=attrgetter("seq")))

    def begin(self, request: Request, frame_id: str | None, loader_id: str) -> None:
        if request.may_write:
            # A persisted query shows that it is one only when it comes with its text.
            operation = protocols.operation_of(request)
            if not protocols.writes(request):
                self._known_reads.put(operation, None)
            request.known_read = operation in self._known_reads
        self._open[request.id] = _Open(request, frame_id, loader_id)
        if len(self._open) > MOST_OPEN:
            oldest = self._open.pop(next(iter(self._open))).request
            self._ring_for(oldest).lose(oldest.seq)

    def redirect(self, request: Request, status: int, url: str) -> None:
        request.hops = (*request.hops, status)
        request.final_url = url[:MOST_URL_CHARACTERS]

    def respond(self, params: Json, seq: int) -> None:
        if request := self.get(params["requestId"]):
            response = params["response"]
            request.status, request.answered_seq = response["status"], seq
            headers = {name.lower(): value for name, value in response["headers"].items()}
            kind = headers.get("content-type", response["mimeType"]).partition(";")[0].strip().lower()
            request.content_type, request.headers = kind, _for_readers(headers)
            if request.resource_type == "Document":
                request.attachment = headers.get("content-disposition", "").lower().startswith("attachment")
            elif request.may_write and "content-length" not in headers:
                # One JSON value says nothing until it is whole.
                request.in_pieces = not kind.endswith("/json") or protocols.call_of(request).streamed

    def note_status(self, params: Json) -> None:
        """Extra info is the only place for the status of a reply that CORS then blocks."""
        if entry := self._open.get(params["requestId"]):
            entry.hidden_status = params["statusCode"]

    def fail(self, params: Json, seq: int, at: float) -> None:
        if not (entry := self._open.get(params["requestId"])):
            return
        request, error = entry.request, params["errorText"]
        aborted = error == "net::ERR_ABORTED"
        if aborted and request.status is None and request.hops[-1:] in ((301,), (302,), (303,)):
            # `redirect: "manual"`: the redirect is the answer.
            *earlier, request.status = request.hops
            request.hops, request.final_url = tuple(earlier), None
        # Chromium reports a 204 as ERR_ABORTED, and an empty error page as a failure: a received status wins.
        if request.status is not None and (aborted or error == "net::ERR_HTTP_RESPONSE_CODE_FAILURE"):
            request.hung_up = aborted
            self.end(request.id, Ending.FINISHED, seq, at)
            return
        request.error = error or f"blocked: {params.get('blockedReason', 'other')}"
        if cors := params.get("corsErrorStatus"):
            request.error = f"CORS {cors['corsError']}" + (
                f", status {entry.hidden_status}" if entry.hidden_status else ""
            )
        blocked = error.startswith("net::ERR_BLOCKED_BY_CLIENT")
        self.end(request.id, Ending.ABORTED if aborted else Ending.BLOCKED if blocked else Ending.FAILED, seq, at)

    def end(self, request_id: str, ending: Ending, seq: int, at: float) -> None:
        if entry := self._open.pop(request_id, None):
            request = entry.request
            request.ending, request.ended_at = ending, at
            request.answered_seq = request.answered_seq or seq
            size = 300 + len(request.url) + len(request.request_body or "") + 80 * len(request.stack)
            self._ring_for(request).add(request, size)

    def abandon_frame(self, frame_id: str, keep_loader: str | None, seq: int, at: float) -> None:
        """A request in flight when its document goes gets no last event."""
        for entry in [e for e in self._open.values() if e.frame_id == frame_id and e.loader_id != keep_loader]:
            self.end(entry.request.id, Ending.ABANDONED, seq, at)

    def abandon_session(self, session_id: str | None, seq: int, at: float) -> None:
        for entry in [e for e in self._open.values() if e.request.session_id == session_id]:
            self.end(entry.request.id, Ending.ABANDONED, seq, at)

    def _ring_for(self, request: Request) -> Ring[Request]:
        if request.method in WRITE_METHODS:
            return self.writes
        if request.ending and not request.ok:
            return self.failed_reads
        return self.assets if request.asset else self.reads

"""One tab's requests, from all of its frames and workers. Open ones live outside the rings."""

from base64 import b64decode
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from operator import attrgetter

from msgspec.structs import replace

from .. import protocols
from ..devtools import Network
from ..model.proof.events import READ_METHODS, Ending, Request
from ..model.support.recent import Recent
from ..protocols.sameness import header_marks
from .ring import Ring

MOST_OPEN = 2000
MOST_URL_CHARACTERS = 8000
MOST_KNOWN_READS = 500
MOST_EARLY = 200
_CREDENTIAL_HEADERS = ("authorization", "apikey", "api-key", "api_key")


@dataclass
class _Open:
    request: Request
    frame_id: str | None
    loader_id: str
    hidden_status: int | None = None


def _protocol_headers(headers: dict[str, str]) -> dict[str, str]:
    return {name: headers[name][:1000] for name in protocols.HEADERS & headers.keys()}


def _accepts_only_json(accept: str) -> bool:
    """axios and Angular name plain text too, whatever they fetch."""
    return "json" in accept and "html" not in accept and "text/plain" not in accept


def new_request(sent: Network.Request, request_id: str, resource_type: str) -> Request:
    headers = {name.lower(): value for name, value in sent.headers.items()}
    parts = [b64decode(entry.bytes) for entry in sent.post_data_entries or () if entry.bytes is not None]
    whole = 0 < len(parts) == len(sent.post_data_entries or ())
    return Request(
        seq=0,
        id=request_id,
        method=sent.method.upper(),
        url=sent.url[:MOST_URL_CHARACTERS],
        resource_type=resource_type,
        request_body=b"".join(parts).decode(errors="backslashreplace") if whole else None,
        request_body_unread=bool(sent.has_post_data) and not whole,
        request_type=headers.get("content-type", ""),
        request_headers=_protocol_headers(headers),
        header_marks={} if sent.method.upper() in READ_METHODS else header_marks(headers),
        wants_json=sent.method == "GET" and _accepts_only_json(headers.get("accept", "")),
        authorized=any(word in name for name in headers for word in _CREDENTIAL_HEADERS),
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
    kept = {request.seq: request for request in requests}
    for relay in relays:
        if not (originals := unpaired.get((relay.method, relay.url))):
            continue
        original = originals.pop()
        # Keep both if the worker has told the page of a success that the server has not given.
        if original.ok and not relay.ok and (relay.ending or relay.may_write):
            continue
        del kept[relay.seq]
        passed_on = (original.status, original.headers) == (relay.status, relay.headers)
        if passed_on and relay.ending is Ending.FINISHED and original.ending in (None, Ending.ABANDONED):
            # If the page never reads the reply, only the worker's request ends and has a body.
            kept[original.seq] = replace(
                original, id=relay.id, session_id=relay.session_id, ending=relay.ending, ended_at=relay.ended_at
            )
    return list(kept.values())


class Ledger:
    def __init__(self, tick: Callable[[], int], clock: Callable[[], float]) -> None:
        self._tick, self._clock = tick, clock
        self._open: dict[str, _Open] = {}
        self._known_reads: Recent[Hashable, None] = Recent(MOST_KNOWN_READS)
        self._early: Recent[str, tuple[int, str | None]] = Recent(MOST_EARLY)
        """The status and any refused cookie of a request that has not been announced yet."""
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
            # A persisted query is recognisable as a read only when its text is sent, so remember it.
            operation = protocols.operation_of(request)
            if not protocols.writes(request):
                self._known_reads.put(operation, None)
            request.known_read = operation in self._known_reads
        entry = self._open[request.id] = _Open(request, frame_id, loader_id)
        if early := self._early.pop(request.id, None):
            entry.hidden_status, request.refused_cookie = early
        if len(self._open) > MOST_OPEN:
            oldest = self._open.pop(next(iter(self._open))).request
            self._ring_for(oldest).lose(oldest.seq)

    def redirect(self, request: Request, status: int, url: str) -> None:
        request.hops = (*request.hops, status)
        request.final_url = url[:MOST_URL_CHARACTERS]

    def respond(self, request: Request, response: Network.Response) -> None:
        request.status, request.answered_seq = response.status, self._tick()
        headers = {name.lower(): value for name, value in response.headers.items()}
        kind = headers.get("content-type", response.mime_type).partition(";")[0].strip().lower()
        request.content_type, request.headers = kind, _protocol_headers(headers)
        if request.resource_type == "Document":
            request.attachment = headers.get("content-disposition", "").lower().startswith("attachment")
        elif request.may_write and "content-length" not in headers:
            # A plain JSON reply cannot be read until all of it has arrived.
            request.in_pieces = not kind.endswith("/json") or protocols.call_of(request).streamed

    def note_not_json(self, url: str, since: int) -> None:
        for request in self.since(since):
            request.wants_json |= (request.final_url or request.url) == url

    def note_status(self, event: Network.ResponseReceivedExtraInfo) -> None:
        """Extra info is the only place for the status of a reply that CORS then blocks, and for refused cookies."""
        lines = (cookie.cookie_line.partition("=") for cookie in event.blocked_cookies)
        # One that only clears a cookie does no harm.
        refused = next((name[:60] for name, _, rest in lines if rest and not rest.startswith(";")), None)
        # It comes from another process than the request's other events, so it may be before or after them all.
        if entry := self._open.get(event.request_id):
            entry.hidden_status = event.status_code
            entry.request.refused_cookie = refused or entry.request.refused_cookie
        elif refused and (ended := [write for write in self.writes.since(0) if write.id == event.request_id]):
            ended[0].refused_cookie = refused
        else:
            _, earlier = self._early.get(event.request_id, (None, None))
            self._early.put(event.request_id, (event.status_code, refused or earlier))

    def fail(self, event: Network.LoadingFailed) -> None:
        if not (entry := self._open.get(event.request_id)):
            return
        request, error = entry.request, event.error_text
        aborted = error == "net::ERR_ABORTED"
        if aborted and request.status is None and request.hops[-1:] in ((301,), (302,), (303,)):
            # `redirect: "manual"`: the redirect is the answer.
            *earlier, request.status = request.hops
            request.hops, request.final_url = tuple(earlier), None
        # Chromium reports a 204 as ERR_ABORTED, and an empty error page as a failure: a received status wins.
        if request.status is not None and (aborted or error == "net::ERR_HTTP_RESPONSE_CODE_FAILURE"):
            request.hung_up = aborted
            self.end(request.id, Ending.FINISHED)
            return
        request.error = error or f"blocked: {event.blocked_reason or 'other'}"
        if cors := event.cors_error_status:
            status = f", status {entry.hidden_status}" if entry.hidden_status else ""
            request.error = f"CORS {cors.cors_error}{status}"
        blocked = error.startswith("net::ERR_BLOCKED_BY_CLIENT")
        self.end(request.id, Ending.ABORTED if aborted else Ending.BLOCKED if blocked else Ending.FAILED)

    def end(self, request_id: str, ending: Ending) -> None:
        if entry := self._open.pop(request_id, None):
            request = entry.request
            request.ending, request.ended_at = ending, self._clock()
            seq = self._tick()
            request.answered_seq = request.answered_seq or seq
            size = 300 + len(request.url) + len(request.request_body or "") + 80 * len(request.stack)
            self._ring_for(request).add(request, size)

    def abandon_frame(self, frame_id: str, keep_loader: str | None) -> None:
        """A request in flight when its document goes gets no last event."""
        for entry in [e for e in self._open.values() if e.frame_id == frame_id and e.loader_id != keep_loader]:
            self.end(entry.request.id, Ending.ABANDONED)

    def abandon_session(self, session_id: str | None) -> None:
        for entry in [e for e in self._open.values() if e.request.session_id == session_id]:
            self.end(entry.request.id, Ending.ABANDONED)

    def _ring_for(self, request: Request) -> Ring[Request]:
        if request.method not in READ_METHODS:
            return self.writes
        if request.ending and not request.ok:
            return self.failed_reads
        return self.assets if request.asset else self.reads

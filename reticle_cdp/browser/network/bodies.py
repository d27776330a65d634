"""Request and response bodies, fetched from the browser only when something asks for them."""

from base64 import b64decode
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress

from ...cdp.connection import CdpError, Session, all_of
from ...devtools import Network
from ...model.proof.events import Ending, Request
from ...protocols.memo import Memo
from ..tab import Tab

MOST_BODY_CHARACTERS = 5_000_000
MOST_CACHED_CHARACTERS = 8_000_000
READ_SECONDS = 3.0
_Read = type[Network.GetResponseBody | Network.StreamResourceContent | Network.GetRequestPostData]
_Reply = Network.GetResponseBodyResult | Network.StreamResourceContentResult | Network.GetRequestPostDataResult
Body = str | bytes
"""Bytes only if it is not text."""


class _Cache(Memo[Body | None]):
    def __init__(self) -> None:
        super().__init__(MOST_CACHED_CHARACTERS)

    def keep(self, key: tuple[int, _Read], body: Body | None) -> None:
        self.put(key, len(body or ""), body)


async def fill_responses(tab: Tab, requests: Iterable[Request]) -> None:
    """Set `body` on these copies, where it can be read. For a stream that has not ended, it is the part received."""

    async def fill(request: Request) -> None:
        if request.status in (204, 205) or request.method == "HEAD":
            request.body = ""
        elif _is_the_apps(tab, request):
            body = None if request.ending is None else await _read(tab, request, Network.GetResponseBody)
            if body is None and request.streaming and request.resource_type != "EventSource":
                body = await _read(tab, request, Network.StreamResourceContent, keep=request.ending is not None) or None
            request.body, request.body_bytes = _as_text(body), body if isinstance(body, bytes) else None

    await all_of(*map(fill, requests))


@contextmanager
def reading_ahead(tab: Tab, wanted: Callable[[Request], bool]) -> Iterator[None]:
    """Fetch each wanted reply as it ends, while the page is still busy with it."""
    cache, ledger = tab.state(_Cache), tab.journal.ledger
    # A quick server may have answered a write before the input was acknowledged, and so before we listen.
    earlier = [r for r in ledger.since(tab.journal.marks[-1].since) if r.may_write and r.status is not None]
    answered = {request.id: request for request in earlier if request.open}

    def fetch(request: Request, session: Session) -> None:
        key, read = (request.seq, Network.GetResponseBody), Network.GetResponseBody(request_id=request.id)
        if not request.asset and key not in cache and wanted(request) and _is_the_apps(tab, request):
            session.send(read, timeout=READ_SECONDS, on_reply=lambda reply: cache.keep(key, _decode(reply)))

    def on_event(session: Session, event: Network.ResponseReceived | Network.LoadingFinished) -> None:
        if isinstance(event, Network.ResponseReceived):
            if request := ledger.get(event.request_id):
                answered[request.id] = request
        elif ended := answered.pop(event.request_id, None):
            fetch(ended, session)

    for request in earlier:
        if request.ending is Ending.FINISHED:
            fetch(request, _session_of(tab, request))
    with tab.listen(on_event):
        yield


async def fill_requests(tab: Tab, requests: Iterable[Request]) -> None:
    """Set `request_body` on the copies whose body was too large, or a blob, and so did not come with the event."""
    for request in requests:
        if request.request_body_unread:
            request.request_body = _as_text(await _read(tab, request, Network.GetRequestPostData))
            request.request_body_unread = request.request_body is None


async def close_unread(tab: Tab, requests: Iterable[Request]) -> None:
    """A `no-store` reply that the app never reads gets no last event, though all of it has arrived."""
    for request in requests:
        if await _read(tab, request, Network.GetResponseBody, keep=False) is not None:
            tab.journal.ledger.end(request.id, Ending.FINISHED)


def _is_the_apps(tab: Tab, request: Request) -> bool:
    return request.resource_type != "Document" or tab.origins.allows(request.final_url or request.url)


def _session_of(tab: Tab, request: Request) -> Session:
    return next((session for session in tab.sessions if session.id == request.session_id), tab.session)


async def _read(tab: Tab, request: Request, command: _Read, keep: bool = True) -> Body | None:
    """`keep` is False while the answer may yet change."""
    cache, key = tab.state(_Cache), (request.seq, command)
    if key in cache:
        return cache[key]
    try:
        body = _decode(await _session_of(tab, request).send(command(request_id=request.id), timeout=READ_SECONDS))
    except CdpError:
        body = None
    # The browser gives a reply's body only once it is whole.
    if keep or (command is Network.GetResponseBody and body is not None):
        cache.keep(key, body)
    return body


def _decode(reply: _Reply) -> Body | None:
    body: Body
    if isinstance(reply, Network.StreamResourceContentResult):
        body, encoded = reply.buffered_data, True
    else:
        body = reply.body if isinstance(reply, Network.GetResponseBodyResult) else reply.post_data
        encoded = bool(reply.base64_encoded)
    if encoded:
        body = b64decode(body)
        with suppress(UnicodeDecodeError):
            body = body.decode()
    return body if len(body) <= MOST_BODY_CHARACTERS else None


def _as_text(body: Body | None) -> str | None:
    return body.decode(errors="backslashreplace") if isinstance(body, bytes) else body

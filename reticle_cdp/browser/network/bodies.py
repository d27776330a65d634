"""Request and response bodies, fetched from the browser only when something asks for them."""

import asyncio
from base64 import b64decode
from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial

from ...cdp.connection import CdpError, Session
from ...model.proof.events import Ending, Request
from ...model.wire import Json
from ..tab import Tab

MOST_BODY_CHARACTERS = 5_000_000
MOST_CACHED_CHARACTERS = 8_000_000
READ_SECONDS = 3.0
_RESPONSE = "Network.getResponseBody"
_SO_FAR = "Network.streamResourceContent"
Body = str | bytes
"""Bytes only if it is not text."""


class _Cache:
    def __init__(self) -> None:
        self.bodies: OrderedDict[tuple[int, str], Body | None] = OrderedDict()
        self.size = 0

    def keep(self, key: tuple[int, str], body: Body | None) -> None:
        self.size += 200 + len(body or "") - (200 + len(self.bodies[key] or "") if key in self.bodies else 0)
        self.bodies[key] = body
        while self.size > MOST_CACHED_CHARACTERS or len(self.bodies) > 500:
            self.size -= 200 + len(self.bodies.popitem(last=False)[1] or "")


async def fill_responses(tab: Tab, requests: Iterable[Request]) -> None:
    """Set `body` on these copies, where it can be read. For a stream that has not ended, it is the part received."""

    async def fill(request: Request) -> None:
        if request.status in (204, 205) or request.method == "HEAD":
            request.body = ""
        elif _is_the_apps(tab, request):
            body = None if request.ending is None else await _read(tab, request, _RESPONSE)
            if body is None and request.streaming and request.resource_type != "EventSource":
                body = await _read(tab, request, _SO_FAR, keep=request.ending is not None) or None
            request.body, request.body_bytes = _as_text(body), body if isinstance(body, bytes) else None

    await asyncio.gather(*map(fill, requests))


@contextmanager
def reading_ahead(tab: Tab, wanted: Callable[[Request], bool]) -> Iterator[None]:
    """Fetch each wanted reply as it ends, while the page is still busy with it."""
    answered: dict[str, Request] = {}

    def on_event(session: Session, method: str, params: Json) -> None:
        if method == "Network.responseReceived" and (request := tab.journal.ledger.get(params["requestId"])):
            answered[request.id] = request
        ended = answered.pop(params["requestId"], None) if method == "Network.loadingFinished" else None
        if ended and not ended.asset and wanted(ended) and _is_the_apps(tab, ended):
            keep = partial(_keep, tab, (ended.seq, _RESPONSE))
            session.send(_RESPONSE, {"requestId": ended.id}, timeout=READ_SECONDS, on_reply=keep)

    with tab.listen(on_event):
        yield


async def fill_requests(tab: Tab, requests: Iterable[Request]) -> None:
    """Set `request_body` on the copies whose body was too large, or a blob, and so did not come with the event."""
    for request in requests:
        if request.request_body_unread:
            request.request_body = _as_text(await _read(tab, request, "Network.getRequestPostData"))
            request.request_body_unread = request.request_body is None


async def close_unread(tab: Tab, requests: Iterable[Request]) -> None:
    """A `no-store` reply that the app never reads gets no last event, though all of it has arrived."""
    for request in requests:
        if await _read(tab, request, _RESPONSE, keep=False) is not None:
            tab.journal.ledger.end(request.id, Ending.FINISHED, tab.journal.tick(), tab.journal.clock())


def _is_the_apps(tab: Tab, request: Request) -> bool:
    return request.resource_type != "Document" or tab.browser.origins.allows(request.final_url or request.url)


async def _read(tab: Tab, request: Request, command: str, keep: bool = True) -> Body | None:
    """`keep` is False while the answer may yet change."""
    cache, key = tab.state(_Cache), (request.seq, command)
    if key in cache.bodies:
        return cache.bodies[key]
    session = next((session for session in tab.sessions if session.id == request.session_id), tab.session)
    try:
        body = _decode(await session.send(command, {"requestId": request.id}, timeout=READ_SECONDS))
    except CdpError:
        body = None
    # The browser gives a reply's body only once it is whole.
    if keep or (command == _RESPONSE and body is not None):
        cache.keep(key, body)
    return body


def _keep(tab: Tab, key: tuple[int, str], reply: Json) -> None:
    tab.state(_Cache).keep(key, _decode(reply))


def _decode(reply: Json) -> Body | None:
    body: Body = reply.get("body") or reply.get("postData") or reply.get("bufferedData") or ""
    if reply.get("base64Encoded") or "bufferedData" in reply:
        body = b64decode(body)
        with suppress(UnicodeDecodeError):
            body = body.decode()
    return body if len(body) <= MOST_BODY_CHARACTERS else None


def _as_text(body: Body | None) -> str | None:
    return body.decode(errors="backslashreplace") if isinstance(body, bytes) else body

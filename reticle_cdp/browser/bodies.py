"""Request and response bodies, fetched from the browser only when something asks for them."""

import asyncio
from base64 import b64decode
from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial

from ..cdp.connection import CdpError, Session
from ..model.events import Ending, Request
from ..model.wire import Json
from .tab import Tab

MOST_BODY_CHARACTERS = 5_000_000
MOST_CACHED_CHARACTERS = 8_000_000
READ_SECONDS = 3.0
_RESPONSE = "Network.getResponseBody"


class _Cache:
    def __init__(self) -> None:
        self.bodies: OrderedDict[tuple[int, str], str | None] = OrderedDict()
        self.size = 0

    def keep(self, key: tuple[int, str], body: str | None) -> None:
        self.size += 200 + len(body or "") - (200 + len(self.bodies[key] or "") if key in self.bodies else 0)
        self.bodies[key] = body
        while self.size > MOST_CACHED_CHARACTERS or len(self.bodies) > 500:
            self.size -= 200 + len(self.bodies.popitem(last=False)[1] or "")


async def fill_responses(tab: Tab, requests: Iterable[Request]) -> None:
    """Set `body` on these copies, where it can be read."""

    async def fill(request: Request) -> None:
        if request.status in (204, 205) or request.method == "HEAD":
            request.body = ""
        elif request.ending is not None and _is_the_apps(tab, request):
            request.body = await _read(tab, request, _RESPONSE)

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
            request.request_body = await _read(tab, request, "Network.getRequestPostData")
            request.request_body_unread = request.request_body is None


async def close_unread(tab: Tab, requests: Iterable[Request]) -> None:
    """A `no-store` reply that the app never reads gets no last event, though all of it has arrived."""
    for request in requests:
        if await _read(tab, request, _RESPONSE, keep_failure=False) is not None:
            tab.journal.ledger.end(request.id, Ending.FINISHED, tab.journal.tick(), tab.journal.clock())


def _is_the_apps(tab: Tab, request: Request) -> bool:
    return request.resource_type != "Document" or tab.browser.origins.allows(request.final_url or request.url)


async def _read(tab: Tab, request: Request, command: str, keep_failure: bool = True) -> str | None:
    cache, key = tab.state(_Cache), (request.seq, command)
    if key in cache.bodies:
        return cache.bodies[key]
    session = next((session for session in tab.sessions if session.id == request.session_id), tab.session)
    try:
        return _keep(tab, key, await session.send(command, {"requestId": request.id}, timeout=READ_SECONDS))
    except CdpError:
        if keep_failure:
            cache.keep(key, None)
        return None


def _keep(tab: Tab, key: tuple[int, str], reply: Json) -> str | None:
    text: str = reply.get("body") or reply.get("postData") or ""
    text = b64decode(text).decode(errors="backslashreplace") if reply.get("base64Encoded") else text
    tab.state(_Cache).keep(key, body := text if len(text) <= MOST_BODY_CHARACTERS else None)
    return body

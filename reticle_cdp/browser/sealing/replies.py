"""The replies that a hidden context gets in place of the server's: the session's own, a failure, or no data."""

import json
import re
from collections.abc import Hashable
from typing import Any

from msgspec.structs import replace

from ... import protocols
from ...model.proof.events import Ending, Request
from ...model.support.hosts import endpoint_of, path_of
from ..network.bodies import fill_responses
from ..tab import Tab
from .intercepting import Intercepted

_ID = re.compile(r"/[^/]*\d[^/]*")
_TOTAL = re.compile(r"total|count", re.IGNORECASE)
_ERROR = "Internal Server Error"


def shape_of(request: Request) -> Hashable:
    """What a request asks for. It is the same on another run, whose ids differ."""
    endpoint = endpoint_of(request.url)
    origin = endpoint.removesuffix(path := path_of(endpoint))
    return request.method, origin, _ID.sub("/:id", path), tuple(part.name for part in protocols.call_of(request).parts)


def answer_500(one: Intercepted) -> None:
    """The JSON has each of the fields from which apps commonly take a server's message."""
    if "json" in f"{one.request.request_type} {one.paused.header('accept')}":
        body = json.dumps(dict.fromkeys(("error", "message", "detail"), _ERROR))
        one.fulfil(500, {"Content-Type": "application/json"}, body.encode())
    else:
        one.fulfil(500, {"Content-Type": "text/plain"}, _ERROR.encode())


def answer_as(one: Intercepted, earlier: Request, body: bytes | None = None) -> None:
    """`earlier` has had its body read, unless it was blocked."""
    if earlier.ending is Ending.BLOCKED:
        one.fail()
        return
    headers = {name: value for name, value in earlier.headers.items() if name != "content-length"}
    if earlier.content_type:
        headers["content-type"] = earlier.content_type + "; charset=utf-8" * (earlier.body_bytes is None)
    one.fulfil(earlier.status or 200, headers, body or earlier.body_bytes or (earlier.body or "").encode())


def emptied(read: Request) -> bytes | None:
    """Its JSON reply with no items in any list, and totals to match. None if it has no list."""

    def empty(value: Any, key: str = "") -> Any:
        if isinstance(value, dict):
            return {name: empty(item, name) for name, item in value.items()}
        return [] if isinstance(value, list) else 0 if type(value) is int and _TOTAL.search(key) else value

    try:
        reply = json.loads(read.body or "")
        # A batch's own list holds envelopes, not data.
        is_batch = isinstance(reply, list) and all(isinstance(one, dict) and "result" in one for one in reply)
        text = json.dumps(list(map(empty, reply)) if is_batch else empty(reply))
    except (ValueError, RecursionError):
        return None
    return text.encode() if "[]" in text else None


class Tape:
    """The replies that a session has had to its writes, and to the reads that its mocks answered."""

    def __init__(self, session: Tab) -> None:
        self._session = session
        self._requests = [
            request
            for request in session.journal.ledger.since(0)
            # A page that went on without a blocked write would wait for good on one that is held.
            if request.ending in (Ending.FINISHED, Ending.BLOCKED)
            if not request.asset and (request.may_write or request.mocked)
        ]

    async def reply_to(self, request: Request, *, mocked_only: bool = False) -> Request | None:
        """That of the very same request, or else of the latest like it."""
        shape = shape_of(request)
        alike = [one for one in self._requests if (one.mocked or not mocked_only) and shape_of(one) == shape]
        same = [one for one in alike if protocols.identity(one) == protocols.identity(request)]
        if not alike:
            return None
        if (earlier := replace((same or alike)[-1])).ending is Ending.BLOCKED:
            return earlier
        await fill_responses(self._session, [earlier])
        return None if earlier.body is None else earlier

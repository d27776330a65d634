"""Answers the app's requests in the server's place."""

import asyncio
import re
from base64 import b64encode
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from http.client import responses
from typing import Literal

from msgspec.structs import replace

from ...capture.ledger import new_request
from ...cdp.connection import Session
from ...model.proof.events import Request
from ...model.support.recent import Recent
from ...model.wire import Json
from ..tab import Tab
from .desired import Sent, desired, is_worker

NAME = "interception"
# How long a paused request waits for the page's own announcement of it, which says whose it is.
ANNOUNCEMENT_SECONDS = 0.5
MOST_REMEMBERED = 2000


@dataclass(frozen=True)
class Fulfil:
    status: int = 200
    body: bytes = b""
    content_type: str = "application/json"


@dataclass(frozen=True)
class Fail:
    """The ledger records `Failed` as a network error, and `BlockedByClient` as blocked."""

    reason: Literal["Failed", "BlockedByClient"] = "Failed"


@dataclass(eq=False)
class Rule:
    matches: Callable[[Request], bool]
    """It must have no effects: it is also asked about the request that a preflight announces, which has no body."""
    answer: Fulfil | Fail
    delay: float = 0
    url_contains: str = ""
    """Lets the browser pass other requests without asking us."""
    hits: int = 0


@dataclass(eq=False)
class _Paused:
    session: Session
    params: Json
    timer: asyncio.TimerHandle | None = None
    rule: Rule | None = None

    def header(self, name: str) -> str | None:
        return next((value for key, value in self.params["request"]["headers"].items() if key.lower() == name), None)

    def send(self, method: str, **params: object) -> None:
        if self.timer:
            self.timer.cancel()
        self.session.send(method, {"requestId": self.params["requestId"], **params})

    def request(self, method: str | None = None) -> Request:
        """For a request that the ledger does not hold."""
        made = new_request({**self.params, "initiator": {}, "type": self.params["resourceType"]}, 0)
        return replace(made, method=method.upper()) if method else made

    def fulfil(self, status: int, headers: dict[str, str], body: bytes = b"") -> None:
        if origin := self.header("origin"):
            headers = headers | {"Access-Control-Allow-Origin": origin, "Access-Control-Allow-Credentials": "true"}
        self.send(
            "Fetch.fulfillRequest",
            responseCode=status,
            responsePhrase=responses.get(status, "Mocked"),
            responseHeaders=[{"name": name, "value": value} for name, value in headers.items()],
            body=b64encode(body).decode(),
        )


class _Interceptor:
    def __init__(self, tab: Tab) -> None:
        self._tab = tab
        self.passing: list[Rule] = []
        """Those of a run, which come before the caller's mocks."""
        self.mocks: list[Rule] = []
        self._unannounced: dict[str, _Paused] = {}
        self._waiting: set[_Paused] = set()
        self._foreign: Recent[str, None] = Recent(MOST_REMEMBERED)
        self._mocked_early: Recent[str, None] = Recent(MOST_REMEMBERED)

    @property
    def rules(self) -> list[Rule]:
        return [*self.passing, *self.mocks]

    def apply(self, session: Session) -> Sent:
        sent = _reach_past_caches(session, True)
        # A dedicated worker has no Fetch domain: its requests pause on its page.
        if not is_worker(self._tab, session):
            parts = {re.sub(r"[*?\\]", r"\\\g<0>", rule.url_contains) for rule in self.rules}
            sent.append(session.send("Fetch.enable", {"patterns": [{"urlPattern": f"*{part}*"} for part in parts]}))
        return sent

    def suspend(self, session: Session) -> Sent:
        """Pausing stays on, or the app's first requests on its return would race us. Another site's pass untouched."""
        return _reach_past_caches(session, False)

    def undo(self, session: Session) -> Sent:
        # The browser sends whatever is still paused to the server.
        for paused in [paused for paused in self._waiting if paused.session is session]:
            self._answer(paused)
        sent = _reach_past_caches(session, False)
        return sent if is_worker(self._tab, session) else [*sent, session.send("Fetch.disable")]

    def release(self, rules: Sequence[Rule]) -> None:
        for paused in [paused for paused in self._waiting if paused.rule in rules]:
            self._answer(paused)

    def on_event(self, session: Session, method: str, params: Json) -> None:
        """`Fetch.requestPaused` comes from the browser and `requestWillBeSent` from the page, in either order."""
        if method == "Fetch.requestPaused":
            self._paused(_Paused(session, params))
        elif method == "Network.requestWillBeSent":
            self._announced(params["requestId"])
        elif method == "Network.loadingFailed":
            self._waiting -= {one for one in self._waiting if one.params.get("networkId") == params["requestId"]}

    def _paused(self, paused: _Paused) -> None:
        network_id, asked = paused.params.get("networkId"), paused.header("access-control-request-method")
        if asked and paused.params["request"]["method"] == "OPTIONS":
            self._preflight(paused, asked)
        elif network_id is None or network_id in self._unannounced:
            self._decide_by_frame(paused)
        elif self._tab.journal.ledger.get(network_id) or network_id in self._foreign:
            self._decide(paused, self._tab.journal.ledger.get(network_id))
        else:
            self._unannounced[network_id] = paused
            paused.timer = asyncio.get_running_loop().call_later(ANNOUNCEMENT_SECONDS, self._give_up_on, network_id)

    def _announced(self, network_id: str) -> None:
        request = self._tab.journal.ledger.get(network_id)
        if request is None:
            self._foreign.put(network_id, None)
        elif network_id in self._mocked_early:
            request.mocked = True
        if paused := self._unannounced.pop(network_id, None):
            if paused.timer:
                paused.timer.cancel()
            self._decide(paused, request)

    def _give_up_on(self, network_id: str) -> None:
        self._decide_by_frame(self._unannounced.pop(network_id))

    def _decide_by_frame(self, paused: _Paused) -> None:
        frame = self._tab.frames.get(paused.params["frameId"], self._tab.main_frame)
        if self._decide(paused, paused.request() if frame.allowed else None) and "networkId" in paused.params:
            self._mocked_early.put(paused.params["networkId"], None)

    def _decide(self, paused: _Paused, request: Request | None) -> bool:
        """Whether a rule takes it. `request` is None if it is not the app's."""
        # After a redirect the ledger still has the first hop's address.
        url, method = paused.params["request"]["url"], paused.params["request"]["method"].upper()
        leaving = paused.params["resourceType"] == "Document" and method == "GET"
        if request and not (leaving and not self._tab.browser.origins.allows(url)):
            paused.rule = self._first_match(replace(request, url=url, method=method))
        if request is None or paused.rule is None:
            paused.send("Fetch.continueRequest")
            return False
        request.mocked = True
        paused.rule.hits += 1
        self._waiting.add(paused)
        if paused.rule.delay:
            paused.timer = asyncio.get_running_loop().call_later(paused.rule.delay, self._answer, paused)
        else:
            self._answer(paused)
        return True

    def _first_match(self, request: Request) -> Rule | None:
        return next((rule for rule in self.rules if rule.url_contains in request.url and rule.matches(request)), None)

    def _preflight(self, paused: _Paused, method: str) -> None:
        ours = self._tab.browser.origins.allows(paused.header("origin") or "")
        if not ours or not self._first_match(paused.request(method)):
            return paused.send("Fetch.continueRequest")
        allowed = {
            "Access-Control-Allow-Methods": method,
            "Access-Control-Allow-Headers": paused.header("access-control-request-headers") or "*",
            "Access-Control-Max-Age": "0",
        }
        return paused.fulfil(204, allowed)

    def _answer(self, paused: _Paused) -> None:
        self._waiting.discard(paused)
        assert paused.rule is not None
        answer = paused.rule.answer
        if isinstance(answer, Fulfil):
            paused.fulfil(answer.status, {"Content-Type": answer.content_type}, answer.body)
        else:
            paused.send("Fetch.failRequest", errorReason=answer.reason)


def _reach_past_caches(session: Session, on: bool) -> Sent:
    """A reply from the cache or a service worker never pauses."""
    return [
        session.send("Network.setCacheDisabled", {"cacheDisabled": on}),
        session.send("Network.setBypassServiceWorker", {"bypass": on}),
    ]


@dataclass
class _Slot:
    interceptor: _Interceptor | None = None


def _interceptor(tab: Tab) -> _Interceptor:
    slot = tab.state(_Slot)
    if slot.interceptor is None:
        slot.interceptor = _Interceptor(tab)
        tab.listeners.append(slot.interceptor.on_event)
    return slot.interceptor


async def _enforce(tab: Tab, interceptor: _Interceptor) -> None:
    await (desired(tab).put(NAME, interceptor) if interceptor.rules else desired(tab).remove(NAME))


async def set_mocks(tab: Tab, rules: Sequence[Rule]) -> None:
    """Replace the caller's mocks. The first match wins."""
    interceptor = _interceptor(tab)
    interceptor.mocks = list(rules)
    await _enforce(tab, interceptor)


@asynccontextmanager
async def intercepting(tab: Tab, *rules: Rule) -> AsyncIterator[None]:
    """Answer the app's matching requests, in all frames and across loads, for the length of the block."""
    interceptor = _interceptor(tab)
    interceptor.passing += rules
    try:
        await _enforce(tab, interceptor)
        yield
    finally:
        interceptor.passing = [rule for rule in interceptor.passing if rule not in rules]
        interceptor.release(rules)
        await _enforce(tab, interceptor)

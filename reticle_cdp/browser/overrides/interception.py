"""Intercepts the app's requests, and answers those that match a rule with a mock."""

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
from ...devtools import Fetch, Network
from ...devtools.base import Command
from ...model.proof.events import Request
from ...model.support.recent import Recent
from ..tab import Tab
from .active import Override, Overrides, Replies
from .service_workers import divert

# How long a paused request waits for its `requestWillBeSent`, which says whether the app sent it.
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
    """It must have no side effects, because it is also called for a CORS preflight, with a request that has no body."""
    answer: Fulfil | Fail
    delay: float = 0
    url_contains: str = ""
    """Lets the browser pass other requests without asking us."""
    hits: int = 0
    method: str | None = None
    """With `url_contains`, it tells which requests to keep from the app's service worker."""


@dataclass(eq=False)
class Paused:
    session: Session
    event: Fetch.RequestPaused
    timer: asyncio.TimerHandle | None = None
    rule: Rule | None = None

    def header(self, name: str) -> str | None:
        return next((value for key, value in self.event.request.headers.items() if key.lower() == name), None)

    def request(self) -> Request:
        """For a request that the ledger does not hold."""
        return new_request(self.event.request, self.event.request_id, self.event.resource_type)

    def pass_on(self) -> None:
        self.resume(Fetch.ContinueRequest(request_id=self.event.request_id))

    def fulfil(self, status: int, headers: dict[str, str], body: bytes = b"") -> None:
        if origin := self.header("origin"):
            headers = headers | {"Access-Control-Allow-Origin": origin, "Access-Control-Allow-Credentials": "true"}
        reply = Fetch.FulfillRequest(
            request_id=self.event.request_id,
            response_code=status,
            response_phrase=responses.get(status, "Mocked"),
            response_headers=[Fetch.HeaderEntry(name=name, value=value) for name, value in headers.items()],
            body=b64encode(body).decode(),
        )
        self.resume(reply)

    def resume(self, command: Command[None]) -> None:
        if self.timer:
            self.timer.cancel()
        self.session.send(command)


class _Interceptor(Override):
    def __init__(self, tab: Tab) -> None:
        self._tab = tab
        self.temporary: list[Rule] = []
        """The rules of `intercepting` blocks, which take precedence over the caller's mocks."""
        self.mocks: list[Rule] = []
        self._unannounced: dict[str, Paused] = {}
        self._delayed: set[Paused] = set()
        self._foreign: Recent[str, None] = Recent(MOST_REMEMBERED)
        self._mocked_early: Recent[str, None] = Recent(MOST_REMEMBERED)
        # The browser reports that a request is paused, and the page that it is being sent, in either order.
        tab.listen(self._on_paused)
        tab.listen(self._on_announced)
        tab.listen(self._on_failed)

    @property
    def rules(self) -> list[Rule]:
        return [*self.temporary, *self.mocks]

    async def update(self) -> None:
        overrides = self._tab.state(Overrides, self._tab)
        await divert(self._tab, [(rule.method, rule.url_contains) for rule in self.rules if rule.url_contains])
        await (overrides.put(self) if self.rules else overrides.remove(_Interceptor))

    def apply(self, session: Session) -> Replies:
        # A rule for any address guards against writes, and must hold even where the worker cannot be reached.
        replies = _bypass(session, cache=True, worker=not all(rule.url_contains for rule in self.rules))
        # A dedicated worker has no Fetch domain: its requests pause on its page.
        if session not in self._tab.recorder.workers:
            parts = {re.sub(r"[*?\\]", r"\\\g<0>", rule.url_contains) for rule in self.rules}
            patterns = [Fetch.RequestPattern(url_pattern=f"*{part}*") for part in parts]
            replies.append(session.send(Fetch.Enable(patterns=patterns)))
        return replies

    def suspend(self, session: Session) -> Replies:
        """Fetch stays enabled, or we would miss the app's first requests on its return. Other sites are not mocked."""
        return _bypass(session, cache=False, worker=False)

    def undo(self, session: Session) -> Replies:
        # Answer these first, because disabling Fetch sends whatever is still paused to the server.
        self.answer_now(lambda paused: paused.session is session)
        replies = _bypass(session, cache=False, worker=False)
        return replies if session in self._tab.recorder.workers else [*replies, session.send(Fetch.Disable())]

    def answer_now(self, which: Callable[[Paused], bool]) -> None:
        for paused in list(filter(which, self._delayed)):
            self._answer(paused)

    def _on_paused(self, session: Session, event: Fetch.RequestPaused) -> None:
        paused, network_id = Paused(session, event), event.network_id
        if event.request.method == "OPTIONS" and (method := paused.header("access-control-request-method")):
            self._answer_preflight(paused, method)
        elif network_id is None or network_id in self._unannounced:
            self._decide_by_frame(paused)
        elif (request := self._tab.journal.ledger.get(network_id)) or network_id in self._foreign:
            self._decide(paused, request)
        else:
            self._unannounced[network_id] = paused
            paused.timer = asyncio.get_running_loop().call_later(
                ANNOUNCEMENT_SECONDS, lambda: self._decide_by_frame(self._unannounced.pop(network_id))
            )

    def _on_announced(self, session: Session, event: Network.RequestWillBeSent) -> None:
        request = self._tab.journal.ledger.get(event.request_id)
        if request is None:
            self._foreign.put(event.request_id, None)
        elif event.request_id in self._mocked_early:
            request.mocked = True
        if paused := self._unannounced.pop(event.request_id, None):
            if paused.timer:
                paused.timer.cancel()
            self._decide(paused, request)

    def _on_failed(self, session: Session, event: Network.LoadingFailed) -> None:
        self._delayed -= {paused for paused in self._delayed if paused.event.network_id == event.request_id}

    def _decide_by_frame(self, paused: Paused) -> None:
        frame = self._tab.frames.get(paused.event.frame_id, self._tab.main_frame)
        self._decide(paused, paused.request() if frame.allowed else None)
        if paused.rule and paused.event.network_id:
            self._mocked_early.put(paused.event.network_id, None)

    def _decide(self, paused: Paused, request: Request | None) -> None:
        """Mock the request or pass it on. `request` is None if it is not the app's."""
        # After a redirect the ledger still has the first hop's address.
        url, method = paused.event.request.url, paused.event.request.method.upper()
        navigates = paused.event.resource_type == "Document" and method == "GET"
        if request and not (navigates and not self._tab.origins.allows(url)):
            paused.rule = self._first_match(replace(request, url=url, method=method))
        if request is None or paused.rule is None:
            paused.pass_on()
            return
        request.mocked = True
        paused.rule.hits += 1
        if paused.rule.delay:
            self._delayed.add(paused)
            paused.timer = asyncio.get_running_loop().call_later(paused.rule.delay, self._answer, paused)
        else:
            self._answer(paused)

    def _first_match(self, request: Request) -> Rule | None:
        return next((rule for rule in self.rules if rule.url_contains in request.url and rule.matches(request)), None)

    def _answer_preflight(self, paused: Paused, method: str) -> None:
        ours = self._tab.origins.allows(paused.header("origin") or "")
        if not ours or not self._first_match(replace(paused.request(), method=method.upper())):
            return paused.pass_on()
        allowed = {
            "Access-Control-Allow-Methods": method,
            "Access-Control-Allow-Headers": paused.header("access-control-request-headers") or "*",
            "Access-Control-Max-Age": "0",
        }
        return paused.fulfil(204, allowed)

    def _answer(self, paused: Paused) -> None:
        self._delayed.discard(paused)
        assert paused.rule is not None
        answer = paused.rule.answer
        if isinstance(answer, Fulfil):
            paused.fulfil(answer.status, {"Content-Type": answer.content_type}, answer.body)
        else:
            paused.resume(Fetch.FailRequest(request_id=paused.event.request_id, error_reason=answer.reason))


def _bypass(session: Session, *, cache: bool, worker: bool) -> Replies:
    """A request that the cache or a service worker answers is never paused, so it could not be mocked."""
    commands = Network.SetCacheDisabled(cache_disabled=cache), Network.SetBypassServiceWorker(bypass=worker)
    return [session.send(command) for command in commands]


async def set_mocks(tab: Tab, rules: Sequence[Rule]) -> None:
    """Replace the caller's mocks. The first match wins."""
    interceptor = tab.state(_Interceptor, tab)
    interceptor.mocks = list(rules)
    await interceptor.update()


@asynccontextmanager
async def intercepting(tab: Tab, *rules: Rule) -> AsyncIterator[None]:
    """Answer the app's matching requests, in all frames and across loads, for the length of the block."""
    interceptor = tab.state(_Interceptor, tab)
    interceptor.temporary += rules
    try:
        await interceptor.update()
        yield
    finally:
        interceptor.temporary = [rule for rule in interceptor.temporary if rule not in rules]
        interceptor.answer_now(lambda paused: paused.rule in rules)
        await interceptor.update()

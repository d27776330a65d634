"""Puts each request that a tab's scripts and forms send to a policy, ahead of the app's service worker if asked."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from ... import protocols
from ...cdp.connection import Session, may_go_unawaited
from ...devtools import Fetch, Network
from ...model.proof.events import Request
from ...model.support.hosts import endpoint_of
from ..overrides.active import acknowledged
from ..overrides.interception import ANNOUNCEMENT_SECONDS, Paused
from ..overrides.service_workers import divert
from ..tab import Tab

# No other kind of request can carry a body, and a development server sends hundreds of scripts.
_KINDS = ("Document", "XHR", "Fetch", "Ping", "CSPViolationReport", "Other")


@dataclass(eq=False)
class Intercepted:
    """A request that waits for the policy. If that gives it no answer, it is held open."""

    paused: Paused
    request: Request
    """As it is about to be sent."""
    record: Request | None
    """The ledger's record of it, which knows whose work it is."""
    answered: bool = False

    @property
    def writes(self) -> bool:
        return protocols.writes(self.request)

    def fulfil(self, status: int, headers: dict[str, str], body: bytes = b"") -> None:
        self._mark_answered()
        self.paused.fulfil(status, headers, body)

    def fail(self) -> None:
        self._mark_answered()
        paused = self.paused
        paused.resume(Fetch.FailRequest(request_id=paused.event.request_id, error_reason="InternetDisconnected"))

    def _mark_answered(self) -> None:
        self.answered = True
        if self.record:
            self.record.mocked = True


Policy = Callable[[Intercepted], Awaitable[None]]


class Interceptor:
    """For a tab in a context of our own. It lasts as long as the tab."""

    def __init__(self, tab: Tab, policy: Policy) -> None:
        self._tab, self.policy = tab, policy
        self._diverting = False
        self._deciding: set[asyncio.Task[None]] = set()

    @property
    def is_deciding(self) -> bool:
        return bool(self._deciding)

    async def start(self) -> None:
        self._tab.listen(self._on_paused)
        self._tab.on_session.append(self._prepare)
        await self._enable(self._tab.session)

    async def go_ahead_of_service_worker(self, *requests: Request) -> None:
        """From here on the app's service worker sees neither these requests nor any write."""
        reads = [("GET", endpoint_of(request.url)) for request in requests if request.method == "GET"]
        self._diverting = True
        # The worker diverts only the requests of a tab whose cache is off.
        await acknowledged(map(_without_cache, self._tab.sessions))
        await divert(self._tab, [*((method, "") for method in ("POST", "PUT", "PATCH", "DELETE")), *reads])

    def _prepare(self, session: Session) -> None:
        if self._diverting:
            _without_cache(session)
        # A dedicated worker has no Fetch domain: its requests pause on its page.
        if (worker := self._tab.recorder.workers.get(session)) is None or worker.is_service:
            self._enable(session)

    def _enable(self, session: Session) -> Awaitable[None]:
        return session.send(Fetch.Enable(patterns=[Fetch.RequestPattern(resource_type=kind) for kind in _KINDS]))

    def _on_paused(self, session: Session, event: Fetch.RequestPaused) -> None:
        self._deciding.add(task := asyncio.create_task(self._decide(Paused(session, event))))
        task.add_done_callback(may_go_unawaited)
        task.add_done_callback(self._decided)

    def _decided(self, task: "asyncio.Task[None]") -> None:
        self._deciding.discard(task)
        if not task.cancelled() and task.exception():
            self._tab.note_bug()
        self._tab.wake()

    async def _decide(self, paused: Paused) -> None:
        tab, event = self._tab, paused.event
        if event.request.method == "OPTIONS":
            return paused.pass_on()
        frame = tab.frames.get(event.frame_id)
        if event.network_id and event.resource_type != "Document" and (frame is None or frame.allowed):
            # The browser reports that a request is paused, and the page that it is being sent, in either order.
            await tab.until(lambda: tab.journal.ledger.get(event.network_id or ""), ANNOUNCEMENT_SECONDS)
        return await self.policy(Intercepted(paused, paused.request(), tab.journal.ledger.get(event.network_id or "")))


def _without_cache(session: Session) -> Awaitable[None]:
    return session.send(Network.SetCacheDisabled(cache_disabled=True))

"""A session: one tab on an allowed origin. It owns its lifetime and buffers; features are functions that take it."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any, overload

import structlog
from msgspec import Raw

from ..capture.journal import Journal
from ..cdp.connection import CdpError, NoReply, Session, parse
from ..cdp.events import E, Listeners, Subscription
from ..model.errors import Code, ReticleError
from ..model.wire import Json
from ..page.bundles import bundle
from .dialogs import Dialogs
from .frame import Frame, Slots
from .frame_tree import FrameTree
from .recorder import BINDING, Recorder, Worker

if TYPE_CHECKING:
    from .browser import Browser

EventListener = Callable[[Session, str, Json], None]
ATTACH_SECONDS = 5.0
DOCUMENT_SECONDS = 3.0
DETACH_SECONDS = 1.0
# Durable messages keep a reply readable after a navigation, and when the app never reads it.
_NETWORK = {
    "maxTotalBufferSize": 40_000_000,
    "maxResourceBufferSize": 10_000_000,
    "maxPostDataSize": 256_000,
    "enableDurableMessages": True,
}
_AUTO_ATTACH = {"autoAttach": True, "waitForDebuggerOnStart": True, "flatten": True}


class Tab:
    def __init__(self, browser: "Browser", session_id: str, info: Json) -> None:
        self.browser, self.id, self.target_id = browser, session_id, info["targetId"]
        self.context_id: str | None = info.get("browserContextId")
        self.title = ""
        self.listed = True
        """False for a tab that a run uses for itself, which no client sees or falls back on."""
        self.leased = False
        self.closed = self.crashed = False
        self.popups: dict[str, int] = {}
        """The open targets that it has opened, each with the cursor of that moment."""
        self.popup_announced = 0
        """The cursor at which it last said that it would open one."""
        self.state = Slots()
        self.drive_lock = asyncio.Lock()
        self.journal = Journal(asyncio.get_running_loop().time)
        self.dialogs = Dialogs(browser.origins)
        self.listeners: list[EventListener] = []
        self._listeners = Listeners(lambda method: structlog.get_logger().exception("cdp_event_failed", method=method))
        self.on_session: list[Callable[[Session], None]] = []
        """Called for each new cross-site frame or worker, before it runs."""
        self.on_detach: list[Callable[[], Awaitable[None]]] = []
        self.sessions: list[Session] = []
        allowed = browser.origins.allows(info["url"])
        main = Frame(self.target_id, None, browser.connection.session(""), info["url"], allowed)
        self.tree = FrameTree(main, browser.origins, self.journal)
        self.recorder = Recorder(self.journal, self.tree, browser.origins, browser.redactor)
        self.last_app_url: str = info["url"] if allowed else ""
        self._attaching: asyncio.Task[None] | None = None
        self._waiters: list[asyncio.Future[None]] = []

    @property
    def main_frame(self) -> Frame:
        return self.tree.main

    @property
    def frames(self) -> dict[str, Frame]:
        return self.tree.frames

    @property
    def session(self) -> Session:
        return self.tree.main.session

    @property
    def url(self) -> str:
        """Where it is, or while it is away, where it last was in the app."""
        return self.main_frame.url if self.main_frame.allowed else self.last_app_url

    @property
    def attached(self) -> bool:
        """From the moment that we ask."""
        return bool(self.sessions) or (self._attaching is not None and not self._attaching.done())

    @property
    def hidden(self) -> bool:
        return self.recorder.page_hidden

    @property
    def loss(self) -> str | None:
        """How it went out of sight, if it has."""
        if self.closed:
            return "The tab closed" if self.browser.connected else "The browser went away"
        if self.crashed:
            return "The tab crashed"
        if self.tree.failed_url:
            return "The tab shows the browser's error page"
        return None if self.main_frame.allowed else "The tab has left the allowed origins"

    def require_present(self) -> None:
        if loss := self.loss:
            if self.closed:
                raise ReticleError(Code.SESSION_GONE, loss + ".", "List the sessions, or navigate to the app's URL.")
            raise ReticleError(
                Code.SESSION_AWAY, loss + ".", "Navigate to the app's URL, or wait until the tab is back."
            )
        if self.dialogs.showing:
            recovery = "Answer it in the browser; the next action or navigation also dismisses it."
            raise ReticleError(Code.PAGE_UNRESPONSIVE, "A JavaScript dialog is blocking the page.", recovery)

    async def documents(self) -> list[Frame]:
        """The allowed frames that have a document, top first."""
        await self.until(lambda: bool(self.loss or self.main_frame.document), DOCUMENT_SECONDS)
        self.require_present()
        if not self.main_frame.document:
            raise ReticleError(Code.PAGE_CHANGED, "The page is between documents.", "Try again once it has loaded.")
        return [frame for frame in self.frames.values() if frame.document]

    async def changed(self, timeout: float) -> None:
        """Return at the next event, or after the timeout."""
        loop = asyncio.get_running_loop()
        self._waiters.append(waiter := loop.create_future())
        timer = loop.call_later(timeout, self.wake)
        try:
            await waiter
        finally:
            timer.cancel()

    async def until(self, condition: Callable[[], object], timeout: float) -> bool:
        deadline = self.journal.clock() + timeout
        while not condition() and (left := deadline - self.journal.clock()) > 0:
            await self.changed(left)
        return bool(condition())

    def wake(self) -> None:
        waiters, self._waiters = self._waiters, []
        for waiter in waiters:
            if not waiter.done():
                waiter.set_result(None)

    @overload
    def listen(self, listener: Callable[[Session, E], object]) -> Subscription: ...

    @overload  # TEMPORARY
    def listen(self, listener: EventListener) -> Subscription: ...

    def listen(self, listener: Any) -> Subscription:
        """Call `listener(session, event)` for each event of the type that its `event` parameter is annotated with."""
        if "event" in listener.__annotations__:
            return self._listeners.add(listener)
        self.listeners.append(listener)
        return Subscription(lambda: self.listeners.remove(listener))

    def start_attaching(self) -> "asyncio.Task[None]":
        if self._attaching is None or not self.attached:
            self._attaching = asyncio.create_task(self._attach())
            self._attaching.add_done_callback(lambda done: done.cancelled() or done.exception())
        return self._attaching

    async def ready(self) -> None:
        task = self.start_attaching()
        try:
            return task.result() if task.done() else await asyncio.shield(task)
        except CdpError:
            if self.closed:
                self.require_present()
            raise ReticleError(
                Code.PAGE_UNRESPONSIVE,
                "The tab does not answer: it is asleep, busy, or showing a dialog that opened before we attached.",
                "Bring the tab to the front and close any dialog, or reload it.",
            ) from None

    async def _attach(self) -> None:
        connection = self.browser.connection
        reply = await connection.root.send("Target.attachToTarget", {"targetId": self.target_id, "flatten": True})
        session = self.main_frame.session = connection.session(reply["sessionId"])
        try:
            await asyncio.gather(*self._enable(session, is_page=True))
        except CdpError:
            self.sessions.clear()
            connection.root.send("Target.detachFromTarget", {"sessionId": session.id})
            raise
        # The browser announces a new tab by the URL that it is about to load.
        if self.last_app_url and self.main_frame.url in ("", "about:blank"):
            await self.until(lambda: self.closed or self.main_frame.url not in ("", "about:blank"), ATTACH_SECONDS)
        if self.main_frame.allowed:
            self.journal.unobserved_until = self.journal.tick()

    def _enable(self, session: Session, is_page: bool) -> "list[asyncio.Future[Json]]":
        """Written together and not awaited one by one: a paused target answers nothing until it is resumed."""
        self.sessions.append(session)
        session.listener = self._on_event
        send = partial(session.send, timeout=ATTACH_SECONDS)
        replies = []
        if is_page:
            replies += [
                send("Page.enable"),
                send("Page.getFrameTree", on_reply=lambda reply: self.tree.adopt(session, reply["frameTree"])),
            ]
        replies += [
            send("Runtime.enable"),
            send("Network.enable", _NETWORK),
            send("Target.setAutoAttach", _AUTO_ATTACH),
        ]
        if is_page:
            config = json.dumps({"binding": BINDING, **self.browser.origins.for_page()})
            is_blank = session is self.session and not self.last_app_url
            script = {"source": f"void ({bundle('main')})({config})", "runImmediately": not is_blank}
            replies += [
                send("Runtime.addBinding", {"name": BINDING}),
                send("Page.addScriptToEvaluateOnNewDocument", script),
            ]
        return replies

    def _on_event(self, session: Session, method: str, raw: Raw) -> None:
        params = parse(raw)
        self.recorder.on_event(session, method, params)
        if not method.startswith(("Network.", "Runtime.console")):
            self._on_lifecycle(session, method, params)
        self._listeners.dispatch(session, method, raw)
        for listener in self.listeners:
            listener(session, method, params)
        if self._waiters:
            self.wake()

    def _on_lifecycle(self, session: Session, method: str, params: Json) -> None:
        if method == "Target.attachedToTarget":
            self.take_in(session.connection.session(params["sessionId"]), params["targetInfo"])
        elif method == "Target.detachedFromTarget":
            self.let_go(params["sessionId"])
        elif method == "Inspector.targetCrashed":
            self.crashed = self.crashed or session is self.session
            self.tree.drop_contexts(session)
            session.connection.fail_pending(session)
            if session in self.recorder.workers:
                self.journal.ledger.abandon_session(session.id, self.journal.tick(), self.journal.clock())
        elif method == "Inspector.targetReloadedAfterCrash" and session in self.recorder.workers:
            # A worker that starts again while we are attached waits for us.
            session.send("Runtime.runIfWaitingForDebugger")
        elif method == "Page.windowOpen":
            self.popup_announced = self.journal.tick()
        elif session not in self.recorder.workers:
            self.tree.on_event(session, method, params)
            self.dialogs.on_event(session, method, params)
            if method == "Page.frameNavigated" and params["frame"]["id"] == self.main_frame.id:
                self.crashed = False
            if self.main_frame.allowed:
                self.last_app_url = self.main_frame.url

    def take_in(self, child: Session, info: Json) -> None:
        """A cross-site frame or a worker."""
        if info["type"].endswith("worker"):
            allowed = self.browser.origins.allows(info["url"].removeprefix("blob:")) or info["url"].startswith("data:")
            self.recorder.workers[child] = Worker(info["type"] != "worker", allowed)
        if info["type"] == "iframe" or (child in self.recorder.workers and self.recorder.workers[child].allowed):
            self._enable(child, is_page=info["type"] == "iframe")
            for prepare in self.on_session:
                prepare(child)
        child.send("Runtime.runIfWaitingForDebugger")

    def let_go(self, session_id: str | None) -> None:
        def stays(session: Session) -> bool:
            return session.open and session.id != session_id

        self.recorder.workers = {session: worker for session, worker in self.recorder.workers.items() if stays(session)}
        for session in [session for session in self.sessions if not stays(session)]:
            self.sessions.remove(session)
            self.tree.drop_contexts(session)
        self.journal.ledger.abandon_session(session_id, self.journal.tick(), self.journal.clock())

    def mark_closed(self) -> None:
        self.closed = True
        self.tree.drop_contexts(self.session)
        self.wake()

    async def detach(self) -> None:
        """Leave the page as we found it."""

        async def stand_down(frame: Frame) -> None:
            if frame.document:
                await (await frame.document.main()).call("standDown")

        with suppress(TimeoutError, NoReply):
            async with asyncio.timeout(DETACH_SECONDS):
                await asyncio.gather(*(undo() for undo in self.on_detach), return_exceptions=True)
                await asyncio.gather(*map(stand_down, self.frames.values()), return_exceptions=True)

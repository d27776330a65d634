"""A session: one tab on an allowed origin. It owns its lifetime and buffers; features are functions that take it."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from msgspec import Raw

from ..capture.journal import Journal
from ..capture.redact import Redactor
from ..cdp.connection import CdpError, Connection, Detached, Session, may_go_unawaited
from ..cdp.events import Listeners, Subscription
from ..devtools import Inspector, Log, Network, Page, Runtime, Target
from ..model.errors import Code, ReticleError
from ..page.bridge import PageCall
from ..page.bundles import bundle
from .custody import Custody
from .dialogs import Dialogs
from .frame import Document, Frame, Slots
from .frame_tree import FrameTree
from .origins import Origins
from .recorder import BINDING, Recorder, Worker

ATTACH_SECONDS = 5.0
SILENCE_SECONDS = 0.3
DOCUMENT_SECONDS = 3.0
DETACH_SECONDS = 1.0
STAND_DOWN = PageCall[[], None]("standDown")
# Durable messages keep a reply readable after a navigation, and when the app never reads it.
_ENABLE_NETWORK = Network.Enable(
    max_total_buffer_size=40_000_000,
    max_resource_buffer_size=10_000_000,
    max_post_data_size=256_000,
    enable_durable_messages=True,
)
_Lifecycle = (
    Target.AttachedToTarget
    | Target.DetachedFromTarget
    | Inspector.TargetCrashed
    | Inspector.TargetReloadedAfterCrash
    | Page.WindowOpen
    | Page.FrameNavigated
)


@dataclass
class Popup:
    opened_at: int
    """The opener's cursor at that moment."""
    loading: bool = True
    session_id: str | None = None
    """Set while it shows the app."""
    elsewhere: str | None = None
    """Its origin, while that is not allowed."""


class Tab:
    def __init__(
        self,
        name: str,
        target_id: str,
        context_id: str | None,
        url: str,
        connection: Connection,
        origins: Origins,
        redactor: Redactor,
    ) -> None:
        self.id, self.target_id, self.context_id = name, target_id, context_id
        self.connection, self.origins = connection, origins
        self.title = ""
        self.listed = True
        """False for a tab that a run uses for itself, which no client sees or falls back on."""
        self.leased = False
        self.closed = self.crashed = False
        self.discarded = False
        """It had no page when we attached, as the browser had freed its memory. It counts as crashed too."""
        self.opened: dict[str, Popup] = {}
        """The popups that it has opened and that are still open, by target id."""
        self.popup_announced = 0
        """The cursor at which it last said that it would open one."""
        self.state = Slots()
        self.drive_lock = asyncio.Lock()
        self.journal = Journal(asyncio.get_running_loop().time)
        self.on_session: list[Callable[[Session], None]] = []
        """Called for each new cross-site frame or worker, before it runs."""
        self.on_detach: list[Callable[[], Awaitable[None]]] = []
        self.sessions: list[Session] = []
        main = Frame(self.target_id, None, connection.session(""), url, origins.allows(url))
        self.tree = FrameTree(main, origins, self.journal)
        self.custody = Custody(self.tree, self.journal)
        self.dialogs = Dialogs(origins, self.tree, self.custody)
        self.recorder = Recorder(self.journal, self.tree, origins, redactor)
        self.last_app_url = url if main.allowed else ""
        self._attaching: asyncio.Task[None] | None = None
        self._waiters: list[asyncio.Future[None]] = []
        self._listeners = Listeners()
        self.recorder.listen(self._listeners)
        self.tree.listen(self._listeners)
        self.listen(self.custody.on_event)
        self.listen(self.dialogs.on_event)
        self.listen(self._on_lifecycle)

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
        """True from the moment that we ask to attach."""
        return bool(self.sessions) or (self._attaching is not None and not self._attaching.done())

    @property
    def hidden(self) -> bool:
        return self.recorder.page_hidden

    @property
    def loss(self) -> str | None:
        """Why we can no longer observe it, if that is so."""
        if self.closed:
            return "The tab closed" if self.connection.root.open else "The browser went away"
        if self.crashed:
            return "The browser has discarded the tab" if self.discarded else "The tab crashed"
        if self.tree.failed_url:
            return "The tab shows the browser's error page"
        return None if self.main_frame.allowed else "The tab has left the allowed origins"

    @property
    def away(self) -> bool:
        """It shows another site, from which it may yet return."""
        return not (self.main_frame.allowed or self.closed or self.crashed or self.tree.failed_url)

    def require_ours(self) -> None:
        if self.custody.taken and not self.closed:
            raise ReticleError(
                Code.SESSION_AWAY,
                "The person has taken the tab off the allowed origins, so it is left alone.",
                "Navigate to the app's URL, which opens another tab; or wait until this one is back.",
            )

    def require_present(self) -> None:
        self.require_ours()
        if loss := self.loss:
            if self.closed:
                raise ReticleError(Code.SESSION_GONE, loss + ".", "List the sessions, or navigate to the app's URL.")
            way_back = "Navigate to the app's URL, or wait until the tab is back."
            raise ReticleError(
                Code.SESSION_AWAY, loss + ".", "Reload it with reticle_navigate." if self.crashed else way_back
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

    async def app_documents(self) -> list[Document]:
        return [frame.document for frame in await self.documents() if frame.document]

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

    def listen(self, listener: Callable[[Session, Any], object]) -> Subscription:
        """Call `listener(session, event)` for each event of the type that its `event` parameter is annotated with."""
        return self._listeners.add(listener)

    def start_attaching(self) -> "asyncio.Task[None]":
        if self._attaching is None or not self.attached:
            self._attaching = asyncio.create_task(self._attach())
            self._attaching.add_done_callback(may_go_unawaited)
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
        reply = await self.connection.root.send(Target.AttachToTarget(target_id=self.target_id, flatten=True))
        session = self.main_frame.session = self.connection.session(reply.session_id)
        try:
            enabled = asyncio.gather(*self._enable(session, is_page=True))
            enabled.add_done_callback(may_go_unawaited)
            if not (await asyncio.wait([enabled], timeout=SILENCE_SECONDS))[0] and self.title:
                # The browser answers this itself, and first reports a crash if the tab has no renderer.
                with suppress(Detached):
                    await session.send(Inspector.Enable())
                self.discarded = self.crashed
            if self.discarded:
                return
            await enabled
        except CdpError:
            self.sessions.clear()
            self.connection.root.send(Target.DetachFromTarget(session_id=session.id))
            raise
        # The browser announces a new tab by the URL that it is about to load.
        if self.last_app_url and self.main_frame.url in ("", "about:blank"):
            await self.until(lambda: self.closed or self.main_frame.url not in ("", "about:blank"), ATTACH_SECONDS)
        if self.main_frame.allowed:
            self.journal.unobserved_until = self.journal.tick()

    def _enable(self, session: Session, is_page: bool) -> "list[asyncio.Future[Any]]":
        """Written together and not awaited one by one: a paused target answers nothing until it is resumed."""
        self.sessions.append(session)
        session.listener, session.on_bug = self._on_event, self.note_bug
        send = partial(session.send, timeout=ATTACH_SECONDS)
        replies: list[asyncio.Future[Any]] = []
        if is_page:
            replies += [
                send(Page.Enable()),
                send(Log.Enable()),
                send(Page.GetFrameTree(), on_reply=lambda reply: self.tree.adopt(session, reply.frame_tree)),
            ]
        auto_attach = Target.SetAutoAttach(auto_attach=True, wait_for_debugger_on_start=True, flatten=True)
        replies += [send(Runtime.Enable()), send(_ENABLE_NETWORK), send(auto_attach)]
        if is_page:
            source = f"void ({bundle('main')})({json.dumps({'binding': BINDING, **self.origins.for_page()})})"
            is_blank = session is self.session and not self.last_app_url
            script = Page.AddScriptToEvaluateOnNewDocument(source=source, run_immediately=not is_blank)
            replies += [send(Runtime.AddBinding(name=BINDING)), send(script)]
        return replies

    def note_bug(self) -> None:
        self.journal.note_bug()
        self.wake()

    def _on_event(self, session: Session, method: str, params: Raw) -> None:
        self._listeners.dispatch(session, method, params)
        if self.tree.main.allowed:
            self.last_app_url = self.tree.main.url
        if self._waiters:
            self.wake()

    def _on_lifecycle(self, session: Session, event: _Lifecycle) -> None:
        match event:
            case Target.AttachedToTarget():
                self.add_child(self.connection.session(event.session_id), event.target_info)
            case Target.DetachedFromTarget():
                self.remove_child(event.session_id)
            case Inspector.TargetCrashed():
                self.crashed = self.crashed or session is self.session
                self.tree.drop_contexts(session)
                self.connection.fail_pending(session)
                if session in self.recorder.workers:
                    self.journal.ledger.abandon_session(session.id)
            case Inspector.TargetReloadedAfterCrash() if session in self.recorder.workers:
                # A worker that starts again while we are attached waits for us.
                session.send(Runtime.RunIfWaitingForDebugger())
            case Page.WindowOpen():
                self.popup_announced = self.journal.tick()
            case Page.FrameNavigated() if event.frame.id == self.main_frame.id:
                self.crashed = self.discarded = False

    def add_child(self, child: Session, info: Target.TargetInfo) -> None:
        """A cross-site frame or a worker."""
        if info.type.endswith("worker"):
            allowed = self.origins.allows(info.url.removeprefix("blob:")) or info.url.startswith("data:")
            self.recorder.workers[child] = Worker(info.type != "worker", allowed)
        if info.type == "iframe" or (child in self.recorder.workers and self.recorder.workers[child].allowed):
            self._enable(child, is_page=info.type == "iframe")
            for prepare in self.on_session:
                prepare(child)
        child.send(Runtime.RunIfWaitingForDebugger())

    def remove_child(self, session_id: str | None) -> None:
        def stays(session: Session) -> bool:
            return session.open and session.id != session_id

        self.recorder.workers = {session: worker for session, worker in self.recorder.workers.items() if stays(session)}
        for session in [session for session in self.sessions if not stays(session)]:
            self.sessions.remove(session)
            self.tree.drop_contexts(session)
        self.journal.ledger.abandon_session(session_id)

    def mark_closed(self) -> None:
        self.closed = True
        self.tree.drop_contexts(self.session)
        self.wake()

    async def detach(self) -> None:
        """Leave the page as we found it."""

        async def stand_down(document: Document) -> None:
            await STAND_DOWN(await document.main())

        async def try_all(steps: Iterable[Awaitable[None]]) -> None:
            tasks = [asyncio.ensure_future(step) for step in steps]
            for task in tasks:
                task.add_done_callback(may_go_unawaited)
            await asyncio.gather(*tasks, return_exceptions=True)

        with suppress(TimeoutError):
            async with asyncio.timeout(DETACH_SECONDS):
                await try_all(undo() for undo in self.on_detach)
                await try_all(stand_down(frame.document) for frame in self.frames.values() if frame.document)

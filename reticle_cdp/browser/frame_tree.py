"""Keeps a tab's frames, and each one's current document, in step with the browser."""

from ..capture.journal import Journal
from ..cdp.connection import Session
from ..cdp.events import Listeners
from ..devtools import Page, Runtime
from ..model.proof.events import Route
from ..model.proof.records import LOAD_JOB
from .frame import Document, Frame
from .origins import Origins

_INHERITING = ("about:", "data:", "blob:")
_FrameEvent = (
    Page.FrameDetached
    | Page.NavigatedWithinDocument
    | Page.FrameRequestedNavigation
    | Page.FrameStartedLoading
    | Page.FrameStoppedLoading
)


class FrameTree:
    def __init__(self, main: Frame, origins: Origins, journal: Journal) -> None:
        self.main = main
        self.frames = {main.id: main}
        self.failed_url: str | None = None
        """The app URL that the top frame could not load, while it shows the browser's error page."""
        self._origins, self._journal = origins, journal
        # A page restored from the back-forward cache announces its contexts before its frames.
        self._contexts: dict[str, tuple[Session, Runtime.ExecutionContextDescription]] = {}

    def in_context(self, session: Session, context_id: int) -> Frame | None:
        for frame in self.frames.values():
            if frame.document and frame.document.context_id == context_id and frame.document.session is session:
                return frame
        return None

    def adopt(self, session: Session, tree: Page.FrameTree) -> None:
        """Add the frames that were there before we listened."""
        if frame := self._place(session, tree.frame.id, tree.frame.parent_id):
            self._set_url(frame, tree.frame)
            frame.born = frame.born or self._journal.tick()
        for child in tree.child_frames or ():
            self.adopt(session, child)

    def listen(self, listeners: Listeners) -> None:
        for listener in (self._attached, self._navigated, self._changed, self._context_created, self._context_gone):
            listeners.add(listener)

    def _attached(self, session: Session, event: Page.FrameAttached) -> None:
        self._place(session, event.frame_id, event.parent_frame_id)

    def _changed(self, session: Session, event: _FrameEvent) -> None:
        if not (frame := self.frames.get(event.frame_id)):
            return
        match event:
            case Page.FrameDetached() if event.reason != "swap":
                self._remove(frame)
            case Page.NavigatedWithinDocument():
                previous, frame.url, frame.asked_to_navigate = frame.url, event.url, 0
                self._note_route(frame, previous)
            case Page.FrameRequestedNavigation(disposition="currentTab"):
                frame.asked_to_navigate = self._journal.clock()
            case Page.FrameStartedLoading():
                frame.asked_to_navigate, frame.loading_since = 0, self._journal.tick()
            case Page.FrameStoppedLoading():
                frame.loading_since = None

    def _context_gone(
        self, session: Session, event: Runtime.ExecutionContextDestroyed | Runtime.ExecutionContextsCleared
    ) -> None:
        only = event.execution_context_unique_id if isinstance(event, Runtime.ExecutionContextDestroyed) else None
        self.drop_contexts(session, only)

    def drop_contexts(self, session: Session, unique_id: str | None = None) -> None:
        for frame_id, (owner, context) in list(self._contexts.items()):
            if owner is session and unique_id in (None, context.unique_id):
                del self._contexts[frame_id]
                if frame := self.frames.get(frame_id):
                    frame.drop_document()

    def _place(self, session: Session, frame_id: str, parent_id: str | None) -> Frame | None:
        if frame_id not in self.frames and (parent := self.frames.get(parent_id or "")):
            self.frames[frame_id] = Frame(frame_id, parent, session, allowed=parent.allowed, born=self._journal.tick())
        if frame := self.frames.get(frame_id):
            frame.session = session
        return frame

    def _set_url(self, frame: Frame, info: Page.Frame) -> None:
        frame.url = info.url + (info.url_fragment or "")
        inherits = frame.parent is not None and (not frame.url or frame.url.startswith(_INHERITING))
        frame.allowed = (inherits or self._origins.allows(frame.url)) and (frame.parent is None or frame.parent.allowed)
        if frame is self.main:
            unreachable = info.unreachable_url or ""
            self.failed_url = unreachable if self._origins.allows(unreachable) else None
        self._reconcile(frame)

    def _navigated(self, session: Session, event: Page.FrameNavigated) -> None:
        info, journal = event.frame, self._journal
        if not (frame := self._place(session, info.id, info.parent_id)):
            return
        for child in [other for other in self.frames.values() if other.parent is frame]:
            self._remove(child)
        journal.ledger.abandon_frame(frame.id, info.loader_id)
        previous, was_allowed = frame.url, frame.allowed
        self._set_url(frame, info)
        if frame is self.main and frame.allowed:
            if not was_allowed and previous.startswith("http"):
                journal.away_until = journal.tick()
            if not journal.acting and not journal.is_finishing_action():
                # A load that we did not cause starts a new window, early enough to include its own request.
                journal.mark(LOAD_JOB, since=frame.loading_since, driven=False)
            journal.document_began, journal.document_request = journal.tick(), info.loader_id
        frame.born = journal.tick()
        self._note_route(frame, previous if was_allowed else "")
        if event.type == "BackForwardCacheRestore":
            session.send(Page.GetFrameTree(), on_reply=lambda reply: self.adopt(session, reply.frame_tree))

    def _note_route(self, frame: Frame, previous: str) -> None:
        if frame is self.main and frame.allowed:
            journal = self._journal
            journal.add(journal.routes, Route(seq=journal.tick(), url=frame.url, previous=previous), 2 * len(frame.url))

    def _context_created(self, session: Session, event: Runtime.ExecutionContextCreated) -> None:
        details = event.context.aux_data or {}
        if not details.get("isDefault"):
            return
        self._contexts[details["frameId"]] = session, event.context
        if frame := self.frames.get(details["frameId"]):
            frame.drop_document()
            self._reconcile(frame)

    def _reconcile(self, frame: Frame) -> None:
        session, context = self._contexts.get(frame.id, (frame.session, None))
        if not frame.allowed or not context or self._origins.is_foreign(context.origin):
            frame.drop_document()
        elif frame.document is None:
            frame.session, frame.document = session, Document(session, frame.id, context.id)

    def _remove(self, frame: Frame) -> None:
        for doomed in [other for other in self.frames.values() if frame in other.lineage() and other is not self.main]:
            doomed.drop_document()
            del self.frames[doomed.id]
            self._journal.ledger.abandon_frame(doomed.id, None)

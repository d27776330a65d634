"""Keeps a tab's frames, and each one's current document, in step with the browser."""

from ..capture.journal import Journal
from ..cdp.connection import Session
from ..model.proof.events import Route
from ..model.proof.records import LOAD_JOB
from ..model.wire import Json
from .frame import Document, Frame
from .origins import Origins

_INHERITING = ("about:", "data:", "blob:")


class FrameTree:
    def __init__(self, main: Frame, origins: Origins, journal: Journal) -> None:
        self.main = main
        self.frames = {main.id: main}
        self.failed_url: str | None = None
        """The app URL that the top frame could not load, while it shows the browser's error page."""
        self._origins, self._journal = origins, journal
        # A page restored from the back-forward cache announces its contexts before its frames.
        self._contexts: dict[str, tuple[Session, int, str]] = {}

    def in_context(self, session: Session, context_id: int) -> Frame | None:
        for frame in self.frames.values():
            if frame.document and frame.document.context_id == context_id and frame.document.session is session:
                return frame
        return None

    def adopt(self, session: Session, tree: Json) -> None:
        """Take in frames that were there before we listened."""
        if frame := self._place(session, tree["frame"]["id"], tree["frame"].get("parentId")):
            self._point(frame, tree["frame"])
            frame.born = frame.born or self._journal.tick()
        for child in tree.get("childFrames", ()):
            self.adopt(session, child)

    def on_event(self, session: Session, method: str, params: Json) -> None:
        frame = self.frames.get(params.get("frameId", ""))
        if method == "Page.frameNavigated":
            self._navigated(session, params)
        elif method == "Page.frameAttached":
            self._place(session, params["frameId"], params["parentFrameId"])
        elif method == "Runtime.executionContextCreated":
            self._context_created(session, params["context"])
        elif method in ("Runtime.executionContextDestroyed", "Runtime.executionContextsCleared"):
            self.drop_contexts(session, params.get("executionContextId"))
        elif frame is None:
            return
        elif method == "Page.frameDetached" and params.get("reason") != "swap":
            self._remove(frame)
        elif method == "Page.navigatedWithinDocument":
            frame.asked_to_navigate = 0
            previous, frame.url = frame.url, params["url"]
            self._note_route(frame, previous)
        elif method == "Page.frameRequestedNavigation" and params["disposition"] == "currentTab":
            frame.asked_to_navigate = self._journal.clock()
        elif method == "Page.frameStartedLoading":
            frame.asked_to_navigate, frame.loading_since = 0, self._journal.tick()
        elif method == "Page.frameStoppedLoading":
            frame.loading_since = None

    def drop_contexts(self, session: Session, only: int | None = None) -> None:
        for frame_id, (owner, context_id, _) in list(self._contexts.items()):
            if owner is session and only in (None, context_id):
                del self._contexts[frame_id]
                if frame := self.frames.get(frame_id):
                    frame.drop_document()

    def _place(self, session: Session, frame_id: str, parent_id: str | None) -> Frame | None:
        if frame_id not in self.frames and (parent := self.frames.get(parent_id or "")):
            self.frames[frame_id] = Frame(frame_id, parent, session, allowed=parent.allowed, born=self._journal.tick())
        if frame := self.frames.get(frame_id):
            frame.session = session
        return frame

    def _point(self, frame: Frame, info: Json) -> None:
        frame.url = info["url"] + info.get("urlFragment", "")
        inherits = frame.parent is not None and (not frame.url or frame.url.startswith(_INHERITING))
        frame.allowed = (inherits or self._origins.allows(frame.url)) and (frame.parent is None or frame.parent.allowed)
        if frame is self.main:
            unreachable = info.get("unreachableUrl", "")
            self.failed_url = unreachable if self._origins.allows(unreachable) else None
        self._reconcile(frame)

    def _navigated(self, session: Session, params: Json) -> None:
        info, journal = params["frame"], self._journal
        if not (frame := self._place(session, info["id"], info.get("parentId"))):
            return
        for child in [other for other in self.frames.values() if other.parent is frame]:
            self._remove(child)
        journal.ledger.abandon_frame(frame.id, info["loaderId"], journal.tick(), journal.clock())
        previous, was_allowed = frame.url, frame.allowed
        self._point(frame, info)
        if frame is self.main and frame.allowed:
            if not was_allowed and previous.startswith("http"):
                journal.away_until = journal.tick()
            if not journal.acting and not journal.is_finishing_action():
                # A load that no call began opens a window, which takes in the request for its document.
                journal.mark(LOAD_JOB, since=frame.loading_since)
            journal.document_began, journal.document_request = journal.tick(), info["loaderId"]
        frame.born = journal.tick()
        self._note_route(frame, previous if was_allowed else "")
        if params.get("type") == "BackForwardCacheRestore":
            session.send("Page.getFrameTree", on_reply=lambda reply: self.adopt(session, reply["frameTree"]))

    def _note_route(self, frame: Frame, previous: str) -> None:
        if frame is self.main and frame.allowed:
            journal = self._journal
            journal.add(journal.routes, Route(seq=journal.tick(), url=frame.url, previous=previous), 2 * len(frame.url))

    def _context_created(self, session: Session, context: Json) -> None:
        details = context.get("auxData", {})
        if not details.get("isDefault"):
            return
        self._contexts[details["frameId"]] = session, context["id"], context["origin"]
        if frame := self.frames.get(details["frameId"]):
            frame.drop_document()
            self._reconcile(frame)

    def _reconcile(self, frame: Frame) -> None:
        context = self._contexts.get(frame.id)
        if not frame.allowed or not context or (context[2].startswith("http") and not self._origins.allows(context[2])):
            frame.drop_document()
        elif frame.document is None:
            frame.session = context[0]
            frame.document = Document(context[0], frame.id, context[1])

    def _remove(self, frame: Frame) -> None:
        for doomed in [other for other in self.frames.values() if frame in other.lineage() and other is not self.main]:
            doomed.drop_document()
            del self.frames[doomed.id]
            self._journal.ledger.abandon_frame(doomed.id, None, self._journal.tick(), self._journal.clock())

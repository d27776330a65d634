"""Feeds a tab's journal with the events of its allowed frames and their workers, and with no others."""

from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass

from ..capture.console import console_line, uncaught_error
from ..capture.journal import Journal
from ..capture.ledger import MOST_URL_CHARACTERS, new_request
from ..capture.redact import Redactor
from ..capture.stacks import parse_label
from ..cdp.connection import Session, parse
from ..model.proof.events import Animation, Download, Ending, Message, Request, Signal
from ..model.wire import Json
from .frame import Frame
from .frame_tree import FrameTree
from .origins import Origins, origin_of

BINDING = "__reticleCdpReport"
MOST_MESSAGE_CHARACTERS = 16_000
MOST_SOCKETS = 200
RELEASE_EVERY = 500


@dataclass
class Worker:
    is_service: bool
    """A service or shared worker: it works for other tabs too."""
    allowed: bool


class Recorder:
    def __init__(self, journal: Journal, tree: FrameTree, origins: Origins, redactor: Redactor) -> None:
        self.workers: dict[Session, Worker] = {}
        self.page_hidden = False
        self._journal, self._tree, self._origins, self._redactor = journal, tree, origins, redactor
        self._sockets: OrderedDict[str, str | None] = OrderedDict()
        """Each one's URL; None for one that is not the app's."""
        self._newest_line = self._replay_until = 0.0
        self._lines = 0
        self._posting: Request | None = None
        """A form that is about to be posted, perhaps to a new tab."""
        self._handlers: dict[str, Callable[[Session, Json], object]] = {
            "Network.requestWillBeSent": self._request,
            "Network.responseReceived": self._response,
            "Network.responseReceivedExtraInfo": lambda _, params: journal.ledger.note_status(params),
            "Network.loadingFinished": self._finished,
            "Network.loadingFailed": lambda _, params: journal.ledger.fail(params, journal.tick(), journal.clock()),
            "Network.webSocketCreated": self._socket,
            "Network.webSocketWillSendHandshakeRequest": self._handshake,
            "Network.requestWillBeSentExtraInfo": self._cookies,
            "Network.webSocketFrameSent": lambda session, params: self._frame(session, params, sent=True),
            "Network.webSocketFrameReceived": lambda session, params: self._frame(session, params, sent=False),
            "Network.eventSourceMessageReceived": self._server_event,
            "Runtime.consoleAPICalled": self._console,
            "Runtime.exceptionThrown": self._console,
            "Runtime.executionContextsCleared": self._expect_replay,
            "Runtime.bindingCalled": self._report,
            "Runtime.exceptionRevoked": self._revoke,
            "Page.windowOpen": self._form_sent_away,
            "Page.downloadWillBegin": self._download,
            "Page.downloadProgress": lambda _, params: self.note_download_progress(params),
        }

    def on_event(self, session: Session, method: str, params: Json) -> None:
        if handler := self._handlers.get(method):
            handler(session, params)

    def _owner(self, session: Session, frame: Frame | None) -> Frame | None:
        """The allowed frame that an event belongs to. A worker's belong to the page."""
        if worker := self.workers.get(session):
            frame = self._tree.main if worker.allowed else None
        return frame if frame and frame.allowed else None

    def _request(self, session: Session, params: Json) -> None:
        journal, url = self._journal, params["request"]["url"]
        if (earlier := journal.ledger.get(params["requestId"])) and "redirectResponse" in params:
            foreign = earlier.resource_type == "Document" and not self._origins.allows(url)
            journal.ledger.redirect(
                earlier, params["redirectResponse"]["status"], origin_of(url) or "" if foreign else url
            )
            return
        if (
            earlier
            or not url.startswith("http")
            or params.get("type") == "Preflight"
            or params["initiator"]["type"] == "preflight"
        ):
            return
        frame = self._tree.frames.get(params.get("frameId", ""))
        if params.get("type") == "Document" and frame:
            if params["request"]["method"] == "POST":
                self._posting = None
            inside_app = frame.parent is None or frame.parent.allowed
            leaving_by_form = frame.allowed and params["request"]["method"] != "GET"
            owner = frame if (inside_app and self._origins.allows(url)) or leaving_by_form else None
        else:
            document = params.get("documentURL", "")
            owner = (
                None
                if document.startswith("http") and not self._origins.allows(document)
                else self._owner(session, frame)
            )
        if owner:
            request = new_request(params, journal.tick())
            request.born, request.session_id = owner.born, session.id
            request.via_service_worker = session in self.workers and self.workers[session].is_service
            journal.add_request(request, None if session in self.workers else owner.id, params["loaderId"])

    def _form_sent_away(self, session: Session, params: Json) -> None:
        """A form that opens another tab is sent before we can attach to that, so we never learn how it went."""
        request, self._posting = self._posting, None
        if request and request.url == params["url"][:MOST_URL_CHARACTERS]:
            self._add_unseen(request, Ending.ABANDONED)

    def _add_unseen(self, request: Request, ending: Ending) -> None:
        """For a request that the page told us of, and the network did not."""
        journal = self._journal
        request.seq, request.id = journal.tick(), f"unseen-{journal.cursor}"
        request.error = "blocked by the content security policy" if ending is Ending.FAILED else None
        journal.add_request(request, None, "")
        journal.ledger.end(request.id, ending, journal.tick(), journal.clock())

    def _response(self, session: Session, params: Json) -> None:
        if request := self._journal.ledger.get(params["requestId"]):
            request.session_id = session.id
            self._journal.ledger.respond(params, self._journal.tick())

    def _finished(self, session: Session, params: Json) -> None:
        self._journal.ledger.end(params["requestId"], Ending.FINISHED, self._journal.tick(), self._journal.clock())

    def _speaks_for_app(self, session: Session) -> bool:
        frame = next((frame for frame in self._tree.frames.values() if frame.session is session), None)
        return self._owner(session, frame) is not None

    def _socket(self, session: Session, params: Json) -> None:
        if self._speaks_for_app(session):
            self._sockets[params["requestId"]] = params["url"][:1000]
            if len(self._sockets) > MOST_SOCKETS:
                self._sockets.popitem(last=False)

    def _handshake(self, session: Session, params: Json) -> None:
        """Frames of one site share a session, so only the socket's own origin tells whose it is."""
        origin = params["request"]["headers"].get("Origin", "")
        if params["requestId"] in self._sockets and origin.startswith("http") and not self._origins.allows(origin):
            self._sockets[params["requestId"]] = None

    def _frame(self, session: Session, params: Json, sent: bool) -> None:
        url = self._sockets.get(params["requestId"], "")
        if url is not None and self._speaks_for_app(session):
            frame = params["response"]
            self._message(url, sent, frame["payloadData"] if frame["opcode"] == 1 else None)

    def _cookies(self, session: Session, params: Json) -> None:
        if params["associatedCookies"] and self._speaks_for_app(session):
            for sent in params["associatedCookies"]:
                self._redactor.remember_cookie(sent["cookie"]["name"], sent["cookie"]["value"])

    def _server_event(self, session: Session, params: Json) -> None:
        request = self._journal.ledger.get(params["requestId"])
        # A stream that the ledger lacks opened before we attached, or is not the app's.
        if request or all(frame.allowed for frame in self._tree.frames.values()):
            self._message(request.url if request else "", False, params["data"])

    def _message(self, url: str, sent: bool, text: str | None) -> None:
        journal, kept = self._journal, (text or "")[:MOST_MESSAGE_CHARACTERS]
        message = Message(
            seq=journal.tick(), url=url, direction="sent" if sent else "received", text=kept, cut=kept != text
        )
        message.born = self._tree.main.born
        journal.add(journal.messages, message, len(kept))

    def _expect_replay(self, session: Session, params: Json) -> None:
        """A page restored from the back-forward cache repeats its old lines, with their old times."""
        if session is self._tree.main.session:
            self._replay_until = self._newest_line

    def _console(self, session: Session, params: Json) -> None:
        context_id = params.get("exceptionDetails", params).get("executionContextId", 0)
        owner = self._owner(session, self._tree.in_context(session, context_id))
        self._lines += 1
        if self._lines % RELEASE_EVERY == 0:
            # The page keeps each logged object alive for us until we say that we have done with it.
            session.send("Runtime.releaseObjectGroup", {"objectGroup": "console"})
        if owner is None or params["timestamp"] <= self._replay_until:
            return
        self._newest_line = max(self._newest_line, params["timestamp"])
        log = (uncaught_error if "exceptionDetails" in params else console_line)(params, self._journal.tick())
        log.born, log.rejection = owner.born, log.rejection and f"{session.id} {log.rejection}"
        self._journal.add_log(log)

    def _revoke(self, session: Session, params: Json) -> None:
        for log in self._journal.errors.since(self._tree.main.born):
            log.revoked |= log.rejection == f"{session.id} {params['exceptionId']}"

    def _download(self, session: Session, params: Json) -> None:
        if self._owner(session, self._tree.frames.get(params["frameId"])):
            self.note_download(params)

    def note_download(self, params: Json) -> None:
        journal = self._journal
        download = Download(seq=journal.tick(), name=params["suggestedFilename"][:300], id=params["guid"])
        journal.add(journal.downloads, download, 300)

    def note_download_progress(self, params: Json) -> bool:
        """Whether it is one of this tab's."""
        download = next((one for one in self._journal.downloads.since(0) if one.id == params["guid"]), None)
        if download and params["state"] != "inProgress":
            download.state = "finished" if params["state"] == "completed" else "failed"
        elif download and params["receivedBytes"] and download.state == "begun":
            download.state = "arriving"
        return download is not None

    def _report(self, session: Session, params: Json) -> None:
        frame = self._tree.in_context(session, params["executionContextId"])
        if params["name"] != BINDING or frame is None or frame.document is None:
            return
        fact, journal = parse(params["payload"]), self._journal
        if fact["type"] == "signal":
            signal = Signal(seq=journal.tick(), born=frame.born, name=fact["name"], cause=parse_label(fact["label"]))
            signal.data, signal.cut = parse(fact.get("data", "null")), "data" not in fact
            journal.add(journal.signals, signal, len(params["payload"]), signal.name)
        elif fact["type"] == "animation":
            animation = Animation(
                seq=journal.tick(), born=frame.born, name=fact["name"][:200], completed=fact["completed"]
            )
            animation.element = fact["element"]
            journal.add(journal.animations, animation, len(animation.name))
        elif fact["type"] == "animations-lost":
            journal.animations.lose(journal.tick())
        elif fact["type"] == "posting":
            form = self._posting = Request(seq=0, id="", method="POST", url=fact["url"][:MOST_URL_CHARACTERS])
            form.born, form.cause = frame.born, parse_label(fact["label"])
            form.resource_type, form.request_body_unread = "Document", True
        elif fact["type"] == "form-blocked" and self._posting:
            blocked, self._posting = self._posting, None
            self._add_unseen(blocked, Ending.FAILED)
        elif fact["type"] == "fetch-blocked":
            blocked = Request(seq=0, method=fact["method"].upper()[:20], url=fact["url"][:MOST_URL_CHARACTERS])
            blocked.born, blocked.cause = frame.born, parse_label(fact["label"])
            self._add_unseen(blocked, Ending.FAILED)
        elif fact["type"] == "input":
            journal.note_input()
        elif fact["type"] == "password":
            self._redactor.remember(fact["value"])
        elif fact["type"] == "closed-root":
            frame.document.closed_roots += 1
        elif fact["type"] == "visibility":
            self.page_hidden = fact["hidden"]

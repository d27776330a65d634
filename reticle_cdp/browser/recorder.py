"""Feeds a tab's journal with the events of its allowed frames and their workers, and with no others."""

import re
from dataclasses import dataclass

from msgspec import Struct

from ..capture.attribution import is_an_extensions
from ..capture.console import console_line, uncaught_error
from ..capture.journal import Journal
from ..capture.ledger import MOST_URL_CHARACTERS, new_request
from ..capture.redact import Redactor
from ..capture.stacks import parse_label, read_stack
from ..cdp.connection import Session
from ..cdp.decoding import decode, parse
from ..cdp.events import Listeners
from ..devtools import Log, Network, Page, Runtime
from ..model.proof.events import READ_METHODS, Animation, BrowserError, Ending, Message, Request, Signal
from ..model.support.recent import Recent
from ..page.bundles import SCRIPT_SCHEME
from .frame import Frame
from .frame_tree import FrameTree
from .origins import Origins, origin_of

BINDING = "__reticleCdpReport"
MOST_MESSAGE_CHARACTERS = 16_000
MOST_SOCKETS = 200
MOST_COOKIE_PATHS = 30
_COOKIE_PATH = re.compile(r";\s*path=(/[^;\s]*)", re.IGNORECASE)
RELEASE_EVERY = 500
_RequestProgress = (
    Network.ResponseReceived | Network.ResponseReceivedExtraInfo | Network.LoadingFinished | Network.LoadingFailed
)


@dataclass
class Worker:
    is_service: bool
    """A service or shared worker: it works for other tabs too."""
    allowed: bool


class _Report(Struct):
    """What the main bundle tells us through its binding. Each type fills in only its own fields."""

    type: str
    name: str = ""
    label: str = ""
    url: str = ""
    method: str = ""
    value: str = ""
    data: str | None = None
    element: int = 0
    completed: bool = False
    hidden: bool = False

    def as_request(self, method: str, frame: Frame) -> Request:
        url, cause = self.url[:MOST_URL_CHARACTERS], parse_label(self.label)
        return Request(seq=0, method=method, url=url, request_body=self.data, born=frame.born, cause=cause)


def _is_local(method: str, url: str) -> bool:
    """Whether it was never meant for a server. A write to an unknown scheme is a mistake, and not local."""
    return url.startswith(("data:", "blob:")) or (method in READ_METHODS and not url.startswith("http"))


class Recorder:
    def __init__(self, journal: Journal, tree: FrameTree, origins: Origins, redactor: Redactor) -> None:
        self.workers: dict[Session, Worker] = {}
        self.page_hidden = False
        self.last_recorded: object = None
        """The latest event that became a message or a console line."""
        self._journal, self._tree, self._origins, self._redactor = journal, tree, origins, redactor
        self._sockets: Recent[str, str | None] = Recent(MOST_SOCKETS)
        """Each one's URL; None for one that is not the app's."""
        self.cookie_paths: Recent[str, None] = Recent(MOST_COOKIE_PATHS)
        """The paths that the app's cookies are kept to. The browser gives a cookie only for a URL on its path."""
        self._newest_line = self._replay_until = 0.0
        self._lines = 0
        self._posting: Request | None = None
        """A form that is about to be posted, perhaps to a new tab."""

    @property
    def posting_since(self) -> float:
        """When the page began to post a form of which the network has yet to tell, or 0."""
        return self._posting.at if self._posting else 0

    def listen(self, listeners: Listeners) -> None:
        for listener in (
            *(self._request, self._progress, self._cookies, self._socket, self._handshake, self._frame),
            *(self._server_event, self._console, self._expect_replay, self._revoke, self._report, self._form_sent_away),
            self._browser_error,
        ):
            listeners.add(listener)

    def _owner(self, session: Session, frame: Frame | None) -> Frame | None:
        """The allowed frame that an event belongs to. A worker's belong to the page."""
        if worker := self.workers.get(session):
            frame = self._tree.main if worker.allowed else None
        return frame if frame and frame.allowed else None

    def _request(self, session: Session, event: Network.RequestWillBeSent) -> None:
        journal, url = self._journal, event.request.url
        if (earlier := journal.ledger.get(event.request_id)) and event.redirect_response:
            foreign = earlier.resource_type == "Document" and not self._origins.allows(url)
            journal.ledger.redirect(earlier, event.redirect_response.status, origin_of(url) or "" if foreign else url)
        if (
            earlier
            or _is_local(event.request.method, url)
            or event.type == "Preflight"
            or event.initiator.type == "preflight"
        ):
            return
        frame = self._tree.frames.get(event.frame_id or "")
        if event.type == "Document" and frame:
            if event.request.method == "POST":
                self._posting = None
            inside_app = frame.parent is None or frame.parent.allowed
            leaving_by_form = frame.allowed and event.request.method != "GET"
            owner = frame if (inside_app and self._origins.allows(url)) or leaving_by_form else None
        else:
            owner = None if self._origins.is_foreign(event.document_url) else self._owner(session, frame)
        if owner:
            request = new_request(event.request, event.request_id, event.type or "Other")
            request.seq, request.wall_time = journal.tick(), event.wall_time
            request.cause, request.stack = read_stack(event.initiator.stack)
            request.born, request.session_id = owner.born, session.id
            request.via_service_worker = session in self.workers and self.workers[session].is_service
            if not is_an_extensions(request) or (owner.document and owner.document.relays_requests):
                journal.add_request(request, None if session in self.workers else owner.id, event.loader_id)

    def _progress(self, session: Session, event: _RequestProgress) -> None:
        ledger = self._journal.ledger
        match event:
            case Network.ResponseReceived() if request := ledger.get(event.request_id):
                request.session_id = session.id
                ledger.respond(request, event.response)
            case Network.ResponseReceivedExtraInfo():
                ledger.note_status(event)
                setting = event.headers.get("Set-Cookie") or event.headers.get("set-cookie")
                for path in _COOKIE_PATH.findall(setting) if setting and self._is_the_apps(session) else ():
                    self.cookie_paths.put(path, None)
            case Network.LoadingFinished():
                ledger.end(event.request_id, Ending.FINISHED)
            case Network.LoadingFailed(type="Document", blocked_reason="csp") if not ledger.get(event.request_id):
                self._form_blocked()
            case Network.LoadingFailed():
                ledger.fail(event)

    def _form_sent_away(self, session: Session, event: Page.WindowOpen) -> None:
        """A form that opens another tab is sent before we can attach to that, so we never learn how it went."""
        request, self._posting = self._posting, None
        if request and request.url == event.url[:MOST_URL_CHARACTERS]:
            self._add_unseen(request)

    def _form_blocked(self) -> None:
        """The network says so first, but only the page knows of a form that was bound for another tab."""
        blocked, self._posting = self._posting, None
        if blocked and blocked.at >= self._journal.marks[-1].at:
            self._add_unseen(blocked, "blocked by the content security policy")

    def _add_unseen(self, request: Request, error: str | None = None) -> None:
        """For a request that the page told us of, and the network did not. With no error, its outcome is not known."""
        journal = self._journal
        request.seq, request.id, request.error = journal.tick(), f"unseen-{journal.cursor}", error
        journal.add_request(request, None, "")
        journal.ledger.end(request.id, Ending.FAILED if error else Ending.ABANDONED)

    def _is_the_apps(self, session: Session) -> bool:
        frame = next((frame for frame in self._tree.frames.values() if frame.session is session), None)
        return self._owner(session, frame) is not None

    def _socket(self, session: Session, event: Network.WebSocketCreated) -> None:
        if self._is_the_apps(session):
            self._sockets.put(event.request_id, event.url[:1000])

    def _handshake(self, session: Session, event: Network.WebSocketWillSendHandshakeRequest) -> None:
        """Frames of one site share a session, so only the socket's own origin tells whose it is."""
        if event.request_id in self._sockets and self._origins.is_foreign(event.request.headers.get("Origin", "")):
            self._sockets[event.request_id] = None

    def _frame(self, session: Session, event: Network.WebSocketFrameSent | Network.WebSocketFrameReceived) -> None:
        url = self._sockets.get(event.request_id, "")
        if url is not None and self._is_the_apps(session):
            self._message(event, url, event.response.payload_data if event.response.opcode == 1 else None)

    def _cookies(self, session: Session, event: Network.RequestWillBeSentExtraInfo) -> None:
        if event.associated_cookies and self._is_the_apps(session):
            for sent in event.associated_cookies:
                self._redactor.remember_cookie(sent.cookie.name, sent.cookie.value)
                self.cookie_paths.put(sent.cookie.path, None)

    def _server_event(self, session: Session, event: Network.EventSourceMessageReceived) -> None:
        request = self._journal.ledger.get(event.request_id)
        # A stream that the ledger lacks opened before we attached, or is not the app's.
        if request or all(frame.allowed for frame in self._tree.frames.values()):
            self._message(event, request.url if request else "", event.data)

    def _message(self, event: object, url: str, text: str | None) -> None:
        journal, kept = self._journal, (text or "")[:MOST_MESSAGE_CHARACTERS]
        sent = isinstance(event, Network.WebSocketFrameSent)
        message = Message(seq=journal.tick(), url=url, direction="sent" if sent else "received", text=kept)
        message.born, message.cut, self.last_recorded = self._tree.main.born, kept != text, event
        journal.add(journal.messages, message, len(kept))

    def _expect_replay(self, session: Session, event: Runtime.ExecutionContextsCleared) -> None:
        """A page restored from the back-forward cache repeats its old lines, with their old times."""
        if session is self._tree.main.session:
            self._replay_until = self._newest_line

    def _console(self, session: Session, event: Runtime.ConsoleAPICalled | Runtime.ExceptionThrown) -> None:
        line = event.exception_details if isinstance(event, Runtime.ExceptionThrown) else event
        owner = self._owner(session, self._tree.in_context(session, line.execution_context_id or 0))
        self._lines += 1
        if self._lines % RELEASE_EVERY == 0:
            # The page keeps each logged object alive for us until we release it.
            session.send(Runtime.ReleaseObjectGroup(object_group="console"))
        if owner is None or event.timestamp <= self._replay_until:
            return
        self._newest_line, self.last_recorded = max(self._newest_line, event.timestamp), event
        seq = self._journal.tick()
        log = console_line(line, seq) if isinstance(line, Runtime.ConsoleAPICalled) else uncaught_error(line, seq)
        log.born, log.rejection = owner.born, log.rejection and f"{session.id} {log.rejection}"
        if not is_an_extensions(log):
            self._journal.add_log(log)

    def _browser_error(self, session: Session, event: Log.EntryAdded) -> None:
        """An entry names no frame, so it is the app's by its URL, or because every frame is."""
        entry, journal = event.entry, self._journal
        if entry.level != "error" or entry.source in ("network", "worker") or not self._is_the_apps(session):
            return
        # An error that is raised inside one of our wrappers bears that script's URL.
        is_placed = entry.url and not entry.url.startswith(SCRIPT_SCHEME)
        frames = self._tree.frames.values()
        if self._origins.allows(entry.url or "") if is_placed else all(frame.allowed for frame in frames):
            journal.add(journal.browser_errors, BrowserError(seq=journal.tick(), text=entry.text[:300]), 300)

    def _revoke(self, session: Session, event: Runtime.ExceptionRevoked) -> None:
        for log in self._journal.errors.since(self._tree.main.born):
            log.revoked |= log.rejection == f"{session.id} {event.exception_id}"

    def _report(self, session: Session, event: Runtime.BindingCalled) -> None:
        frame = self._tree.in_context(session, event.execution_context_id)
        if event.name != BINDING or frame is None or frame.document is None:
            return
        fact, journal = decode(event.payload, _Report), self._journal
        match fact.type:
            case "signal":
                signal = Signal(seq=journal.tick(), born=frame.born, name=fact.name, cause=parse_label(fact.label))
                signal.data, signal.cut = parse(fact.data or "null"), fact.data is None
                journal.add(journal.signals, signal, len(event.payload), signal.name)
            case "animation":
                animation = Animation(seq=journal.tick(), name=fact.name[:200], completed=fact.completed)
                animation.born, animation.element = frame.born, fact.element
                journal.add(journal.animations, animation, len(animation.name))
            case "animations-lost":
                journal.animations.lose(journal.tick())
            case "posting":
                form = self._posting = fact.as_request("POST", frame)
                form.resource_type, form.request_body_unread, form.at = "Document", True, journal.clock()
            case "form-blocked":
                self._form_blocked()
            case "refused" | "parting" if not _is_local(fact.method.upper(), fact.url):
                error = f"never sent: {fact.value[:200]}" if fact.type == "refused" else None
                self._add_unseen(fact.as_request(fact.method.upper()[:20], frame), error)
            case "not-json":
                journal.ledger.note_not_json(fact.url[:MOST_URL_CHARACTERS], journal.marks[-1].since)
            case "input" | "mingled" | "interrupting":
                journal.note_input(mingled=fact.type == "mingled", interrupting=fact.type == "interrupting")
            case "persons-work":
                journal.persons_work.append(journal.tick())
            case "key":
                journal.note_key()
            case "unarmed-key":
                journal.note_unarmed_key(frame.born)
            case "password":
                self._redactor.remember(fact.value)
            case "closed-root":
                frame.document.closed_roots += 1
            case "relayed":
                frame.document.relays_requests = True
            case "framework":
                frame.document.has_framework = True
            case "visibility":
                self.page_hidden = fact.hidden

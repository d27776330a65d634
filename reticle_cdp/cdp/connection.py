"""One WebSocket to the browser, with flat sessions and a deadline on every call."""

import asyncio
from collections.abc import Awaitable, Callable
from itertools import count
from typing import Any, NamedTuple, TypeVar

import msgspec
import structlog
from msgspec import Raw
from websockets.asyncio.client import ClientConnection, connect
from websockets.asyncio.server import broadcast
from websockets.exceptions import ConnectionClosed

from ..devtools import Target
from ..devtools.base import Command
from ..model.errors import ReticleError
from ..model.wire import Json
from .decoding import decode, parse

DEADLINE = 10.0
R = TypeVar("R")

log = structlog.get_logger()


class CdpError(Exception):
    """The browser could not do what we asked. `model.errors` shows the whole tree."""


class Rejected(CdpError):
    """The browser answered with an error."""


class Detached(CdpError):
    """The target or the browser went away before it answered."""


class NoReply(CdpError):
    """The deadline passed."""


class _Refusal(msgspec.Struct):
    message: str


class _Message(msgspec.Struct, rename="camel", gc=False):
    """A reply or an event. Its content stays undecoded until someone wants it."""

    id: int | None = None
    result: Raw = Raw(b"{}")
    error: _Refusal | None = None
    method: str = ""
    params: Raw = Raw(b"{}")
    session_id: str | None = None


class Session:
    """One target. Its listener runs in the reader, so it must never wait."""

    def __init__(self, connection: "Connection", session_id: str | None) -> None:
        self.connection, self.id = connection, session_id
        self.listener: Callable[[Session, str, Raw], None] = lambda session, method, params: None
        self.on_bug: Callable[[], None] = lambda: None
        self.open = True

    def send(
        self, command: Command[R], *, timeout: float = DEADLINE, on_reply: Callable[[R], object] | None = None
    ) -> "asyncio.Future[R]":
        """Write the command at once, so that commands go out in the order of these calls, awaited or not.

        `on_reply` runs in the reader, ahead of the events that follow the reply.
        """
        return self.connection.send(self, command, timeout, on_reply)

    def report_bug(self, place: str) -> None:
        """Call this while handling an exception of ours that has no caller to reach."""
        log.exception("internal_error", place=place)
        self.on_bug()


class _Pending(NamedTuple):
    session: Session
    result_type: Any
    reply: "asyncio.Future[Any]"
    timer: asyncio.TimerHandle
    on_reply: Callable[[Any], object] | None


class Connection:
    def __init__(self, socket: ClientConnection, url: str) -> None:
        self._socket, self.url = socket, url
        self.peer = socket.remote_address
        self._ids = count(1)
        self._pending: dict[int, _Pending] = {}
        self.root = Session(self, None)
        self._sessions: dict[str | None, Session] = {None: self.root}
        self.on_close: Callable[[], None] = lambda: None
        self.tap: Callable[[str, Json], None] | None = None
        """Called with "sent" or "received" and each message."""
        self._reader = asyncio.create_task(self._read())

    @classmethod
    async def open(cls, url: str, timeout: float | None = DEADLINE) -> "Connection":
        # A screenshot passes the default size limit, and Chromium answers no pings.
        socket = await connect(
            url, max_size=None, compression=None, ping_interval=None, proxy=None, open_timeout=timeout, close_timeout=1
        )
        return cls(socket, url)

    def session(self, session_id: str) -> Session:
        return self._sessions.get(session_id) or Session(self, session_id)

    def send(
        self, session: Session, command: Command[R], timeout: float, on_reply: Callable[[R], object] | None
    ) -> "asyncio.Future[R]":
        loop = asyncio.get_running_loop()
        reply: asyncio.Future[R] = loop.create_future()
        reply.add_done_callback(may_go_unawaited)
        if not session.open or session.id not in self._sessions:
            reply.set_exception(Detached(command.METHOD))
            return reply
        number = next(self._ids)
        message: Json = {"id": number, "method": command.METHOD, "params": command}
        if session.id:
            message["sessionId"] = session.id
        # Unlike `send`, this writes at once, with no task in between.
        broadcast([self._socket], text := msgspec.json.encode(message).decode())
        if self.tap:
            self.tap("sent", parse(text))
        timer = loop.call_later(timeout, self._finish, number, NoReply(command.METHOD))
        self._pending[number] = _Pending(session, command.RESULT, reply, timer, on_reply)
        return reply

    def fail_pending(self, session: Session) -> None:
        """A crashed or detached target never answers."""
        for number in [number for number, entry in self._pending.items() if entry.session is session]:
            self._finish(number, Detached())

    async def close(self) -> None:
        await self._socket.close()
        await asyncio.wait([self._reader])

    def _finish(self, number: int, outcome: Raw | CdpError) -> None:
        if (entry := self._pending.pop(number, None)) is None:
            return
        entry.timer.cancel()
        if entry.reply.done():
            return
        if isinstance(outcome, CdpError):
            entry.reply.set_exception(outcome)
            return
        try:
            entry.reply.set_result(entry.result_type and decode(outcome, entry.result_type))
            if entry.on_reply:
                entry.on_reply(entry.reply.result())
        except Exception as error:
            entry.session.report_bug(f"the reply {entry.result_type}")
            if not entry.reply.done():
                entry.reply.set_exception(error)

    async def _read(self) -> None:
        try:
            while True:
                frame = await self._socket.recv(decode=False)
                try:
                    self._route(decode(frame, _Message))
                    # After the listeners, which may have learned a secret from this very message.
                    if self.tap:
                        self.tap("received", parse(frame))
                except Exception:
                    self.root.report_bug("a message")
        except ConnectionClosed:
            return
        finally:
            for session_id in list(self._sessions):
                self._drop(session_id)
            self.on_close()

    def _route(self, message: _Message) -> None:
        if message.id is not None:
            self._finish(message.id, Rejected(message.error.message) if message.error else message.result)
            return
        if message.method == Target.AttachedToTarget.METHOD:
            session_id = decode(message.params, Target.AttachedToTarget).session_id
            self._sessions[session_id] = Session(self, session_id)
        elif message.method == Target.DetachedFromTarget.METHOD:
            self._drop(decode(message.params, Target.DetachedFromTarget).session_id)
        if session := self._sessions.get(message.session_id):
            session.listener(session, message.method, message.params)

    def _drop(self, session_id: str | None) -> None:
        if session := self._sessions.pop(session_id, None):
            session.open = False
            self.fail_pending(session)


def may_go_unawaited(done: "asyncio.Future[Any]") -> None:
    """A done callback for a task that nobody may wait for: it logs our own bugs, and ignores other failures."""
    if not done.cancelled() and not isinstance(error := done.exception(), CdpError | ReticleError | None):
        log.error("internal_error", exc_info=error)


async def all_of(*work: Awaitable[Any]) -> list[Any]:
    """Like `asyncio.gather`, but a failure is raised only once all the work has ended."""
    if len(work) < 2:  # A task would cost a turn of the event loop, and gain nothing.
        return [await one for one in work]
    results = await asyncio.gather(*work, return_exceptions=True)
    for result in results:
        if isinstance(result, BaseException):
            raise result
    return results

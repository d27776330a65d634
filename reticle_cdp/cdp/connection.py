"""One WebSocket to the browser, with flat sessions and a deadline on every call."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from itertools import count
from typing import Any, NamedTuple

import msgspec
import structlog
from websockets.asyncio.client import ClientConnection, connect
from websockets.asyncio.server import broadcast
from websockets.exceptions import ConnectionClosed

from ..model.wire import Json

DEADLINE = 10.0
Listener = Callable[[str, Json], None]
OnReply = Callable[[Json], object]

log = structlog.get_logger()


class CdpError(Exception):
    """The root of the tree: `Rejected`, `Detached` and `NoReply`."""


class Rejected(CdpError):
    """The browser answered with an error."""


class Detached(CdpError):
    """The target or the browser went away before it answered."""


class NoReply(CdpError):
    """The deadline passed."""


class Session:
    """One target. Its listener runs in the reader, so it must never wait."""

    def __init__(self, connection: "Connection", session_id: str | None) -> None:
        self.connection, self.id = connection, session_id
        self.listener: Listener = lambda method, params: None
        self.open = True

    def send(
        self, method: str, params: Json | None = None, *, timeout: float = DEADLINE, on_reply: OnReply | None = None
    ) -> "asyncio.Future[Json]":
        """Write the command at once, so that commands go out in the order of these calls, awaited or not.

        `on_reply` runs in the reader, ahead of the events that follow the reply.
        """
        return self.connection.send(self, method, params, timeout, on_reply)


class _Pending(NamedTuple):
    session: Session
    reply: "asyncio.Future[Json]"
    timer: asyncio.TimerHandle
    on_reply: OnReply | None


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
        """Is shown each message, as "sent" or "received"."""
        self._reader = asyncio.create_task(self._read())

    @classmethod
    async def open(cls, url: str, timeout: float = DEADLINE) -> "Connection":
        # A screenshot passes the default size limit, and Chromium answers no pings.
        socket = await connect(
            url, max_size=None, compression=None, ping_interval=None, proxy=None, open_timeout=timeout, close_timeout=1
        )
        return cls(socket, url)

    def session(self, session_id: str) -> Session:
        return self._sessions.get(session_id) or Session(self, session_id)

    def send(
        self, session: Session, method: str, params: Json | None, timeout: float, on_reply: OnReply | None
    ) -> "asyncio.Future[Json]":
        loop = asyncio.get_running_loop()
        reply: asyncio.Future[Json] = loop.create_future()
        # A sender may choose not to wait, and then its failure is no news.
        reply.add_done_callback(lambda done: done.cancelled() or done.exception())
        if not session.open or session.id not in self._sessions:
            reply.set_exception(Detached(method))
            return reply
        number = next(self._ids)
        message: Json = {"id": number, "method": method, "params": params or {}}
        if session.id:
            message["sessionId"] = session.id
        # Unlike `send`, this writes at once, with no task in between.
        broadcast([self._socket], text := msgspec.json.encode(message).decode())
        if self.tap:
            self.tap("sent", parse(text))
        timer = loop.call_later(timeout, self._finish, number, NoReply(method))
        self._pending[number] = _Pending(session, reply, timer, on_reply)
        return reply

    def fail_pending(self, session: Session) -> None:
        """A crashed or detached target never answers."""
        for number in [number for number, entry in self._pending.items() if entry.session is session]:
            self._finish(number, Detached())

    async def close(self) -> None:
        await self._socket.close()
        await asyncio.wait([self._reader])

    def _finish(self, number: int, outcome: Json | CdpError) -> None:
        if (entry := self._pending.pop(number, None)) is None:
            return
        entry.timer.cancel()
        if entry.reply.done():
            return
        if isinstance(outcome, CdpError):
            entry.reply.set_exception(outcome)
            return
        entry.reply.set_result(outcome)
        if entry.on_reply:
            entry.on_reply(outcome)

    async def _read(self) -> None:
        try:
            while True:
                frame = await self._socket.recv(decode=False)
                try:
                    self._route(message := parse(frame))
                    # After the listeners, which may have learned a secret from this very message.
                    if self.tap:
                        self.tap("received", message)
                except Exception:
                    log.exception("cdp_event_failed")
        except ConnectionClosed:
            return
        finally:
            for session_id in list(self._sessions):
                self._drop(session_id)
            self.on_close()

    def _route(self, message: Json) -> None:
        if "id" in message:
            error = message.get("error")
            self._finish(message["id"], Rejected(error["message"]) if error else message["result"])
            return
        method, params = message["method"], message.get("params", {})
        if method == "Target.attachedToTarget":
            self._sessions[params["sessionId"]] = Session(self, params["sessionId"])
        elif method == "Target.detachedFromTarget":
            self._drop(params["sessionId"])
        if session := self._sessions.get(message.get("sessionId")):
            session.listener(method, params)

    def _drop(self, session_id: str | None) -> None:
        if session := self._sessions.pop(session_id, None):
            session.open = False
            self.fail_pending(session)


async def all_of(*work: Awaitable[Any]) -> list[Any]:
    """Side by side, so that the commands share one round trip. A failure is raised once none is still running."""
    results = await asyncio.gather(*work, return_exceptions=True)
    for result in results:
        if isinstance(result, BaseException):
            raise result
    return results


def parse(text: bytes | str) -> Any:
    """Decode JSON from the browser. Page text may hold half a surrogate pair, which becomes `?`."""
    try:
        return msgspec.json.decode(text)
    except msgspec.DecodeError:
        return json.loads(json.dumps(json.loads(text), ensure_ascii=False).encode(errors="replace"))

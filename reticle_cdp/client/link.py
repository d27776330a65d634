"""Kept-alive HTTP connections to one daemon. Replies stay as JSON bytes, and every failure is a `ReticleError`.

It stands on `http.client`: it must work inside a running event loop, and aiohttp would slow each command's start.
"""

import os
import selectors
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property
from http.client import HTTPConnection, HTTPException, HTTPResponse, HTTPSConnection, IncompleteRead
from urllib.parse import quote, urlsplit

import msgspec

from ..model.daemon.contract import not_a_daemon, too_large
from ..model.daemon.headers import HOST, MAX_BODY, SERVER_NAME, TOKEN_HEADER
from ..model.daemon.state_dir import kept_token
from ..model.errors import Code, ErrorBody, ReticleError
from ..model.support.hosts import host_of, is_loopback

PROBE_TIMEOUT = 10.0


def local_url(port: int) -> str:
    return f"http://{HOST}:{port}"


def tool_route(tool: str) -> str:
    return f"/tools/{quote(os.fsencode(tool), safe='')}"


def interrupted(how: str) -> ReticleError:
    return ReticleError(
        Code.INTERRUPTED,
        f"The daemon {how} during the call, which may or may not have taken effect.",
        "Look at the page before you repeat an action; earlier refs and cursors may be void.",
    )


class Exchange:
    """A request that has been sent. An event loop can wait on `fileno` before it reads."""

    def __init__(self, connection: HTTPConnection, url: str) -> None:
        self._connection, self._url = connection, url
        self.fileno: int = connection.sock.fileno()
        self.finished = False

    @cached_property
    def reply(self) -> HTTPResponse:
        reply = self._connection.getresponse()
        if reply.headers.get("Server") != SERVER_NAME:
            raise not_a_daemon(self._url)
        return reply

    def read(self) -> bytes:
        body, self.finished = self.reply.read(), True
        if self.reply.status != 200:
            refusal = msgspec.json.decode(body, type=ErrorBody)
            raise ReticleError(refusal.code, refusal.error, refusal.recovery, refusal.control)
        return body


class Link:
    """Threads may share one. With no `token`, it uses the one that a local daemon generated. It takes no proxy."""

    def __init__(self, url: str, token: str | None, headers: Mapping[str, str] | None = None) -> None:
        self.url = url.rstrip("/")
        self._given_token = token
        self._token = token or self._kept_token()
        self._headers = {"content-type": "application/json", **(headers or {})}
        self._idle: deque[HTTPConnection] = deque()

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    def call(self, tool: str, arguments: bytes) -> bytes:
        """It takes as long as its own `timeout_ms` allows."""
        return self.ask(tool_route(tool), arguments, None)

    def ask(self, route: str, body: bytes | None = None, timeout: float | None = PROBE_TIMEOUT) -> bytes:
        """A POST if there is a body, or else a GET."""
        try:
            with self.send(route, body, timeout) as exchange:
                return exchange.read()
        except ReticleError as error:
            # A daemon that was restarted has generated a new token. It refused the request, so nothing is repeated.
            if error.code is not Code.UNAUTHORIZED or self._given_token:
                raise
            self._token = self._kept_token() or self._token
        with self.send(route, body, timeout) as exchange:
            return exchange.read()

    @contextmanager
    def send(self, route: str, body: bytes | None, timeout: float | None) -> Iterator[Exchange]:
        """Leaving early hangs up, which stops the call. `no_daemon` is raised only if the daemon cannot have acted."""
        if body and len(body) > MAX_BODY:  # Sending that much could block the caller's event loop.
            raise too_large()
        connection, exchange = self._connection(), None
        token = {TOKEN_HEADER: self._token} if self._token and route != "/health" else {}
        try:
            connection.sock.settimeout(timeout)
            connection.request("GET" if body is None else "POST", route, body, self._headers | token)
            yield (exchange := Exchange(connection, self.url))
        except TimeoutError:
            raise not_a_daemon(self.url) if body is None else interrupted("hung") from None
        except (OSError, IncompleteRead):
            raise self._no_daemon() if body is None else interrupted("went away") from None
        except HTTPException:
            raise not_a_daemon(self.url) from None
        finally:
            if exchange and exchange.finished and connection.sock:
                self._idle.append(connection)
            else:
                connection.close()

    def _connection(self) -> HTTPConnection:
        with suppress(IndexError):
            while _has_ended(connection := self._idle.pop()):
                connection.close()
            return connection
        scheme, address, *_ = urlsplit(self.url)
        connection = (HTTPSConnection if scheme == "https" else HTTPConnection)(address, timeout=PROBE_TIMEOUT)
        try:
            connection.connect()
        except OSError:
            raise self._no_daemon() from None
        return connection

    def _kept_token(self) -> str | None:
        return kept_token(urlsplit(self.url).port or 80) if is_loopback(host_of(self.url)) else None

    def _no_daemon(self) -> ReticleError:
        return ReticleError(
            Code.NO_DAEMON,
            f"No daemon is running at {self.url}.",
            "Start one with `reticle-cdp serve`, or name its port with --port or RETICLE_PORT.",
        )


def _has_ended(idle: HTTPConnection) -> bool:
    """Found out only by sending, a daemon's exit would look like a call that it cut short."""
    with selectors.DefaultSelector() as selector:
        selector.register(idle.sock, selectors.EVENT_READ)
        return bool(selector.select(0))
